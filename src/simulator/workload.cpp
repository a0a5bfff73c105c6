// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/text.hpp"
#include "rules/defaults.hpp"
#include "simulator/numbers_hash.hpp"

namespace fairway::simulator {
namespace {

/// Looks up associations as Slurm does, and adds those that are missing.
class AssociationFinder {
public:
    explicit AssociationFinder(Cluster& cluster) : cluster_(cluster) {
        if (cluster.tree.empty()) {
            cluster.tree.emplace_back();
            cluster.names = {{.account = "root"}};
        }
        for (Index at = 0; at < cluster.names.size(); ++at) remember(at);
        for (const auto& [at, access] : cluster.access) {
            const AssociationName& name = cluster.names[at];
            if (access.is_default) usual_account_[name.user] = lower_case(name.account);
        }
    }

    Index find(const std::string& user, const std::string& account_name,
               const std::string& partition) {
        std::string account = lower_case(account_name);
        if (account.empty()) {
            const auto usual = usual_account_.find(user);
            account = usual == usual_account_.end() ? cluster_.names[0].account : usual->second;
        }
        for (const std::string& in : {partition, std::string{}}) {
            const auto found = known_.find({account, user, in});
            if (found != known_.end()) return found->second;
        }
        const auto parent = known_.find({account, "", ""});
        added_.insert(user + " in " + account);
        if (parent == known_.end()) added_accounts_.insert(account);
        return add(parent == known_.end() ? add(0, {.account = account}) : parent->second,
                   {.account = account, .user = user});
    }

    /// Such as "ana in lab".
    [[nodiscard]] const std::set<std::string>& added() const { return added_; }
    [[nodiscard]] const std::set<std::string>& added_accounts() const { return added_accounts_; }

private:
    void remember(Index at) {
        const AssociationName& name = cluster_.names[at];
        const std::string account = lower_case(name.account);
        known_.try_emplace({account, name.user, name.partition}, at);
        usual_account_.try_emplace(name.user, account);
    }

    Index add(Index parent, AssociationName name) {
        const auto at = static_cast<Index>(cluster_.tree.size());
        cluster_.tree.push_back({.parent = parent, .is_user = !name.user.empty()});
        cluster_.names.push_back(std::move(name));
        remember(at);
        return at;
    }

    Cluster& cluster_;
    std::map<std::tuple<std::string, std::string, std::string>, Index> known_;
    /// By user, the default account, or else the first.
    std::map<std::string, std::string> usual_account_;
    std::set<std::string> added_;
    std::set<std::string> added_accounts_;
};

template <std::size_t Size>
using Memory = std::unordered_map<std::array<Index, Size>, Index, NumbersHash>;

/// Remembers what `make` gave for each key.
template <std::size_t Size, typename Make>
Index remembered(Memory<Size>& known, const std::array<Index, Size>& key, Make make) {
    const auto [entry, is_new] = known.try_emplace(key, no_index);
    if (is_new) entry->second = make();
    return entry->second;
}

/// Finds what each job names in the cluster, and keeps track of what is not there.
class Binder {
public:
    Binder(const Trace& trace, Scenario& scenario)
        : trace_(trace),
          cluster_(scenario.site.cluster),
          workload_{.requests = RequestBook{scenario}} {
        if (!scenario.site.reservations) return;
        for (const Reservation& each : *scenario.site.reservations) {
            Time& first = first_reserved_.try_emplace(each.name, each.start).first->second;
            first = std::min(first, each.start);
        }
    }

