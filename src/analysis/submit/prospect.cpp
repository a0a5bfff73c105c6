// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/submit/prospect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "analysis/submit/association.hpp"
#include "analysis/submit/refusals.hpp"
#include "analysis/submit/shape.hpp"
#include "base/closest_name.hpp"
#include "base/wording.hpp"
#include "report/private_data.hpp"
#include "rules/defaults.hpp"
#include "rules/in_force.hpp"

namespace fairway::submit {
namespace {

template <typename Named>
[[noreturn]] void refuse_name(const std::vector<Named>& all, const std::string& name,
                              const char* noun) {
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const Named& one : all) names.push_back(one.name);
    throw std::runtime_error(fmt::format("no {} '{}'{}", noun, name, did_you_mean(name, names)));
}

/// Under PrivateData, a snapshot has only the names of the partitions that jobs are in.
bool shows_partitions(const Snapshot& snapshot) {
    const bool is_private = private_data_of(snapshot).partitions;
    return std::ranges::any_of(snapshot.cluster.partitions, [&](const Partition& partition) {
        return !is_private || !partition.tres.empty();
    });
}

/// `no_index` stands for one that the source does not show.
std::vector<Index> qos_of(const Cluster& cluster, const Submission& job, Index association) {
    if (job.qos.empty()) return {position_named(cluster.qos, default_qos_of(cluster, association))};
    std::vector<Index> all;
    for (const std::string& name : job.qos) {
        all.push_back(position_named(cluster.qos, name));
        if (all.back() == no_index && std::ranges::any_of(cluster.qos, &Qos::defined)) {
            refuse_name(cluster.qos, name, "QOS");
        }
    }
    return all;
}

/// The combinations in which Slurm strays from its own rules, each release in its own way.
std::string_view doubt_about(const Snapshot& snapshot, const Submission& job,
                             const JobRecord& record, bool needs_cpus_for_memory) {
    const JobShape& shape = *record.shape;
    const bool spreads = amount_in(record.tres, tres_index::node) > 1;
    const bool has_totals = std::ranges::any_of(
        shape.gres, [](const GresRequest& gres) { return gres.per != GresPer::node; });
    const bool regroups_tasks = shape.tasks > 1 && !snapshot.slurm_version.starts_with("22.");
    if (job.overcommit && !shape.gres.empty()) return "--overcommit with GPUs";
    if (needs_cpus_for_memory &&
        (spreads || regroups_tasks || job.overcommit || shape.threads_per_core > 0)) {
        return "MaxMemPerCPU with several tasks, nodes or threads";
    }
    if (shape.cpus_per_gpu > 0 && (has_totals || regroups_tasks || shape.threads_per_core > 0)) {
        return "--cpus-per-gpu or DefCpuPerGPU with these tasks and GPUs";
    }
    const bool is_loose =
        job.min_cpus_per_node > 0 || shape.max_nodes > shape.min_nodes ||
        (shape.tasks > 0 && shape.tasks < amount_in(record.tres, tres_index::node));
    return has_totals && is_loose ? "GPUs that it is free to spread over nodes" : "";
}

class Prospector {
public:
    Prospector(const Snapshot& snapshot, const why::ObstacleFinder& finder)
        : snapshot_(snapshot),
          cluster_(snapshot.cluster),
          fitter_(finder.fitter()),
          finder_(finder) {}

    Prospect submitted(const Submission& job, Index association, const Placement& placement) {
        ShapedJob shaped = shape_in(snapshot_, job, placement.partition);
        Prospect prospect{.record = record_of(job, shaped.shape, association, placement),
                          .notes = std::move(shaped.notes)};
        allocate(job, prospect);
        if (auto refusals = refusals_of(snapshot_, job, prospect.record); !refusals.empty()) {
            prospect.obstacles = std::move(refusals);
        }
        if (prospect.obstacles.empty()) find_obstacles(prospect);
        if (prospect.obstacles.empty() && !shaped.refusal.empty()) {
            prospect.obstacles.push_back(std::move(shaped.refusal));
        }
        note_gaps(job, prospect);
        if (prospect.doubt.empty()) {
            prospect.doubt =
                doubt_about(snapshot_, job, prospect.record, shaped.needs_cpus_for_memory);
        }
        return prospect;
    }

