// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/nodes/sieve.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "rules/nodes/features.hpp"

namespace fairway {
namespace {

class Sieve {
public:
    Sieve(const Snapshot& snapshot, const NodeTable& table, const NodeFitter::Request& request)
        : snapshot_(snapshot), table_(table), request_(request) {}

    Fit run() {
        fit_.applicant = {request_.user_id, request_.partition};
        if (request_.reservation != no_index) fit_.reservation = &reservation(request_.reservation);
        if (request_.partition == no_index) {
            fit_.unchecked = "its partition";
            return fit_;
        }
        fit_.demand = demand_of(snapshot_, request_.shape, request_.partition);
        least_ = least_demand_of(snapshot_, request_.shape, request_.partition);
        fit_.unchecked = fit_.demand.unmodelled;
        if (!take_partition()) {
            judge_without_nodes();
        } else if (passes_for_ever() && passes_for_now()) {
            fit_.verdict = FitVerdict::fits;
        } else if (!fit_.sees_all_nodes && !(fit_.shortage && fit_.shortage->required)) {
            judge_without_nodes();
        }
        return std::move(fit_);
    }

private:
    [[nodiscard]] const Reservation& reservation(Index at) const {
        return (*snapshot_.reservations)[at];
    }

    /// Starts from the partition's nodes, with those that the job names as runs of their own.
    bool take_partition() {
        const Partition& partition = snapshot_.cluster.partitions[request_.partition];
        const NodePool& all = table_.in_partition(request_.partition);
        fit_.sees_all_nodes = size_of(all) >= amount_in(partition.tres, tres_index::node);
        auto required = table_.positions(request_.required);
        auto excluded = table_.positions(request_.excluded);
        if (!snapshot_.nodes || (all.empty() && !partition.rules) || !required || !excluded) {
            return false;
        }
        std::vector<Index> named;
        std::ranges::set_union(*required, *excluded, std::back_inserter(named));
        // Newer releases choose among the named nodes if there are more than the job must have.
        (required->size() > request_.shape.min_nodes ? choice_ : required_) = std::move(*required);
        excluded_ = std::move(*excluded);
        auto next = named.begin();
        for (const NodeRun& run : all) {
            Index at = run.first;
            const Index end = run.first + run.count;
            for (next = std::lower_bound(next, named.end(), at); at < end;) {
                const Index stop = next != named.end() ? std::min(*next, end) : end;
                if (stop == at) ++next;
                pool_.push_back(
                    {at, std::max(stop - at, 1U), std::ranges::binary_search(required_, at)});
                at += pool_.back().count;
            }
        }
        return true;
    }

    /// A partition shows its size, and a reservation its times, even where nodes are hidden.
    void judge_without_nodes() {
        const auto& holds = snapshot_.cluster.partitions[request_.partition].tres;
        const std::uint64_t nodes = amount_in(holds, tres_index::node);
        const std::uint64_t cpus = amount_in(holds, tres_index::cpu);
        fit_.shortage.reset();
        fit_.candidates = fit_.in_service = fit_.open = {};
        if (nodes > 0 && least_.min_nodes > nodes) {
            fit_.shortage = Shortage{Scarce::nodes, least_.min_nodes, nodes};
        } else if (cpus > 0 && least_.cpus > cpus) {
            fit_.shortage = Shortage{Scarce::cpus, least_.cpus, cpus};
        }
        fit_.verdict = fit_.shortage ? FitVerdict::partition_too_small
                                     : std::min(request_.admission, FitVerdict::unknown);
        fit_.never = fit_.verdict < FitVerdict::reservation_not_begun;
        fit_.unchecked = "the nodes that it could use";
    }

    [[nodiscard]] std::optional<Shortage> shortage_of(const NodePool& pool,
                                                      const Demand& demand) const {
        for (const Index node : required_) {
            const auto found = std::ranges::lower_bound(pool, node, {}, &NodeRun::first);
            if (found == pool.end() || found->first != node) {
                return Shortage{.needed = 1, .node = node, .required = true};
            }
        }
        return shortage_in(table_, pool, demand);
    }

    /// Drops the runs that `keep` refuses, and says whether the rest can hold the job.
    bool narrow(FitVerdict failure, auto keep) {
        NodePool kept;
        for (NodeRun run : pool_) {
            if (keep(run)) kept.push_back(run);
        }
        pool_ = std::move(kept);
        fit_.shortage = shortage_of(pool_, fit_.demand);
        if (fit_.shortage) fit_.verdict = failure;
        return !fit_.shortage;
    }

    bool passes_for_ever() {
        const auto is_wanted = [&](const NodeRun& run) {
            return !std::ranges::binary_search(excluded_, run.first) &&
                   (choice_.empty() || std::ranges::binary_search(choice_, run.first));
        };
        const auto has_features = [&](const NodeRun& run) {
            const auto meets = meets_constraint(request_.features, table_[run.first].features);
            // "[a|b]" wants the same one on all of the job's nodes.
            if (!meets ||
                (fit_.demand.max_nodes > 1 && request_.features.find('[') != std::string::npos)) {
                fit_.unchecked = "how its --constraint is spread over nodes";
            }
            return meets.value_or(true);
        };
        if (narrow(FitVerdict::partition_too_small, [](const NodeRun&) { return true; }) &&
            ((excluded_.empty() && choice_.empty()) ||
             narrow(FitVerdict::too_many_excluded, is_wanted)) &&
            (request_.features.empty() || narrow(FitVerdict::features_too_rare, has_features)) &&
            passes_reservation()) {
            return true;
        }
        fit_.never = !fit_.shortage || is_certain();
        if (!fit_.never) {
            fit_.verdict = std::min(request_.admission, FitVerdict::unknown);
            fit_.unchecked = "whether the nodes are large enough for it";
        }
        return false;
    }

