// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/nodes/fitter.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/text.hpp"
#include "rules/nodes/sieve.hpp"

namespace fairway {
namespace {

bool memory_limits_differ(const Cluster& cluster, const JobRecord& job) {
    const auto limit_of = [&](const Placement& place) -> std::optional<MemoryRequest> {
        if (place.partition == no_index || !cluster.partitions[place.partition].rules) return {};
        const auto& limit = cluster.partitions[place.partition].rules->max_memory;
        return limit && limit->per == MemoryPer::cpu ? limit : std::nullopt;
    };
    return std::ranges::adjacent_find(job.placements, std::not_equal_to{}, limit_of) !=
           job.placements.end();
}

FitVerdict admission_to(const Snapshot& snapshot, const JobRecord& job, const Reservation& own,
                        Time start) {
    if (!may_use(snapshot, job, own).value_or(true)) return FitVerdict::reservation_denied;
    if (own.flexible) return FitVerdict::fits;
    if (start > own.end && own.repeats == Recurrence::none) return FitVerdict::reservation_ended;
    // Slurm treats one that has no nodes as one that has not begun.
    const bool is_empty = own.nodes.empty() && !own.any_nodes;
    return own.start > snapshot.taken || is_empty ? FitVerdict::reservation_not_begun
                                                  : FitVerdict::fits;
}

/// Whether `other` keeps a job off its nodes. `own` is null if the job asked for no reservation.
bool keeps_out(const Snapshot& snapshot, const JobRecord& job, const Reservation* own,
               const Reservation& other) {
    if (own != nullptr) return fairway::keeps_out(*own, other);
    return !other.magnetic || other.start > snapshot.taken || job.het_id != 0 ||
           !may_use(snapshot, job, other).value_or(true);
}

}  // namespace

bool takes_jobs(const Node& node) {
    return node.state == NodeState::up && (node.responding || node.powered_down) &&
           node.activity != NodeActivity::rebooting && node.activity != NodeActivity::powering_down;
}

bool may_share_nodes(const Fit& left, const Fit& right) {
    const auto pool_of = [](const Fit& fit) -> const NodePool& {
        return fit.verdict == FitVerdict::fits ? fit.open : fit.candidates;
    };
    const auto is_unsure = [](const Fit& fit) {
        return fit.verdict == FitVerdict::unknown || !fit.sees_all_nodes;
    };
    return is_unsure(left) || is_unsure(right) || overlap(pool_of(left), pool_of(right));
}

NodeFitter::NodeFitter(const Snapshot& snapshot)
    : snapshot_(snapshot),
      table_(snapshot),
      backfills_(!snapshot.setting("SchedulerType").ends_with("builtin")),
      has_owners_(snapshot.nodes && std::ranges::any_of(*snapshot.nodes, [](const Node& node) {
                      return node.owner.has_value();
                  })) {}

const Fit& NodeFitter::fit(const JobRecord& job, const Placement& placement,
                           Seconds time_limit) const {
    Request request{.partition = placement.partition,
                    .shape = job.shape ? *job.shape : shape_from_totals(snapshot_.cluster, job),
                    .has_shape = job.shape.has_value(),
                    .features = job.features,
                    .required = job.required_nodes,
                    .excluded = job.excluded_nodes};
    const auto* const rules = placement.partition != no_index
                                  ? &snapshot_.cluster.partitions[placement.partition].rules
                                  : nullptr;
    if (has_owners_ || request.shape.sharing == Sharing::same_user ||
        (rules != nullptr && *rules && (*rules)->exclusive_user)) {
        request.user_id = job.job.user_id;
    }
    // Slurm does not try a held job on nodes, so its estimate still stands.
    if (job.hold != Hold::none && request.shape.max_nodes_may_be_estimate)
        request.shape.max_nodes = 0;
    request.shape_varies = memory_limits_differ(snapshot_.cluster, job);
    const RunSpan run = span(job, time_limit);
    if (job.reservation.empty()) return fit_in(std::move(request), job, run);

    // It may name several, and runs in whichever takes it first.
    const Fit* best = nullptr;
    for (const std::string_view name : split(job.reservation, ',')) {
        request.reservation = no_index;
        request.admission = FitVerdict::unknown;
        for (Index at = 0; snapshot_.reservations && at < snapshot_.reservations->size(); ++at) {
            const Reservation& own = (*snapshot_.reservations)[at];
            if (own.name != name) continue;
            request.reservation = at;
            request.admission = admission_to(snapshot_, job, own, run.start);
        }
        const Fit& found = fit_in(request, job, run);
        if (best == nullptr ||
            std::pair{!found.never, found.verdict} > std::pair{!best->never, best->verdict}) {
            best = &found;
        }
    }
    return *best;
}

const Fit& NodeFitter::fit_in(Request request, const JobRecord& job, RunSpan span) const {
    if (const auto& all = snapshot_.reservations; all && request.admission == FitVerdict::fits) {
        const Reservation* const own =
            request.reservation != no_index ? &(*all)[request.reservation] : nullptr;
        for (Index at = 0; at < all->size(); ++at) {
            const Reservation& other = (*all)[at];
            if (other.nodes.empty() || !span.meets(other) ||
                !keeps_out(snapshot_, job, own, other)) {
                continue;
            }
            request.windows.push_back(at);
            if (span.length > longest_gap(other) && !other.magnetic) request.lasting.push_back(at);
        }
    }
    auto found = known_.lower_bound(request);
    if (found == known_.end() || found->first != request) {
        Fit fit = sift_nodes(snapshot_, table_, request);
        found = known_.emplace_hint(found, std::move(request), std::move(fit));
    }
    return found->second;
}

}  // namespace fairway