    Prospect queued(const JobRecord& job, const Placement& placement) {
        Prospect prospect{.record = job};
        for (why::Obstacle& obstacle : finder_.obstacles(job, placement)) {
            if (obstacle.never) prospect.obstacles.push_back(std::move(obstacle.text));
        }
        JobRecord& record = prospect.record;
        record.placements = {placement};
        record.job.partition = placement.partition;
        record.job.qos = placement.qos;
        if (job.shape && prospect.obstacles.empty()) {
            // The controller reports the CPUs of its tasks, without their number if none was given.
            JobShape& shape = *record.shape;
            const bool overcommits = shape.tasks > shape.cpus;
            if (shape.tasks == 0 && shape.tasks_per_node == 0) {
                shape.tasks = shape.cpus / shape.cpus_per_task;
            }
            allocate({.overcommit = overcommits}, prospect);
            if (prospect.doubt.empty()) {
                prospect.doubt = doubt_about(snapshot_, {.overcommit = overcommits}, record, false);
            }
        }
        set_time_limit(record);
        return prospect;
    }

private:
    [[nodiscard]] JobRecord record_of(const Submission& job, const JobShape& shape,
                                      Index association, const Placement& placement) const {
        JobRecord record{.job = {.association = association,
                                 .partition = placement.partition,
                                 .qos = placement.qos,
                                 .user_id = any_number,
                                 .cpus = shape.cpus,
                                 .nodes = shape.min_nodes,
                                 .submit = snapshot_.taken,
                                 .time_limit = job.time_limit},
                         .account = job.account,
                         .priority = placement.priority,
                         .least_time = job.least_time,
                         .placements = {placement},
                         .reservation = job.reservation,
                         .licences = job.licences,
                         .features = job.features,
                         .required_nodes = job.required_nodes,
                         .excluded_nodes = job.excluded_nodes,
                         .shape = shape};
        if (association != no_index) {
            record.user = cluster_.names[association].user;
            record.account = cluster_.names[association].account;
        }
        return record;
    }

    void allocate(const Submission& job, Prospect& prospect) const {
        JobRecord& record = prospect.record;
        const Fit& fit = fitter_.fit(record, record.placements.front(), std::chrono::minutes{1});
        prospect.allocations = allocations_of(snapshot_, job, record, fitter_.nodes(), fit);
        for (Allocation& allocation : prospect.allocations) {
            for (std::size_t at = 0; at < cluster_.tres.size(); ++at) {
                const std::string_view name = cluster_.tres[at];
                if (!name.starts_with("license/")) continue;
                allocation.tres[at] = licences_in(record.licences, name.substr(name.find('/') + 1));
            }
        }
        record.tres = prospect.allocations.front().tres;
        if (record.job.partition == no_index) return;
        const Demand& demand = fit.demand;
        if (const auto& lack = fit.shortage; lack && !fit.never && demand.whole_nodes &&
                                             fit.verdict == FitVerdict::unknown &&
                                             lack->what == Scarce::memory) {
            prospect.obstacles.push_back(
                fmt::format("it gets whole nodes, so its memory comes to {}M on one that has {}M",
                            grouped(static_cast<double>(lack->needed)),
                            grouped(static_cast<double>(lack->available))));
            return;
        }
        if (fit.shortage ? fit.verdict == FitVerdict::unknown
                         : !fit.candidates.empty() && prospect.allocations.front().node.empty()) {
            prospect.doubt = "a job that seems too large for the partition's nodes";
        }
        if (!fit.never && prospect.allocations.front().node.empty()) {
            prospect.price_notes.emplace_back(
                "The source shows no node that fits, so the price is for the partition's average "
                "node, without rounding to whole cores.");
        }
        if (!fit.unchecked.empty()) {
            prospect.notes.push_back(fmt::format("Not checked: {}.", fit.unchecked));
        }
    }

    void set_time_limit(JobRecord& record) const {
        LimitBook limits{snapshot_, enforcement_in_force(snapshot_)};
        record.job.time_limit = limits.request_of(record.view(), {}, {}).time_limit;
    }

    /// A limit stops it for good only if it does so on every kind of node.
    void find_obstacles(Prospect& prospect) const {
        JobRecord& record = prospect.record;
        std::vector<Allocation> allowed;
        for (Allocation& allocation : prospect.allocations) {
            record.tres = allocation.tres;
            const auto found = finder_.obstacles(record, record.placements.front());
            if (std::ranges::none_of(found, &why::Obstacle::never)) {
                allowed.push_back(std::move(allocation));
            } else if (prospect.obstacles.empty()) {
                for (const why::Obstacle& obstacle : found) {
                    if (obstacle.never) prospect.obstacles.push_back(obstacle.text);
                }
            }
        }
        if (allowed.empty()) return;
        prospect.obstacles.clear();
        prospect.allocations = std::move(allowed);
        record.tres = prospect.allocations.front().tres;
        set_time_limit(record);
    }

