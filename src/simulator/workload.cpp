// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "core/billing.hpp"
#include "rules/defaults.hpp"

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
    }

    Index find(const std::string& user, const std::string& account_name,
               const std::string& partition) {
        std::string account = lower_case(account_name);
        if (account.empty()) {
            const auto usual = first_account_.find(user);
            account = usual == first_account_.end() ? cluster_.names[0].account : usual->second;
        }
        for (const std::string& in : {partition, std::string{}}) {
            const auto found = known_.find({account, user, in});
            if (found != known_.end()) return found->second;
        }
        const auto parent = known_.find({account, "", ""});
        ++added_;
        return add(parent == known_.end() ? add(0, {.account = account}) : parent->second,
                   {.account = account, .user = user});
    }

    [[nodiscard]] std::size_t added() const { return added_; }

private:
    void remember(Index at) {
        const AssociationName& name = cluster_.names[at];
        const std::string account = lower_case(name.account);
        known_.try_emplace({account, name.user, name.partition}, at);
        first_account_.try_emplace(name.user, account);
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
    std::map<std::string, std::string> first_account_;
    std::size_t added_ = 0;
};

/// `resources` spread evenly over `nodes` nodes.
Shape spread(const Resources& resources, std::uint32_t nodes, bool counts_memory) {
    const auto part = [&](auto whole) { return (whole + nodes - 1) / nodes; };
    const Amount each{.cpus = part(resources.cpus),
                      .gpus = part(resources.gpus),
                      .memory_mb = counts_memory ? part(resources.memory_mb) : 0};
    return {.nodes = nodes,
            .each = each,
            .spare_cpus = each.cpus * nodes - resources.cpus,
            .spare_gpus = each.gpus * nodes - resources.gpus};
}

/// Makes requests for one partition, from a count of its nodes of each size.
class RequestMaker {
public:
    RequestMaker(const Scenario& scenario, Index partition)
        : scenario_(scenario), partition_(partition) {
        for (const Index node : scenario.partitions[partition].nodes) {
            const Amount& size = scenario.nodes[node].size;
            ++sizes_[{size.cpus, size.gpus, size.memory_mb}];
        }
    }

    [[nodiscard]] Request make(const Resources& resources) const {
        Request request{.shape = shape_for(resources), .nodes_requested = resources.nodes > 0};
        const Cluster& cluster = scenario_.cluster;
        auto& tres = request.tres;
        for (const std::string& name : cluster.tres) {
            const auto other = resources.others.find(name);
            tres.push_back(name == "gres/gpu"                ? resources.gpus
                           : other != resources.others.end() ? other->second
                                                             : 0);
        }
        const Shape& shape = request.shape;
        tres[tres_index::cpu] = shape.whole_nodes
                                    ? std::uint64_t{shape.nodes} * fewest_cpus(shape.each)
                                    : resources.cpus;
        tres[tres_index::memory] = resources.memory_mb;
        tres[tres_index::node] = shape.nodes;
        constexpr double most_billing = 1e18;
        tres[tres_index::billing] = static_cast<std::uint64_t>(
            std::clamp(billing_rate(cluster, partition_, tres), 0.0, most_billing));
        return request;
    }

private:
    using Size = std::tuple<std::uint32_t, std::uint32_t, std::uint64_t>;

    static bool holds(const Size& size, const Amount& need) {
        return Amount{std::get<0>(size), std::get<1>(size), std::get<2>(size)}.holds(need);
    }

    [[nodiscard]] std::uint32_t fewest_cpus(const Amount& need) const {
        for (const auto& [size, count] : sizes_) {
            if (holds(size, need)) return std::get<0>(size);
        }
        return 0;
    }

    /// On as many nodes as the trace says, or else on the fewest that hold it.
    [[nodiscard]] Shape shape_for(const Resources& resources) const {
        const PartitionNodes& partition = scenario_.partitions[partition_];
        const SchedulerSettings& scheduler = scenario_.scheduler;
        const std::size_t most = std::min<std::size_t>(
            partition.nodes.size(), resources.nodes > 0 ? resources.nodes : resources.cpus);
        const std::uint32_t widest = sizes_.empty() ? 1 : std::get<0>(sizes_.rbegin()->first);
        const std::uint32_t least = std::max({resources.nodes, resources.cpus / widest, 1U});
        for (std::uint32_t nodes = least; nodes <= most; ++nodes) {
            Shape shape = spread(resources, nodes, scheduler.counts_memory);
            std::size_t able = 0;
            for (const auto& [size, count] : sizes_) able += holds(size, shape.each) ? count : 0;
            if (able < nodes) continue;
            shape.partition = partition_;
            shape.whole_nodes = partition.exclusive || scheduler.whole_nodes;
            return shape;
        }
        return {.partition = partition_, .nodes = 0};
    }