    Workload bind() && {
        workload_.jobs.reserve(trace_.jobs.size());
        for (const TraceJob& job : trace_.jobs) add(job);
        note_what_the_trace_lacks();
        note_what_the_cluster_lacks();
        return std::move(workload_);
    }

private:
    void add(const TraceJob& job) {
        const Index first = partition_named(job.partition);
        Binding binding = bind_in(job, first);
        const std::vector<Index>& others = trace_.requirements[job.requirements].other_partitions;
        for (auto name = others.rbegin(); name != others.rend(); ++name) {
            // A partition that is gone leaves the job its others.
            const bool is_known =
                position_named(cluster_.partitions, trace_.names[*name]) != no_index;
            if (!is_known || partition_named(*name) == first) continue;
            if (job.carried != no_index) {
                note_allowed_groups(first);
                note_allowed_groups(partition_named(*name));
            }
            workload_.alternatives.push_back(bind_in(job, partition_named(*name)));
            workload_.alternatives.back().next = binding.next;
            binding.next = static_cast<Index>(workload_.alternatives.size() - 1);
        }
        if (job.carried != no_index && trace_.carried[job.carried].requeued_as != no_index)
            add_requeued(job, first);
        workload_.jobs.push_back(binding);
        if (job.group != 0) cluster_.groups.try_emplace(job.group, trace_.names[job.group]);
    }

    void add_requeued(TraceJob job, Index partition) {
        job.requirements = trace_.carried[job.carried].requeued_as;
        workload_.requeued.emplace(static_cast<Index>(workload_.jobs.size()),
                                   bind_in(job, partition));
    }

    /// Slurm accepts a job if any one of its partitions admits it, and no source has Unix groups.
    void note_allowed_groups(Index at) {
        const Partition& partition = cluster_.partitions[at];
        if (partition.rules && !partition.rules->allow_groups.empty())
            workload_.requests.leave_out(Omission::allow_groups, partition.name);
    }

    Binding bind_in(const TraceJob& job, Index partition) {
        Binding binding;
        binding.association = remembered(associations_, {job.user, job.account, partition}, [&] {
            return finder_.find(trace_.names[job.user], trace_.names[job.account],
                                cluster_.partitions[partition].name);
        });
        binding.qos = remembered(qos_, {job.qos, job.qos == 0 ? binding.association : 0},
                                 [&] { return qos_of(job, binding.association); });
        const Index needs = first_alike(job.requirements);
        const bool reserved = !precedes_its_reservation(job);
        binding.request =
            remembered(requests_, {job.resources, needs, partition, reserved ? 1U : 0U}, [&] {
                const Resources& resources = trace_.resources[job.resources];
                if (resources.gpus > 0) used_tres_.insert("gres/gpu");
                for (const auto& [name, amount] : resources.others) used_tres_.insert(name);
                Requirements asked = trace_.requirements[needs];
                if (!reserved) asked.reservation.clear();
                return workload_.requests.of(resources, asked, partition);
            });
        return binding;
    }

    /// Then it ran in an earlier one of that name, and must not wait for this one.
    bool precedes_its_reservation(const TraceJob& job) {
        const std::string& name = trace_.requirements[job.requirements].reservation;
        if (name.empty() || job.carried != no_index) return false;
        const auto first = first_reserved_.find(name);
        if (first == first_reserved_.end() || job.recorded_wait < Seconds{0} ||
            job.eligible + job.recorded_wait >= first->second) {
            return false;
        }
        later_reservations_.insert(name);
        return true;
    }

    /// The first requirements that ask the same of nodes, reservations and licences.
    Index first_alike(Index requirements) {
        Index& first = alike_[requirements];
        if (first != no_index) return first;
        Requirements needs = trace_.requirements[requirements];
        needs.other_partitions = {};
        needs.dependency = needs.name = "";
        needs.array_throttle = 0;
        needs.nice = 0;
        return first = needs_.try_emplace(std::move(needs), requirements).first->second;
    }

    Index partition_named(Index name) {
        return remembered(partitions_, {name}, [&] { return find_partition(name); });
    }

    Index find_partition(Index name) {
        Index at = position_named(cluster_.partitions, trace_.names[name]);
        if (at == no_index && name != 0) unknown_partitions_.insert(trace_.names[name]);
        if (at == no_index) at = fallback_;
        const Index qos = cluster_.partitions[at].qos;
        if (qos != no_index && !cluster_.qos[qos].defined)
            unknown_qos_.insert(cluster_.qos[qos].name);
        return at;
    }