    void note_gaps(const Submission& job, Prospect& prospect) const {
        const Job& placed = prospect.record.job;
        const auto note = [&](bool applies, std::string_view sentence) {
            if (applies) prospect.notes.emplace_back(sentence);
        };
        const auto note_price = [&](bool applies, std::string_view sentence) {
            if (applies) prospect.price_notes.emplace_back(sentence);
        };
        const bool knows_qos = placed.qos != no_index && cluster_.qos[placed.qos].defined;
        note(!knows_qos && has_database(snapshot_),
             "The source does not show the job's QOS, whose UsageFactor and limits are left out.");
        note(knows_qos && job.qos.empty() && cluster_.qos.size() > 1 &&
                 !cluster_.access.contains(placed.association),
             "The source does not show the user's default QOS; --qos names another.");
        note(!snapshot_.setting("JobSubmitPlugins").empty() ||
                 !snapshot_.setting("CliFilterPlugins").empty(),
             "The site has a plugin that may change or refuse a job as it is submitted.");
        note_price(
            placed.partition == no_index,
            "The source does not show the job's partition, so it is billed by its CPUs alone, and "
            "the real price may differ.");
        if (placed.partition == no_index) return;
        const Partition& partition = cluster_.partitions[placed.partition];
        note(partition.qos != no_index && !cluster_.qos[partition.qos].defined,
             "The source does not show the limits of the partition's QOS.");
        note_price(
            !partition.billing_weights.empty() && !snapshot_.knows("PriorityFlags"),
            "The source does not give PriorityFlags; under MAX_TRES the price would be lower.");
        const auto& rules = partition.rules;
        note(rules && !rules->accepts_jobs, "The partition takes no new jobs at present.");
        note(rules && !rules->allow_groups.empty(), "Not checked: the partition's AllowGroups.");
        note(snapshot_.setting("SelectType").empty(),
             "The source does not give SelectType, so the job is taken to share its nodes.");
        const std::string select = lower_case(rules && !rules->select_parameters.empty()
                                                  ? std::string_view{rules->select_parameters}
                                                  : snapshot_.setting("SelectTypeParameters"));
        note_price(
            select.find("cr_socket") != std::string::npos,
            "Under CR_Socket the job is billed for every socket that it touches, so for more CPUs "
            "than these unless they fill their sockets.");
        for (const GresRequest& gres : job.gres) {
            note_price(
                !is_among("gres/" + gres.name, cluster_.tres) &&
                    !is_among("gres/" + gres.name + ':' + gres.type, cluster_.tres),
                fmt::format("The source has no TRES for '{}', so it adds nothing to the bill.",
                            gres.name));
        }
    }

    const Snapshot& snapshot_;
    const Cluster& cluster_;
    const NodeFitter& fitter_;
    const why::ObstacleFinder& finder_;
};

}  // namespace

std::vector<Index> partitions_of(const Snapshot& snapshot, const Submission& job) {
    const std::vector<Partition>& all = snapshot.cluster.partitions;
    if (!shows_partitions(snapshot)) return {no_index};
    std::vector<Index> named;
    for (const std::string& name : job.partitions) {
        named.push_back(position_named(all, name));
        if (named.back() == no_index) refuse_name(all, name, "partition");
    }
    if (!named.empty()) return named;
    if (snapshot.reservations) {
        const Index at = position_named(*snapshot.reservations, job.reservation);
        const Index its = at == no_index ? no_index : (*snapshot.reservations)[at].partition;
        if (its != no_index) return {its};
    }
    if (const Index usual = default_partition(snapshot.cluster); usual != no_index) return {usual};
    if (all.size() > 1) throw std::runtime_error("no partition is the default; give --partition");
    return {0};
}

std::vector<Prospect> prospects_of(const Snapshot& snapshot, const Submission& job,
                                   Index association, const why::ObstacleFinder& finder) {
    Prospector prospector{snapshot, finder};
    std::vector<Prospect> all;
    for (const Index partition : partitions_of(snapshot, job)) {
        for (const Index qos : qos_of(snapshot.cluster, job, association)) {
            all.push_back(prospector.submitted(job, association, {partition, qos, 1}));
        }
    }
    return all;
}

std::vector<Prospect> prospects_of(const Snapshot& snapshot, const JobRecord& job) {
    const why::ObstacleFinder finder{snapshot};
    Prospector prospector{snapshot, finder};
    std::vector<Prospect> all;
    all.reserve(job.placements.size());
    for (const Placement& placement : job.placements) {
        all.push_back(prospector.queued(job, placement));
    }
    return all;
}

}  // namespace fairway::submit
