// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/nodes/shortage.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <vector>

namespace fairway {
namespace {

constexpr std::uint64_t less_by(std::uint64_t amount, std::uint64_t taken) {
    return amount - std::min(amount, taken);
}

/// Whether two nodes with the same load can differ for the job, by whose jobs are on them.
bool depends_on_jobs(const Demand& demand, const Applicant& applicant) {
    return demand.same_user || demand.max_cpus_per_node != any_number ||
           !demand.apart_from.empty() || !applicant.reserved_cores.empty();
}

std::string gres_label(const GresDemand& gres) {
    return gres.type.empty() ? gres.name : gres.name + ':' + gres.type;
}

/// What each node of a run offers to one job.
class Offer {
public:
    Offer(const NodeTable& table, const NodeRun& run, const Demand& demand,
          const Applicant* applicant)
        : run_(run), node_(&table[run.first]), demand_(&demand), loaded_(applicant != nullptr) {
        const std::uint64_t all = amount_in(node_->tres, tres_index::cpu);
        cpus_ = std::min<std::uint64_t>({all, run.most_cpus, demand.max_cpus_per_node});
        memory_ = demand.counts_memory ? memory_for_jobs(*node_)
                                       : amount_in(node_->tres, tres_index::memory);
        if (applicant != nullptr) take_load(table, *applicant);
        const std::uint32_t threads = cpus_per_core(*node_);
        if (demand.whole_cores && demand.threads_used < threads) {
            cpus_ = cpus_ / threads * demand.threads_used;
        }
    }

    [[nodiscard]] const NodeRun& run() const { return run_; }
    [[nodiscard]] std::uint64_t cpus() const { return cpus_; }

    /// Why the node cannot be one of the job's.
    [[nodiscard]] std::optional<Shortage> lack() const {
        const Demand& demand = *demand_;
        std::uint64_t gpus = 0;
        for (const GresDemand& gres : demand.gres) {
            if (count_of(gres) < gres.on_each_node) {
                return Shortage{Scarce::gres, gres.on_each_node, count_of(gres), gres_label(gres)};
            }
            if (gres.name == "gpu") gpus = std::max(gpus, gres.on_each_node);
        }
        const std::uint64_t all = amount_in(node_->tres, tres_index::cpu);
        if (demand.whole_nodes && busy_ > 0) {
            return Shortage{Scarce::idle_node, all, less_by(all, busy_)};
        }
        const std::uint64_t cpus = std::max(demand.cpus_per_node, demand.cpus_per_gpu * gpus);
        const std::uint64_t memory = demand.counts_memory
                                         ? allocation_on(demand, *node_, cpus, gpus).memory_mb
                                         : demand.memory.mb;
        const std::uint32_t threads = node_->threads_per_core;
        if (cpus_ < cpus) return Shortage{Scarce::cpus, cpus, cpus_};
        if (memory_ < memory) return Shortage{Scarce::memory, memory, memory_};
        if (node_->disk_mb < demand.disk_mb) {
            return Shortage{Scarce::disk, demand.disk_mb, node_->disk_mb};
        }
        if (threads > 0 && threads < demand.threads_needed) {
            return Shortage{Scarce::threads, demand.threads_needed, threads};
        }
        if (of_another_user_) return Shortage{Scarce::own_node, 1};
        if (of_another_kind_) return Shortage{Scarce::unmixed_node, 1};
        if (loaded_ && node_->activity == NodeActivity::completing) {
            return Shortage{Scarce::clean_node, 1};
        }
        return std::nullopt;
    }

    /// The CPUs that it has memory for.
    [[nodiscard]] std::uint64_t cpus_with_memory() const {
        const MemoryRequest& memory = demand_->memory;
        if (!demand_->counts_memory || memory.per != MemoryPer::cpu || memory.mb == 0) return cpus_;
        return std::min(cpus_, memory_ / memory.mb);
    }

    /// As many as it has, and for GPUs as many as it has CPUs and memory for.
    [[nodiscard]] std::uint64_t usable(const GresDemand& gres) const {
        std::uint64_t count = count_of(gres);
        if (gres.name != "gpu") return count;
        const MemoryRequest& memory = demand_->memory;
        if (demand_->cpus_per_gpu > 0) count = std::min(count, cpus_ / demand_->cpus_per_gpu);
        if (demand_->counts_memory && memory.per == MemoryPer::gpu && memory.mb > 0) {
            count = std::min(count, memory_ / memory.mb);
        }
        return count;
    }

private:
    void take_load(const NodeTable& table, const Applicant& applicant) {
        const Demand& demand = *demand_;
        if (demand.counts_memory) {
            memory_ = less_by(memory_, amount_in(node_->allocated, tres_index::memory));
        }
        of_another_user_ = node_->owner && *node_->owner != applicant.user_id;
        if (!demand.shares_cpus) {
            busy_ = amount_in(node_->allocated, tres_index::cpu);
            const std::uint64_t all = amount_in(node_->tres, tres_index::cpu);
            cpus_ = std::min(cpus_, less_by(all, busy_ + run_.withheld_cpus));
        }
        if (!depends_on_jobs(demand, applicant)) return;
        std::uint64_t in_partition = demand.max_cpus_per_node;
        std::uint64_t in_reservation =
            applicant.reserved_cores.empty() ? any_number : run_.most_cpus;
        for (const JobRecord* job : table.jobs_on(run_.first)) {
            of_another_user_ |= demand.same_user && job->job.user_id != applicant.user_id;
            of_another_kind_ |= !job->suspended &&
                                std::ranges::binary_search(demand.apart_from, job->job.partition);
            // How a job on several nodes is spread over them is not known.
            const std::uint64_t cpus = job->suspended ? 0 : job->job.nodes == 1 ? job->job.cpus : 1;
            if (job->job.partition == applicant.partition)
                in_partition = less_by(in_partition, cpus);
            if (job->reservation == applicant.reserved_cores)
                in_reservation = less_by(in_reservation, cpus);
        }
        if (!demand.shares_cpus) cpus_ = std::min({cpus_, in_partition, in_reservation});
    }