    const Scenario& scenario_;
    Index partition_;
    std::map<Size, std::size_t> sizes_;
};

/// Remembers what `make` gave for each key.
template <typename Key, typename Make>
Index remembered(std::map<Key, Index>& known, const Key& key, Make make) {
    const auto [entry, is_new] = known.try_emplace(key, no_index);
    if (is_new) entry->second = make();
    return entry->second;
}

void note_unknown(std::vector<std::string>& notes, const std::set<std::string>& names,
                  std::string_view consequence) {
    constexpr std::size_t most_named = 8;
    if (names.empty()) return;
    const auto last =
        std::next(names.begin(), static_cast<std::ptrdiff_t>(std::min(names.size(), most_named)));
    notes.push_back(fmt::format("{}: {}{}", consequence, fmt::join(names.begin(), last, ", "),
                                last == names.end() ? "." : " and more."));
}

}  // namespace

Workload bind_trace(const Trace& trace, Scenario& scenario) {
    Cluster& cluster = scenario.cluster;
    const bool had_tree = cluster.tree.size() > 1;
    const Index fallback = default_partition(cluster) == no_index ? 0 : default_partition(cluster);
    AssociationFinder finder{cluster};
    std::vector<RequestMaker> makers;
    makers.reserve(cluster.partitions.size());
    for (Index at = 0; at < cluster.partitions.size(); ++at) makers.emplace_back(scenario, at);

    std::map<Index, Index> partitions;
    std::map<Index, Index> qos;
    std::map<std::tuple<Index, Index, Index>, Index> associations;
    std::map<std::pair<Index, Index>, Index> requests;
    std::set<std::string> unknown_partitions;
    std::set<std::string> unknown_qos;
    Workload workload;
    workload.jobs.reserve(trace.jobs.size());
    for (const TraceJob& job : trace.jobs) {
        const Index partition = remembered(partitions, job.partition, [&] {
            const Index at = position_named(cluster.partitions, trace.names[job.partition]);
            if (at == no_index && job.partition != 0) {
                unknown_partitions.insert(trace.names[job.partition]);
            }
            return at == no_index ? fallback : at;
        });
        Binding& binding = workload.jobs.emplace_back();
        binding.association = remembered(associations, {job.user, job.account, partition}, [&] {
            return finder.find(trace.names[job.user], trace.names[job.account],
                               cluster.partitions[partition].name);
        });
        if (job.qos == 0 && binding.association < scenario.default_qos.size()) {
            binding.qos = scenario.default_qos[binding.association];
        }
        if (binding.qos == no_index) {
            binding.qos = remembered(qos, job.qos, [&] {
                const std::string name{job.qos == 0 ? usual_qos : trace.names[job.qos]};
                const Index at = position_named(cluster.qos, name);
                if (at == no_index && name != usual_qos) unknown_qos.insert(name);
                if (at != no_index) return at;
                cluster.qos.push_back({.name = name});
                return static_cast<Index>(cluster.qos.size() - 1);
            });
        }
        binding.request = remembered(requests, {job.resources, partition}, [&] {
            workload.requests.push_back(makers[partition].make(trace.resources[job.resources]));
            return static_cast<Index>(workload.requests.size() - 1);
        });
        if (job.group != 0) cluster.groups.try_emplace(job.group, trace.names[job.group]);
    }

    if (had_tree && finder.added() > 0) {
        workload.notes.push_back(
            fmt::format("User associations that the tree lacks were given one share each: {}.",
                        finder.added()));
    }
    note_unknown(
        workload.notes, unknown_partitions,
        "Jobs of partitions that are not configured ran in " + cluster.partitions[fallback].name);
    note_unknown(workload.notes, unknown_qos,
                 "QOS that are not defined were given priority 0 and no limits");
    return workload;
}

}  // namespace fairway::simulator
