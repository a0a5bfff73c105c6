// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/submit/allocation.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "base/usage_error.hpp"

namespace fairway::submit {
namespace {

constexpr std::uint32_t most_nodes_given = 1U << 20;

/// Nodes that are alike, in the order in which Slurm is taken to try them.
struct Supply {
    const Node* node = nullptr;
    std::uint32_t count = 0;
    bool required = false;
};

bool serves(const Gres& gres, const GresRequest& asked) {
    return gres.name == asked.name && (asked.type.empty() || gres.type == asked.type);
}

/// Chooses a job's nodes, and spreads its tasks and GRES over them.
class Allocator {
public:
    /// With `from_last`, a GRES of no named type is the last that a node lists.
    Allocator(const Cluster& cluster, const Submission& job, const JobShape& shape,
              const Demand& demand, bool from_last)
        : cluster_(cluster), job_(job), shape_(shape), demand_(demand), from_last_(from_last) {
        // Where one GRES is counted in several ways, the counts agree.
        for (const GresRequest& gres : shape.gres) {
            const auto same = std::ranges::find_if(gres_, [&](const GresRequest& other) {
                return other.name == gres.name && other.type == gres.type;
            });
            if (same == gres_.end()) {
                gres_.push_back(gres);
            } else if (gres.per == GresPer::node) {
                *same = gres;
            }
        }
    }

    /// On `nodes` nodes, or on as many more as it needs. Unset if `supplies` cannot hold it.
    std::optional<Allocation> allocate(const std::vector<Supply>& supplies, std::uint32_t nodes) {
        if (!choose_nodes(supplies, nodes)) return std::nullopt;
        spread_tasks();
        Allocation result{std::vector<std::uint64_t>(cluster_.tres.size()), parts_[0].node->name};
        for (const GresRequest& gres : gres_) spread_gres(gres, result);
        for (Part& part : parts_) add_part(part, result);
        return result;
    }

private:
    struct Part {
        const Node* node = nullptr;
        /// The most tasks that the node can take.
        std::uint64_t room = 0;
        std::uint64_t tasks = 1;
        std::uint64_t gpus = 0;
    };

    [[nodiscard]] std::uint64_t cpus_on(const Node& node) const {
        std::uint64_t cpus = std::min<std::uint64_t>(amount_in(node.tres, tres_index::cpu),
                                                     demand_.max_cpus_per_node);
        const std::uint32_t threads = cpus_per_core(node);
        cpus = cpus / threads * std::min(threads, demand_.threads_used);
        const MemoryRequest& memory = demand_.memory;
        if (!demand_.counts_memory || memory.per != MemoryPer::cpu || memory.mb == 0) return cpus;
        return std::min(cpus, memory_for_jobs(node) / memory.mb);
    }

    /// As many as it has, and of GPUs as many as it has CPUs and memory for.
    [[nodiscard]] std::uint64_t count_on(const Node& node, const GresRequest& asked) const {
        std::uint64_t count = 0;
        for (const Gres& gres : node.gres) count += serves(gres, asked) ? gres.count : 0;
        if (asked.name != "gpu") return count;
        if (shape_.cpus_per_gpu > 0) count = std::min(count, cpus_on(node) / shape_.cpus_per_gpu);
        const MemoryRequest& memory = demand_.memory;
        if (!demand_.counts_memory || memory.per != MemoryPer::gpu || memory.mb == 0) return count;
        return std::min(count, memory_for_jobs(node) / memory.mb);
    }

    [[nodiscard]] std::uint64_t room_on(const Node& node) const {
        std::uint64_t tasks = job_.overcommit ? any_number : cpus_on(node) / shape_.cpus_per_task;
        if (shape_.tasks_per_node > 0)
            tasks = std::min<std::uint64_t>(tasks, shape_.tasks_per_node);
        for (const GresRequest& gres : gres_) {
            if (gres.per == GresPer::node && count_on(node, gres) < gres.count) return 0;
            if (gres.per == GresPer::task)
                tasks = std::min(tasks, count_on(node, gres) / gres.count);
        }
        return tasks;
    }

    bool choose_nodes(const std::vector<Supply>& supplies, std::uint32_t nodes) {
        parts_.clear();
        // What is still to be found: first its tasks, then each of `gres_`.
        std::vector<std::uint64_t> lacking{shape_.tasks};
        for (const GresRequest& gres : gres_) {
            lacking.push_back(gres.per == GresPer::job ? gres.count : 0);
        }
        const auto is_enough = [&] { return std::ranges::max(lacking) == 0; };
        for (const Supply& supply : supplies) {
            std::vector<std::uint64_t> offered{room_on(*supply.node)};
            for (const GresRequest& gres : gres_) offered.push_back(count_on(*supply.node, gres));
            for (std::uint32_t at = 0; offered[0] > 0 && at < supply.count; ++at) {
                if (!supply.required && parts_.size() >= nodes && is_enough()) break;
                parts_.push_back({supply.node, offered[0]});
                for (std::size_t what = 0; what < lacking.size(); ++what) {
                    lacking[what] -= std::min(lacking[what], offered[what]);
                }
            }
        }
        return parts_.size() >= shape_.min_nodes && is_enough() &&
               (shape_.max_nodes == 0 || parts_.size() <= shape_.max_nodes);
    }