    Index qos_of(const TraceJob& job, Index association) {
        std::string name = trace_.names[job.qos];
        const auto access = cluster_.access.find(association);
        if (name.empty() && access != cluster_.access.end()) name = access->second.default_qos;
        // With no accounts at all, nobody expects the QOS that every cluster has to be defined.
        const bool matters = !name.empty() && (had_tree_ || name != usual_qos);
        if (name.empty()) name = usual_qos;
        Index at = position_named(cluster_.qos, name);
        if (at == no_index) {
            at = static_cast<Index>(cluster_.qos.size());
            cluster_.qos.push_back({.name = name, .defined = false});
        }
        if (matters && !cluster_.qos[at].defined) unknown_qos_.insert(cluster_.qos[at].name);
        return at;
    }

    void note_what_the_trace_lacks() {
        const auto note = [&](Index TraceJob::*name, bool matters, std::string_view consequence) {
            const auto jobs = matters ? std::ranges::count(trace_.jobs, Index{0}, name) : 0;
            if (jobs > 0) workload_.notes.push_back(fmt::format("{}: {}.", consequence, jobs));
        };
        note(&TraceJob::account, true,
             had_tree_ ? "Jobs with no account were put in their user's default or first one"
                       : "Jobs with no account were put in root");
        note(&TraceJob::partition, cluster_.partitions.size() > 1,
             "Jobs with no partition ran in " + cluster_.partitions[fallback_].name);
        note(&TraceJob::qos, cluster_.qos.size() > 1,
             "Jobs with no QOS got their association's default, or else normal");
    }

    void note_what_the_cluster_lacks() {
        const auto note = [&](const std::set<std::string>& names, std::string_view consequence) {
            if (names.empty()) return;
            workload_.notes.push_back(fmt::format("{}: {}.", consequence, first_few(names)));
        };
        if (had_tree_ && !finder_.added().empty()) {
            workload_.notes.push_back(fmt::format(
                "User associations that the tree lacks were given one share each: {} ({}).",
                finder_.added().size(), first_few(finder_.added())));
            note(finder_.added_accounts(),
                 "Accounts that the tree lacks were put under root, with one share and no limits");
        }
        note(unknown_partitions_, "Jobs of partitions that are not configured ran in " +
                                      cluster_.partitions[fallback_].name);
        note(later_reservations_, "Jobs that began before their reservation ran outside it");
        note(unknown_qos_, "QOS that are not defined were given priority 0 and no limits");
        for (const std::string& name : cluster_.tres) used_tres_.erase(name);
        note(used_tres_, "TRES that are not configured were neither billed nor limited");
    }

    const Trace& trace_;
    Cluster& cluster_;
    bool had_tree_ = !cluster_.tree.empty();
    Index fallback_ = default_partition(cluster_) == no_index ? 0 : default_partition(cluster_);
    AssociationFinder finder_{cluster_};
    Workload workload_;

    Memory<1> partitions_;
    Memory<2> qos_;
    Memory<3> associations_;
    Memory<4> requests_;
    std::vector<Index> alike_ = std::vector<Index>(trace_.requirements.size(), no_index);
    std::map<Requirements, Index> needs_;
    std::set<std::string> unknown_partitions_;
    /// By name, when a reservation first begins.
    std::map<std::string_view, Time> first_reserved_;
    std::set<std::string> later_reservations_;
    std::set<std::string> unknown_qos_;
    std::set<std::string> used_tres_;
};

/// The trace has them, and they count as they are resumed. It numbers their groups anew, too.
void forget_running_jobs(Snapshot& site) {
    for (auto* const usages : {&site.association_use, &site.qos_use}) {
        for (auto& [owner, use] : *usages) use = {.wall = use.wall, .tres_mins = use.tres_mins};
    }
    site.cluster.groups.clear();
}

}  // namespace

Workload bind_trace(const Trace& trace, Scenario& scenario) {
    if (trace.resumed_at != no_time) forget_running_jobs(scenario.site);
    return Binder{trace, scenario}.bind();
}

}  // namespace fairway::simulator
