// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/suggestions/suggestions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "analysis/queue/related_jobs.hpp"
#include "analysis/why/suggestions/moves.hpp"
#include "analysis/why/suggestions/update.hpp"
#include "base/closest_name.hpp"
#include "base/wording.hpp"
#include "rules/job_names.hpp"
#include "rules/queue_order.hpp"

namespace fairway::why {
namespace {

/// Of partitions, of QOS and of accounts.
constexpr int most_moves_each = 2;

bool is_same_limit(const Breach& a, const Breach& b) {
    return a.kind == b.kind && a.tres == b.tres && a.owner.is_qos == b.owner.is_qos &&
           a.owner.position == b.owner.position;
}

bool is_same_obstacle(const Obstacle& a, const Obstacle& b) {
    if (a.kind != b.kind || a.setting != b.setting) return false;
    if (a.kind == ObstacleKind::dependency) return a.never == b.never;
    return !a.limit || !b.limit || is_same_limit(*a.limit, *b.limit);
}

/// Whether it lies in the job's partition, QOS or account, and not in the job's own state.
bool depends_on_placement(const Obstacle& obstacle) {
    return obstacle.kind >= ObstacleKind::partition && obstacle.kind <= ObstacleKind::resources &&
           obstacle.kind != ObstacleKind::licence && obstacle.kind != ObstacleKind::unknown;
}

class Adviser {
public:
    Adviser(const Snapshot& snapshot, const ObstacleFinder& finder, const Placement& placement,
            const Obstacle& obstacle)
        : snapshot_(snapshot),
          cluster_(snapshot.cluster),
          finder_(finder),
          job_(*obstacle.job),
          placement_(placement),
          obstacle_(obstacle),
          before_(finder.obstacles(job_, placement)) {}

    std::vector<Suggestion> advise() && {
        if (obstacle_.limit && rests_on_reason(*obstacle_.limit)) return {};
        for (const JobChange& change : obstacle_.changes) {
            // A time limit that one rule allows may be too long for another.
            if (!change.time_limit || !shorten(*change.time_limit)) offer(change);
        }
        if (obstacle_.limit) shrink(*obstacle_.limit);
        if (depends_on_placement(obstacle_)) {
            offer_moves(partitions());
            offer_moves(other_qos());
            offer_moves(accounts());
        }
        if (obstacle_.kind == ObstacleKind::held && job_.reason == "JobHeldAdmin") {
            result_.push_back(
                {fmt::format("An administrator must release job {}.", job_label(job_))});
        }
        return std::move(result_);
    }

private:
    using Concern = std::function<bool(const Breach&)>;

    /// Whether only Slurm's reason shows that the limit stops the job, so that no change can be
    /// tried.
    [[nodiscard]] bool rests_on_reason(const Breach& limit) const {
        JobRecord unexplained = job_;
        unexplained.reason.clear();
        return std::ranges::none_of(
            finder_.breaches(unexplained, placement_),
            [&](const Breach& other) { return is_same_limit(other, limit); });
    }

    /// Offers the largest value up to `most` with which no limit of that concern stops the job.
    bool offer_largest(double most, const std::function<JobChange(std::uint32_t)>& change_to,
                       const Concern& concerns) {
        std::uint32_t fits = 0;
        auto too_large = static_cast<std::uint32_t>(std::clamp(most + 1, 0.0, 0x1p31));
        while (fits + 1 < too_large) {
            const std::uint32_t middle = fits + (too_large - fits) / 2;
            // What cannot be set is too small, as fewer CPUs than nodes are.
            const auto update = update_of(snapshot_, job_, placement_, change_to(middle));
            const bool stopped =
                update &&
                std::ranges::any_of(finder_.breaches(update->job, update->job.placements.front()),
                                    concerns);
            (stopped ? too_large : fits) = middle;
        }
        return fits > 0 && offer(change_to(fits));
    }

    bool shorten(Seconds most) {
        return offer_largest(
            in_seconds(most) / 60,
            [](std::uint32_t minutes) {
                return JobChange{.time_limit = std::chrono::minutes{minutes}};
            },
            [](const Breach& breach) { return is_time(breach.kind->measure); });
    }

    void shrink(const Breach& limit) {
        const LimitMeasure measure = limit.kind->measure;
        if (measure == LimitMeasure::least_tres) return;
        if (is_time(measure)) {
            Seconds most = job_.job.time_limit - std::chrono::minutes{1};
            if (placement_.partition != no_index) {
                most = std::min(most, cluster_.partitions[placement_.partition].max_time);
            }
            shorten(most);
        }
        if (limit.tres == no_index) return;
        const std::size_t before = result_.size();
        resize(limit, [&](const Breach& other) {
            return other.tres == limit.tres && other.kind->measure != LimitMeasure::least_tres;
        });
        if (result_.size() > before || !obstacle_.never) return;
        // Another limit may be full for now, whatever the job's size.
        resize(limit, [&](const Breach& other) { return is_same_limit(other, limit); });
    }

    void resize(const Breach& limit, const Concern& concerns) {
        const std::size_t before = result_.size();
        const bool is_billing = limit.tres == tres_index::billing;
        if (limit.tres == tres_index::cpu || is_billing) {
            offer_largest(
                cpus_asked(job_) - 1.0, [](std::uint32_t cpus) { return JobChange{.cpus = cpus}; },
                concerns);
        } else if (limit.tres == tres_index::memory) {
            offer_largest(
                static_cast<double>(job_.job.memory_mb) / std::max(job_.job.nodes, 1U) - 1,
                [](std::uint32_t mb) { return JobChange{.memory_per_node_mb = mb}; }, concerns);
        }
        if (job_.shape && job_.shape->gres.size() == 1 &&
            (is_billing || cluster_.tres[limit.tres].starts_with("gres/"))) {
            offer_largest(
                static_cast<double>(job_.shape->gres.front().count) - 1,
                [](std::uint32_t count) { return JobChange{.gres_count = count}; }, concerns);
        }
        if (result_.size() > before) return;
        offer_largest(
            job_.job.nodes - 1.0, [](std::uint32_t nodes) { return JobChange{.nodes = nodes}; },
            concerns);
    }