    /// The CPUs that the job has on a node whatever tasks it puts there.
    [[nodiscard]] std::uint64_t least_cpus_on(const Node& node) const {
        std::uint64_t cpus =
            demand_.whole_cores ? std::min(cpus_per_core(node), demand_.threads_used) : 1;
        for (const GresRequest& gres : gres_) {
            if (gres.name != "gpu" || gres.per != GresPer::node) continue;
            cpus = std::max(cpus, gres.count * shape_.cpus_per_gpu);
        }
        return cpus;
    }

    /// Each node gets one. The nodes that it must have get as many as their fewest CPUs hold, and
    /// the rest fill the nodes in turn.
    void spread_tasks() {
        const std::uint64_t nodes = parts_.size();
        std::uint64_t left =
            std::max({std::uint64_t{shape_.tasks}, nodes * shape_.tasks_per_node, nodes}) - nodes;
        const auto fill = [&](Part& part, std::uint64_t tasks) {
            const std::uint64_t more =
                std::min(left, std::clamp(tasks, part.tasks, part.room) - part.tasks);
            part.tasks += more;
            left -= more;
        };
        for (Part& part : std::span{parts_}.first(shape_.min_nodes)) {
            fill(part, least_cpus_on(*part.node) / shape_.cpus_per_task);
        }
        for (Part& part : parts_) fill(part, part.room);
    }

    /// A count for the whole job goes as evenly as the nodes allow.
    [[nodiscard]] std::vector<std::uint64_t> counts_of(const GresRequest& asked) const {
        std::vector<std::uint64_t> counts(parts_.size());
        std::uint64_t left = asked.count;
        for (std::uint64_t before = 0; asked.per == GresPer::job && left != before;) {
            before = left;
            const std::uint64_t turn = std::max<std::uint64_t>(left / counts.size(), 1);
            for (std::size_t at = 0; at < counts.size(); ++at) {
                const std::uint64_t more =
                    std::min({turn, left, count_on(*parts_[at].node, asked) - counts[at]});
                counts[at] += more;
                left -= more;
            }
        }
        for (std::size_t at = 0; asked.per != GresPer::job && at < counts.size(); ++at) {
            counts[at] = asked.count * (asked.per == GresPer::task ? parts_[at].tasks : 1);
        }
        return counts;
    }

    void spread_gres(const GresRequest& asked, Allocation& result) {
        const std::vector<std::uint64_t> counts = counts_of(asked);
        auto next = counts.begin();
        for (Part& part : parts_) {
            std::uint64_t count = *next++;
            if (asked.name == "gpu") part.gpus += count;
            const std::vector<Gres>& all = part.node->gres;
            for (std::size_t at = 0; at < all.size() && !demand_.whole_nodes; ++at) {
                const Gres& gres = all[from_last_ ? all.size() - 1 - at : at];
                const std::uint64_t taken = serves(gres, asked) ? std::min(count, gres.count) : 0;
                add_gres(gres, taken, result);
                count -= taken;
            }
        }
    }

    /// A GRES with a type counts under that type and under its bare name.
    void add_gres(const Gres& gres, std::uint64_t count, Allocation& result) const {
        const std::string bare = "gres/" + gres.name;
        const std::string typed = bare + ':' + gres.type;
        for (std::size_t at = 0; count > 0 && at < result.tres.size(); ++at) {
            const std::string& name = cluster_.tres[at];
            if (equal_ignoring_case(name, bare) || equal_ignoring_case(name, typed)) {
                result.tres[at] += count;
            }
        }
    }

    void add_part(Part& part, Allocation& result) const {
        const Node& node = *part.node;
        if (demand_.whole_nodes) {
            const bool asked_for_gpus = std::exchange(part.gpus, 0) > 0;
            for (const Gres& gres : node.gres) {
                add_gres(gres, gres.count, result);
                if (asked_for_gpus && gres.name == "gpu") part.gpus += gres.count;
            }
        }
        const std::uint64_t each = shape_.cpus_per_task;
        const std::uint64_t more =
            std::max<std::uint64_t>(shape_.cpus_per_node, part.gpus * shape_.cpus_per_gpu);
        const std::uint64_t cpus = std::max((job_.overcommit ? 1 : part.tasks) * each, more);
        const NodeAllocation given = allocation_on(demand_, node, cpus, part.gpus);
        result.tres[tres_index::node] += 1;
        result.tres[tres_index::cpu] += given.cpus;
        if (demand_.counts_memory) result.tres[tres_index::memory] += given.memory_mb;
    }