    /// Whether the shortage stands on what the job is known to need.
    [[nodiscard]] bool is_certain() const {
        const std::optional<Shortage> least = shortage_of(pool_, least_);
        if (!least) return false;
        if (least->what == Scarce::memory) return request_.has_shape && !request_.shape_varies;
        return least->what != Scarce::cpus || !request_.shape_varies;
    }

    bool passes_reservation() {
        if (request_.admission < FitVerdict::reservation_too_small) {
            fit_.verdict = request_.admission;
            return false;
        }
        const Reservation* const own = fit_.reservation;
        if (own == nullptr || own->flexible || own->any_nodes || own->nodes.empty()) return true;
        return narrow(FitVerdict::reservation_too_small, [&](NodeRun& run) {
            const auto parts = table_.reservations_on(run.first);
            const auto part =
                std::ranges::find(parts, request_.reservation, &ReservedPart::reservation);
            if (part == parts.end()) return false;
            if (part->cpus == any_number) return true;
            fit_.applicant.reserved_cores = own->name;
            if (part->cpus > 0) run.most_cpus = part->cpus;
            if (part->cpus == 0) fit_.unchecked = "which cores its reservation holds";
            return true;
        });
    }

    bool passes_for_now() {
        std::erase_if(pool_,
                      [&](const NodeRun& run) { return !can_take_part(table_, run, fit_.demand); });
        // It can be given no others.
        NodePool named;
        std::ranges::copy_if(pool_, std::back_inserter(named), &NodeRun::required);
        if (size_of(named) == fit_.demand.max_nodes) pool_ = std::move(named);
        fit_.candidates = pool_;
        if (!request_.lasting.empty()) {
            fit_.never = !narrow_to_open(request_.lasting, false) && is_certain();
            if (fit_.never) {
                fit_.in_service = fit_.candidates;
                return false;
            }
            pool_ = fit_.candidates;
            fit_.windows.clear();
            fit_.shortage.reset();
        }
        if (request_.admission != FitVerdict::fits) {
            fit_.verdict = request_.admission;
            if (request_.admission == FitVerdict::unknown) fit_.unchecked = "its reservation";
            return false;
        }
        const bool enough = narrow(FitVerdict::node_state, [&](const NodeRun& run) {
            return takes_jobs(table_[run.first]);
        });
        fit_.in_service = pool_;
        if (!enough) return false;
        const bool passes = narrow_to_open(request_.windows, !snapshot_.whole_reservations);
        fit_.open = pool_;
        return passes;
    }

    bool narrow_to_open(const std::vector<Index>& windows, bool minds_hidden) {
        const bool passes = narrow(FitVerdict::window, [&](NodeRun& run) {
            bool is_open = true;
            bool shown = false;
            for (const ReservedPart& part : table_.reservations_on(run.first)) {
                shown |= reservation(part.reservation).start <= snapshot_.taken;
                if (!std::ranges::binary_search(windows, part.reservation)) continue;
                note_window(&reservation(part.reservation));
                is_open = leaves_room(part, run) && is_open;
            }
            const Node& node = table_[run.first];
            if (!minds_hidden || shown || !(node.reserved || node.in_maintenance)) return is_open;
            note_window(nullptr);
            return false;
        });
        std::ranges::stable_sort(fit_.windows, {}, [](const Reservation* window) {
            return window != nullptr ? window->start : no_time;
        });
        return passes;
    }

    void note_window(const Reservation* window) {
        if (std::ranges::count(fit_.windows, window) == 0) fit_.windows.push_back(window);
    }

    /// Takes a reservation's cores off `run`; false if it leaves the job none.
    bool leaves_room(const ReservedPart& part, NodeRun& run) {
        const auto all = static_cast<std::uint32_t>(table_[run.first].tres[tres_index::cpu]);
        if (part.cpus >= all || fit_.demand.whole_nodes) return false;
        if (fit_.reservation != nullptr) return true;
        run.most_cpus = std::min(run.most_cpus, all - part.cpus);
        const Reservation& held = reservation(part.reservation);
        const auto is_in_it = [&](const JobRecord* job) { return job->reservation == held.name; };
        bool is_unused = part.cpus > 0 && held.start <= snapshot_.taken && snapshot_.whole_queue;
        for (Index at = run.first; is_unused && at < run.first + run.count; ++at) {
            is_unused = std::ranges::none_of(table_.jobs_on(at), is_in_it);
        }
        if (is_unused) {
            run.withheld_cpus += part.cpus;
        } else {
            fit_.unchecked = "which of the free cores are reserved";
        }
        return true;
    }

    const Snapshot& snapshot_;
    const NodeTable& table_;
    const NodeFitter::Request& request_;
    Fit fit_;
    Demand least_;
    NodePool pool_;
    std::vector<Index> required_;
    std::vector<Index> choice_;
    std::vector<Index> excluded_;
};

}  // namespace

Fit sift_nodes(const Snapshot& snapshot, const NodeTable& table,
               const NodeFitter::Request& request) {
    return Sieve{snapshot, table, request}.run();
}

}  // namespace fairway