    /// The user's association for an account and a partition; `no_index` if there is none.
    [[nodiscard]] Index association_in(std::string_view account, Index partition) const {
        Index general = no_index;
        for (const Index at : own_associations_) {
            const AssociationName& name = cluster_.names[at];
            if (name.account != account) continue;
            if (name.partition.empty()) general = at;
            if (name.partition == partition_name(cluster_, partition)) return at;
        }
        return general;
    }

    [[nodiscard]] std::vector<Index> find_own_associations() const {
        std::vector<Index> own;
        for (Index at = 0; at < cluster_.names.size(); ++at) {
            if (cluster_.tree[at].is_user && cluster_.names[at].user == job_.user)
                own.push_back(at);
        }
        return own;
    }

    /// Backfill plans whole nodes for each part in turn, so parts that want the same may never
    /// start.
    [[nodiscard]] bool meets_other_part(Index partition) const {
        const auto& shared = snapshot_.queue_rules.shared_nodes;
        return std::ranges::any_of(finder_.related().parts_of(job_), [&](const JobRecord* part) {
            const Index other = part->job.partition;
            return part != &job_ && (other == partition || shared.empty() ||
                                     std::ranges::count(shared[partition], other) > 0);
        });
    }

    [[nodiscard]] std::vector<JobChange> partitions() const {
        std::vector<JobChange> moves;
        for (Index at = 0; at < cluster_.partitions.size(); ++at) {
            const bool has_it = std::ranges::count(job_.placements, at, &Placement::partition) > 0;
            if (has_it || meets_other_part(at) ||
                !takes_owner(cluster_, cluster_.partitions[at], job_))
                continue;
            const Index association = association_in(job_.account, at);
            const bool stays_valid =
                association == job_.job.association && job_.reason != "InvalidQOS";
            if (stays_valid || may_use_qos(cluster_, association, placement_.qos)) {
                moves.push_back({.partition = at, .association = association});
            }
        }
        return moves;
    }

    [[nodiscard]] std::vector<JobChange> other_qos() const {
        std::vector<JobChange> moves;
        for (Index at = 0; at < cluster_.qos.size(); ++at) {
            if (at == placement_.qos || !may_use_qos(cluster_, job_.job.association, at)) continue;
            if (cluster_.qos[at].requires_reservation && job_.reservation.empty()) continue;
            moves.push_back({.qos = at});
        }
        return moves;
    }

    [[nodiscard]] std::vector<JobChange> accounts() const {
        std::vector<JobChange> moves;
        std::set<std::string_view> met{job_.account};
        for (const Index own : own_associations_) {
            const std::string& account = cluster_.names[own].account;
            const Index at = association_in(account, placement_.partition);
            if (met.insert(account).second && may_use_qos(cluster_, at, placement_.qos)) {
                moves.push_back({.association = at});
            }
        }
        return moves;
    }

    void offer_moves(const std::vector<JobChange>& moves) {
        int offered = 0;
        for (const JobChange& move : moves) {
            if (offered < most_moves_each && offer(move, /*is_move=*/true)) ++offered;
        }
    }

    /// A move that trades one obstacle for another is no help, even if the new one will pass.
    [[nodiscard]] bool is_worse(const Obstacle& after, bool is_move) const {
        if (is_same_obstacle(after, obstacle_)) return true;
        if (is_move && depends_on_placement(after) && after.kind != ObstacleKind::resources)
            return true;
        return after.never && std::ranges::none_of(before_, [&](const Obstacle& old) {
                   return old.never && is_same_obstacle(old, after);
               });
    }

    bool offer(const JobChange& change, bool is_move = false) {
        std::optional<Update> update = update_of(snapshot_, job_, placement_, change);
        if (!update) return false;
        const JobRecord& job = update->job;
        const Placement& placement = job.placements.front();
        const std::vector<Obstacle> after = finder_.obstacles(job, placement);
        if (std::ranges::any_of(after, [&](auto& each) { return is_worse(each, is_move); }))
            return false;
        if (is_move && !finder_.breaches(job, placement, LimitStage::submitted).empty())
            return false;
        const std::string outcome =
            !after.empty() && after.front().kind != ObstacleKind::unknown
                ? fmt::format("gets past this, and {} {}",
                              after.front().never ? "is then stopped by" : "then waits for",
                              heading_of(cluster_, after.front()))
            : after.empty() && snapshot_.nodes && job_.het_id == 0 ? "can start when its turn comes"
                                                                   : "gets past this";
        result_.push_back(
            {fmt::format("{}, job {} {}.{}", update->condition, job_label(job_), outcome,
                         is_move ? drawbacks_of(snapshot_, job_, placement_, placement) : ""),
             std::move(update->command)});
        return true;
    }

    const Snapshot& snapshot_;
    const Cluster& cluster_;
    const ObstacleFinder& finder_;
    const JobRecord& job_;
    const Placement& placement_;
    const Obstacle& obstacle_;
    const std::vector<Obstacle> before_;
    const std::vector<Index> own_associations_ = find_own_associations();
    std::vector<Suggestion> result_;
};

}  // namespace

std::vector<Suggestion> suggest(const Snapshot& snapshot, const ObstacleFinder& finder,
                                const Placement& placement, const Obstacle& obstacle) {
    return Adviser{snapshot, finder, placement, obstacle}.advise();
}

}  // namespace fairway::why