    const Cluster& cluster_;
    const Submission& job_;
    const JobShape& shape_;
    const Demand& demand_;
    bool from_last_;
    std::vector<GresRequest> gres_;
    std::vector<Part> parts_;
};

/// Slurm takes the nodes of least weight first.
std::vector<Supply> supplies_of(const NodeTable& table, const NodePool& pool) {
    std::vector<Supply> all;
    for (const NodeRun& run : pool) all.push_back({&table[run.first], run.count, run.required});
    std::ranges::stable_sort(all, {}, [](const Supply& supply) {
        return std::tuple{!supply.required, !takes_jobs(*supply.node), supply.node->weight};
    });
    return all;
}

/// The same with each kind of node in turn at the front, behind those that the job names.
std::vector<std::vector<Supply>> orders_of(const std::vector<Supply>& supplies) {
    constexpr std::size_t most_kinds = 64;
    const auto kind_of = [](const Supply& supply) {
        const Node& node = *supply.node;
        std::string gres;
        for (const Gres& one : node.gres) gres += one.name + one.type + std::to_string(one.count);
        return std::tuple{node.tres, cpus_per_core(node), node.system_memory_mb, gres};
    };
    std::vector<std::vector<Supply>> orders{supplies};
    std::set<decltype(kind_of(supplies[0]))> seen;
    for (const Supply& first : supplies) {
        const auto kind = kind_of(first);
        if (seen.size() == most_kinds || !seen.insert(kind).second) continue;
        std::vector<Supply>& order = orders.emplace_back(supplies);
        std::stable_partition(order.begin(), order.end(), [&](const Supply& supply) {
            return supply.required || kind_of(supply) == kind;
        });
    }
    return orders;
}

/// A node with no name, for a source that shows none: like the partition's mean if `holds` gives
/// that, else as large as need be.
Node stand_in_node(const Cluster& cluster, const JobShape& shape,
                   const std::vector<std::uint64_t>& holds) {
    const std::uint64_t nodes = amount_in(holds, tres_index::node);
    Node node{.tres = {any_number, std::uint64_t{1} << 62}};
    if (nodes > 0) node.tres = {holds[tres_index::cpu] / nodes, holds[tres_index::memory] / nodes};
    for (std::size_t at = 0; nodes > 0 && at < holds.size(); ++at) {
        if (!cluster.tres[at].starts_with("gres/")) continue;
        for (const GresRequest& gres :
             parse_gres_requests(cluster.tres[at] + ":1", GresPer::node)) {
            node.gres.push_back({gres.name, gres.type, holds[at] / nodes});
        }
    }
    // A bare name's count includes those of its types.
    for (Gres& bare : node.gres) {
        for (const Gres& typed : node.gres) {
            if (!bare.type.empty() || typed.type.empty() || typed.name != bare.name) continue;
            bare.count -= std::min(bare.count, typed.count);
        }
    }
    for (const GresRequest& gres : shape.gres) {
        if (std::ranges::count(node.gres, gres.name, &Gres::name) > 0 && nodes > 0) continue;
        node.gres.push_back({gres.name, gres.type, std::uint64_t{1} << 50});
    }
    return node;
}

Allocation without_nodes(const Snapshot& snapshot, const Submission& job, const JobRecord& record,
                         Demand demand) {
    const Cluster& cluster = snapshot.cluster;
    const JobShape& shape = *record.shape;
    const auto on = [&](const std::vector<std::uint64_t>& holds) {
        const Node node = stand_in_node(cluster, shape, holds);
        return Allocator{cluster, job, shape, demand, false}.allocate({{&node, most_nodes_given}},
                                                                      shape.min_nodes);
    };
    if (const Index at = record.job.partition;
        at != no_index && amount_in(cluster.partitions[at].tres, tres_index::node) > 0) {
        if (auto result = on(cluster.partitions[at].tres)) return std::move(*result);
    }
    demand.whole_nodes = false;
    demand.max_cpus_per_node = any_number;
    if (shape.memory) demand.memory = *shape.memory;
    demand.counts_memory = demand.memory.mb > 0;
    if (auto result = on({})) return std::move(*result);
    throw UsageError("the job's tasks do not fit on its nodes; check --ntasks-per-node");
}

}  // namespace

std::vector<Allocation> allocations_of(const Snapshot& snapshot, const Submission& job,
                                       const JobRecord& record, const NodeTable& table,
                                       const Fit& fit) {
    const JobShape& shape = *record.shape;
    // Given a range, Slurm takes as many nodes as are free.
    const std::uint32_t most = job.use_min_nodes ? 0 : shape.max_nodes;
    Demand demand = fit.demand;
    // Under CR_CPU no thread is left idle, so each CPU gets its memory.
    if (!demand.whole_cores && !demand.whole_nodes) demand.threads_needed = 0;
    std::vector<Allocation> all;
    for (const std::vector<Supply>& order : orders_of(supplies_of(table, fit.candidates))) {
        for (const std::uint32_t nodes : {std::max(most, shape.min_nodes), shape.min_nodes}) {
            for (const bool from_last : {false, true}) {
                auto one = Allocator{snapshot.cluster, job, shape, demand, from_last}.allocate(
                    order, nodes);
                if (one && std::ranges::count(all, one->tres, &Allocation::tres) == 0) {
                    all.push_back(std::move(*one));
                }
            }
        }
    }
    if (all.empty()) all.push_back(without_nodes(snapshot, job, record, demand));
    return all;
}

}  // namespace fairway::submit