    [[nodiscard]] std::uint64_t count_of(const GresDemand& wanted) const {
        std::uint64_t count = 0;
        for (const Gres& gres : node_->gres) {
            if (gres.name != wanted.name || (!wanted.type.empty() && gres.type != wanted.type)) {
                continue;
            }
            count += less_by(gres.count, loaded_ ? gres.allocated : 0);
        }
        return count;
    }

    NodeRun run_;
    const Node* node_;
    const Demand* demand_;
    bool loaded_;
    bool of_another_user_ = false;
    bool of_another_kind_ = false;
    std::uint64_t cpus_ = 0;
    std::uint64_t memory_ = 0;
    /// CPUs that other jobs hold, and that this one cannot share.
    std::uint64_t busy_ = 0;
};

/// The most of `amount` that the required nodes and the best others have, on `most` nodes in all.
std::uint64_t most_on(std::uint32_t most, const std::vector<Offer>& offers, auto amount) {
    std::vector<std::tuple<bool, std::uint64_t, std::uint32_t>> runs;
    runs.reserve(offers.size());
    for (const Offer& offer : offers) {
        runs.emplace_back(offer.run().required, amount(offer), offer.run().count);
    }
    if (most != any_number) std::ranges::sort(runs, std::greater{});
    std::uint64_t sum = 0;
    for (const auto& [required, each, count] : runs) {
        const std::uint32_t taken = std::min(count, most);
        sum += each * taken;
        most -= taken;
    }
    return sum;
}

std::optional<Shortage> shortage_together(const std::vector<Offer>& offers, const Demand& demand) {
    for (const GresDemand& gres : demand.gres) {
        const std::uint64_t count =
            most_on(demand.max_nodes, offers, [&](const Offer& each) { return each.usable(gres); });
        if (count < gres.in_all)
            return Shortage{Scarce::gres, gres.in_all, count, gres_label(gres)};
    }
    const auto in_whole_tasks = [&](auto cpus) {
        return most_on(demand.max_nodes, offers, [&](const Offer& each) {
            return (each.*cpus)() / demand.cpus_per_task * demand.cpus_per_task;
        });
    };
    const std::uint64_t with_memory = in_whole_tasks(&Offer::cpus_with_memory);
    if (with_memory >= demand.cpus) return std::nullopt;
    const std::uint64_t cpus = in_whole_tasks(&Offer::cpus);
    if (cpus < demand.cpus) return Shortage{Scarce::cpus, demand.cpus, cpus};
    return Shortage{Scarce::memory, demand.cpus * demand.memory.mb, with_memory * demand.memory.mb};
}

/// A node that lacks something later in `Offer::lack` has passed more of its tests.
bool comes_closer(const Shortage& one, const Shortage& other) {
    const auto closeness = [](const Shortage& lack) {
        const double part = static_cast<double>(lack.available) / static_cast<double>(lack.needed);
        return std::tuple{lack.what != Scarce::gres, lack.what == Scarce::clean_node,
                          lack.what != Scarce::cpus && lack.what != Scarce::idle_node, part};
    };
    return closeness(one) > closeness(other);
}

}  // namespace

std::optional<Shortage> shortage_in(const NodeTable& table, const NodePool& pool,
                                    const Demand& demand, const Applicant* applicant) {
    std::vector<Offer> offers;
    std::optional<Shortage> closest;
    std::uint32_t fitting = 0;
    const NodePool loaded = applicant == nullptr                  ? NodePool{}
                            : depends_on_jobs(demand, *applicant) ? one_by_one(pool)
                                                                  : table.by_load(pool);
    for (const NodeRun& run : applicant == nullptr ? pool : loaded) {
        const Offer offer{table, run, demand, applicant};
        std::optional<Shortage> lack = offer.lack();
        if (!lack) {
            fitting += run.count;
            offers.push_back(offer);
            continue;
        }
        lack->node = run.first;
        lack->required = run.required;
        if (run.required) return lack;
        if (!closest || comes_closer(*lack, *closest)) closest = std::move(lack);
    }
    const std::uint32_t size = size_of(pool);
    if (size < demand.min_nodes) return Shortage{Scarce::nodes, demand.min_nodes, size};
    std::optional<Shortage> found = shortage_together(offers, demand);
    // For a job that can spread its CPUs, their total says more than the least on a node.
    const bool spreads = closest && closest->what == Scarce::cpus && found &&
                         found->what == Scarce::cpus &&
                         demand.cpus > closest->needed * demand.min_nodes;
    if (fitting < demand.min_nodes && !spreads) found = closest;
    if (found) found->fitting = fitting;
    return found;
}

bool can_take_part(const NodeTable& table, const NodeRun& run, const Demand& demand) {
    return !Offer{table, run, demand, nullptr}.lack();
}

NodePool one_by_one(const NodePool& pool) {
    NodePool nodes;
    for (const NodeRun& run : pool) {
        for (Index at = run.first; at < run.first + run.count; ++at) {
            nodes.push_back({at, 1, run.required, run.most_cpus, run.withheld_cpus});
        }
    }
    return nodes;
}

}  // namespace fairway
