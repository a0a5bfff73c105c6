// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/obstacles/finder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <tuple>
#include <unordered_map>

#include "analysis/why/nodes/node_obstacles.hpp"
#include "analysis/why/obstacles/causes.hpp"
#include "analysis/why/obstacles/dependency.hpp"
#include "analysis/why/obstacles/given_tres.hpp"
#include "analysis/why/obstacles/limit.hpp"
#include "analysis/why/obstacles/partition.hpp"
#include "analysis/why/obstacles/waiting.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"

namespace fairway::why {
namespace {

/// How far a job is from starting.
int severity_of(const Cause& cause) {
    return cause.never ? 3 : cause.stuck ? 2 : cause.kind == ObstacleKind::resources ? 1 : 0;
}

/// An operator who sets a job's time limit lifts MaxTime and MaxWall for it, which the controller
/// does not report. But Slurm tests both before it looks for nodes or plans a start.
bool seems_exempt(const Snapshot& snapshot, const JobRecord& job, const Obstacle& obstacle) {
    const bool is_on_time = obstacle.limit
                                ? obstacle.limit->kind->measure == LimitMeasure::wall_minutes &&
                                      obstacle.limit->permanent
                                : obstacle.setting == "MaxTime";
    const bool is_planned = job.reason == "Priority" && job.expected_start > snapshot.taken &&
                            snapshot.setting("SchedulerType") == "sched/backfill";
    // Otherwise no scheduler looks at it, and its reason may be older than the limit.
    const bool is_eligible = job.job.eligible <= snapshot.taken && !is_dependent(job);
    return is_on_time && is_eligible && job.placements.size() == 1 && job.het_id == 0 &&
           (job.reason == "Resources" || job.reason == "ReqNodeNotAvail" || is_planned);
}

constexpr std::string_view exemption =
    "Slurm has tried to place it all the same, so either that limit is new, or an administrator "
    "exempted the job by setting its time limit.";

}  // namespace

class ObstacleFinder::Checks {
public:
    explicit Checks(const Snapshot& snapshot)
        : snapshot_(snapshot),
          related_(snapshot),
          limits_(snapshot),
          nodes_(snapshot),
          groups_(snapshot),
          dependencies_(snapshot, related_,
                        [this](const JobRecord& job) { return never_starts(job); }) {}

    [[nodiscard]] const RelatedJobs& related() const { return related_; }
    [[nodiscard]] const NodeFitter& fitter() const { return nodes_.fitter(); }

    const Fit& fit_of(const JobRecord& job, const Placement& place) {
        return nodes_.fitter().fit(job, place, limits_.time_limit(job, place));
    }

    std::vector<Obstacle> obstacles(const JobRecord& job, const Placement& place) {
        std::vector<Obstacle> found = without_dependency(job, place);
        if (is_dependent(job)) add_dependency(job, found);
        if (const std::string doubt = groups_.doubt(job, place); !doubt.empty()) {
            add_group_doubt(job, place, doubt, found);
        } else if ((found.empty() || found.front().kind >= ObstacleKind::unknown) &&
                   believes_reason(job)) {
            found.insert(found.begin(), {.kind = ObstacleKind::unknown,
                                         .text = reason_clause(job),
                                         .details = doubts_about(job),
                                         .job = &job,
                                         .partition = place.partition});
        }
        if (!found.empty()) doubt_exclusive(job, place, found.front());
        if (!found.empty()) add_surprises(job, place, found.front());
        return found;
    }

    std::vector<Breach> breaches(const JobRecord& job, const Placement& place, LimitStage stage) {
        if (!limits_.concern(job, place)) return {};
        std::vector<Breach> found = breaches_with(Estimate::least, job, place, stage);
        const auto is_minimum = [](const Breach& breach) {
            return breach.kind->measure == LimitMeasure::least_tres;
        };
        // A minimum stops it only if it is under that on the largest nodes too.
        if (std::ranges::any_of(found, is_minimum) &&
            std::ranges::none_of(breaches_with(Estimate::most, job, place, stage), is_minimum)) {
            std::erase_if(found, is_minimum);
        }
        // Slurm picks nodes first, and does not try smaller ones when those break a limit.
        if (found.empty() && job.placements.size() == 1 &&
            kind_of_reason(job.reason) == WaitKind::limit) {
            found = breaches_with(Estimate::most, job, place, stage);
            for (Breach& breach : found) breach.permanent = breach.exhausted = false;
        }
        return found;
    }

    /// Whether `cause` would give one that was checked and is more than busy nodes.
    bool is_known_stuck(const JobRecord& job, const Placement& place) {
        // Each job ahead of the one that is explained is asked about twice.
        const auto [known, is_new] = stuck_.try_emplace(&place);
        if (is_new) {
            known->second = is_dependent(job) || !own_obstacles(job, place).empty() ||
                            nodes_.is_stuck(job, place, limits_.time_limit(job, place));
        }
        return known->second;
    }

    bool is_stuck(const JobRecord& job, const Placement& place) {
        return is_known_stuck(job, place) || believes_reason(job) || seems_shut_out(job, place);
    }

    Cause cause(const JobRecord& job, const Placement& place) {
        Cause first = cause_without_dependency(job, place);
        if (is_dependent(job)) {
            Cause dependency =
                as_cause({.kind = ObstacleKind::dependency, .never = dependencies_.never_met(job)});
            if (naming_order(dependency) < naming_order(first)) return dependency;
        }
        if (!first.stuck && believes_reason(job)) {
            first = as_cause({.kind = ObstacleKind::unknown});
            first.stuck = true;
        }
        return first;
    }

    const Placement& best_placement(const JobRecord& job, const Placement& preferred) {
        const Placement* best = &preferred;
        if (job.placements.size() < 2) return preferred;
        // What holds the job everywhere, such as a dependency, cannot choose between them.
        const auto severity = [&](const Placement& place) {
            const Cause cause = cause_without_dependency(job, place);
            return std::pair{severity_of(cause),
                             cause.stuck && cause.kind == ObstacleKind::unknown};
        };
        for (const Placement& place : job.placements) {
            if (severity(place) < severity(*best)) best = &place;
        }
        return *best;
    }

    Cause best_cause(const JobRecord& job) {
        return cause(job, best_placement(job, job.placements.front()));
    }

private:
    std::vector<Breach> breaches_with(Estimate estimate, const JobRecord& job,
                                      const Placement& place, LimitStage stage) {
        std::vector<PlacedJob> parts;
        const auto add = [&](const JobRecord& part, const Placement& where) {
            parts.push_back({&part, &where,
                             given_tres(snapshot_.cluster, nodes_.fitter(), part, where,
                                        fit_of(part, where), estimate)});
        };
        add(job, place);
        for (const JobRecord* part : related_.parts_of(job)) {
            // One with a choice of partitions may go where the limit does not reach.
            if (part->job.id != job.job.id && part->placements.size() == 1 &&
                stage == LimitStage::running) {
                add(*part, part->placements.front());
            }
        }
        return limits_.breaches(parts, stage);
    }

    /// It has room in a partition that may not admit its owner, and has not started.
    bool seems_shut_out(const JobRecord& job, const Placement& place) {
        return !groups_.doubt(job, place).empty() && node_obstacles(job, place).empty();
    }

    void add_group_doubt(const JobRecord& job, const Placement& place, const std::string& doubt,
                         std::vector<Obstacle>& found) const {
        if (found.empty() ||
            (found.front().kind >= ObstacleKind::unknown && believes_reason(job))) {
            found.insert(found.begin(), {.kind = ObstacleKind::unknown,
                                         .text = doubt + "; " + reason_clause(job),
                                         .job = &job,
                                         .partition = place.partition});
        } else if (!found.front().never) {
            found.front().details.push_back(fmt::format("Not checked: {}.", doubt));
        }
    }

    /// Slurm reports a job as exclusive if one of its partitions is. It stays so in the others
    /// only once Slurm has looked for nodes in that one, which nothing shows.
    void doubt_exclusive(const JobRecord& job, const Placement& place, Obstacle& first) {
        const std::vector<Partition>& partitions = snapshot_.cluster.partitions;
        if (first.kind != ObstacleKind::resources || !job.shape ||
            job.shape->sharing != Sharing::exclusive) {
            return;
        }
        const Partition* exclusive = nullptr;
        for (const Placement& other : job.placements) {
            if (other.partition == no_index || !partitions[other.partition].exclusive) continue;
            if (!is_known_stuck(job, other)) return;
            exclusive = &partitions[other.partition];
        }
        if (exclusive == nullptr) return;
        JobRecord sharing = job;
        sharing.shape->sharing = Sharing::usual;
        if (!node_obstacles(sharing, place).empty()) return;
        first.kind = ObstacleKind::unknown;
        first.text = fmt::format(
            "Slurm lists it as exclusive, perhaps only because partition {} is; if it really is, "
            "{}",
            exclusive->name, first.text);
    }

    /// What the job's owner is unlikely to expect.
    void add_surprises(const JobRecord& job, const Placement& place, Obstacle& first) {
        if (first.limit && first.limit->tres == tres_index::cpu && job.shape) {
            const Fit& fit = fit_of(job, place);
            const std::uint64_t given = given_tres(snapshot_.cluster, fitter(), job, place, fit,
                                                   Estimate::least)[tres_index::cpu];
            if (given > job.shape->cpus && fit.demand.whole_nodes) {
                first.details.push_back(
                    fmt::format("It asks for {}, but gets whole nodes, and all their CPUs count.",
                                counted(job.shape->cpus, "CPU")));
            }
        }
        const Seconds length = job.least_time > Seconds{0} ? job.least_time : job.job.time_limit;
        if (job.deadline == no_time || length >= unlimited_time) return;
        first.details.push_back(fmt::format(
            "Slurm cancels it unless it starts within {}, as it would then miss its --deadline.",
            in_words(std::max(job.deadline - length - snapshot_.taken, Seconds{0}))));
    }

    /// All but its dependency, and what lies in nodes, reservations and licences. A limit that
    /// seems not to apply gives way to one of those, and is added to `waived`.
    std::vector<Obstacle> own_obstacles(const JobRecord& job, const Placement& place,
                                        std::vector<std::string>* waived = nullptr) {
        std::vector<Obstacle> found;
        add_waiting_obstacles(job, snapshot_.taken, related_, found);
        add_qos_obstacle(snapshot_.cluster, job, found);
        const std::size_t everywhere = found.size();
        add_partition_obstacles(snapshot_, job, place, limits_.time_limit(job, place), found);
        for (const Breach& breach : breaches(job, place, LimitStage::running)) {
            found.push_back(limits_.as_obstacle(job, breach));
        }
        for (std::size_t at = everywhere; at < found.size(); ++at)
            found[at].partition = place.partition;
        const auto is_exempt = [&](const Obstacle& each) {
            return seems_exempt(snapshot_, job, each);
        };
        if (std::ranges::none_of(found, is_exempt)) return found;
        for (Obstacle& obstacle : found) {
            if (!is_exempt(obstacle)) continue;
            obstacle.never = false;
            obstacle.details = {std::string{exemption}};
        }
        if (node_obstacles(job, place).empty()) return found;
        if (waived != nullptr) {
            waived->push_back(fmt::format("Besides, {}. {}",
                                          std::ranges::find_if(found, is_exempt)->text, exemption));
        }
        std::erase_if(found, is_exempt);
        return found;
    }

    std::vector<Obstacle> node_obstacles(const JobRecord& job, const Placement& place) {
        std::vector<Obstacle> found = nodes_(job, place, limits_.time_limit(job, place));
        for (Obstacle& obstacle : found) {
            obstacle.partition = place.partition;
            if (obstacle.kind == ObstacleKind::unknown && job.placements.size() == 1 &&
                !job.reason.empty()) {
                obstacle.text += ", and " + reason_clause(job);
            }
        }
        return found;
    }

    std::vector<Obstacle> without_dependency(const JobRecord& job, const Placement& place) {
        std::vector<std::string> waived;
        std::vector<Obstacle> found = own_obstacles(job, place, &waived);
        std::ranges::move(node_obstacles(job, place), std::back_inserter(found));
        for (Obstacle& obstacle : found) obstacle.job = &job;
        std::ranges::stable_sort(found, {}, naming_order);
        for (std::string& sentence : waived) found.front().details.push_back(std::move(sentence));
        return found;
    }

    [[nodiscard]] Cause as_cause(const Obstacle& obstacle) const {
        return short_cause(snapshot_.cluster, obstacle);
    }

    [[nodiscard]] Cause first_of(const std::vector<Obstacle>& found) const {
        return found.empty() ? Cause{}
                             : as_cause(*std::ranges::min_element(found, {}, naming_order));
    }

    Cause cause_without_dependency(const JobRecord& job, const Placement& place) {
        const Cause own = first_of(own_obstacles(job, place));
        if (own.kind == ObstacleKind::none && seems_shut_out(job, place)) {
            return {ObstacleKind::unknown, false, true, "unknown"};
        }
        // A reservation may keep licences from one user's long job and not from another's.
        const bool lacks_licences =
            !job.licences.empty() && nodes_.is_stuck(job, place, limits_.time_limit(job, place));
        const auto [known, is_new] = node_causes_.try_emplace(
            {&fit_of(job, place), job.licences, job.reservation, lacks_licences});
        if (is_new) known->second = first_of(node_obstacles(job, place));
        return naming_order(own) <= naming_order(known->second) ? own : known->second;
    }

    /// The part of a job that is furthest from starting, apart from its dependency, and where.
    std::pair<const JobRecord*, const Placement*> blocking_part(const JobRecord& job) {
        const auto placed = [&](const JobRecord* part) {
            return std::pair{part, &best_placement(*part, part->placements.front())};
        };
        const auto severity = [&](const auto& part) {
            return severity_of(cause_without_dependency(*part.first, *part.second));
        };
        auto worst = placed(&job);
        for (const JobRecord* part : related_.parts_of(job)) {
            if (severity(placed(part)) > severity(worst)) worst = placed(part);
        }
        return worst;
    }

    bool never_starts(const JobRecord& job) {
        if (job.placements.empty()) return false;
        const auto [known, is_new] = never_.try_emplace(&job);
        if (is_new) {
            const auto [part, place] = blocking_part(job);
            known->second = cause_without_dependency(*part, *place).never;
        }
        return known->second;
    }

    /// Puts the dependency in its place, and after it what stops the job that it leads to.
    void add_dependency(const JobRecord& job, std::vector<Obstacle>& found) {
        auto [obstacle, end] = dependencies_.follow(job);
        obstacle.job = &job;
        const auto where =
            std::ranges::upper_bound(found, naming_order(obstacle), {}, naming_order);
        const auto dependency = found.insert(where, std::move(obstacle));
        if (end == nullptr || end->placements.empty()) return;
        const auto [part, place] = blocking_part(*end);
        std::vector<Obstacle> causes = without_dependency(*part, *place);
        dependency->text += fmt::format(", and job {} {}", job_label(*part),
                                        causes.empty() ? "is pending (" + reason_clause(*part) + ")"
                                                       : predicate_of(causes.front()));
        if (causes.empty()) return;
        // Its sentences say "it" of the other job.
        if (!causes.front().limit) causes.front().details.clear();
        found.insert(dependency + 1, std::move(causes.front()));
    }

    [[nodiscard]] bool sees_all_limits() const {
        return snapshot_.whole_tree && snapshot_.whole_queue && snapshot_.has_all_limits;
    }

    /// Whether Slurm's reason must stand although no check bears it out. It is only what a
    /// scheduler last recorded, for one of the job's partitions.
    [[nodiscard]] bool believes_reason(const JobRecord& job) const {
        const std::string& reason = job.reason;
        const WaitKind kind = kind_of_reason(reason);
        if (kind == WaitKind::turn) return false;
        const bool is_on_nodes = reason == "ReqNodeNotAvail" || reason == "NodeDown" ||
                                 reason == "Reservation" || reason == "PartitionDown" ||
                                 reason == "PartitionInactive";
        const bool is_placed = is_on_nodes || kind == WaitKind::limit ||
                               (kind == WaitKind::request && !reason.starts_with("Invalid"));
        // The reason of a heterogeneous job's part is not renewed after its submission.
        if (is_placed && (job.placements.size() > 1 || job.het_id != 0)) return false;
        if (is_on_nodes) {
            return !(snapshot_.nodes && snapshot_.reservations && snapshot_.whole_reservations);
        }
        if (reason == "Licenses") return !snapshot_.licences;
        if (kind == WaitKind::array_throttle) return job.array_throttle == 0;
        // A limit's reason stays until the scheduler gets as far as that job again.
        return kind != WaitKind::limit || reason == "QOSUsageThreshold" || !sees_all_limits();
    }

    [[nodiscard]] std::vector<std::string> doubts_about(const JobRecord& job) const {
        if (kind_of_reason(job.reason) != WaitKind::limit) return {};
        if (!snapshot_.whole_tree && job.reason.starts_with("Assoc")) {
            return {"The limit may be that of an account that you cannot see."};
        }
        return {"No limit that can be seen stops it now."};
    }

    const Snapshot& snapshot_;
    RelatedJobs related_;
    LimitFinder limits_;
    NodeObstacles nodes_;
    GroupAccess groups_;
    Dependencies dependencies_;
    std::map<std::tuple<const Fit*, std::string_view, std::string_view, bool>, Cause> node_causes_;
    std::unordered_map<const JobRecord*, bool> never_;
    std::unordered_map<const Placement*, bool> stuck_;
};

ObstacleFinder::ObstacleFinder(const Snapshot& snapshot) : snapshot_(snapshot) {}

ObstacleFinder::~ObstacleFinder() = default;

ObstacleFinder::Checks& ObstacleFinder::checks() const {
    if (!checks_) checks_ = std::make_unique<Checks>(snapshot_);
    return *checks_;
}

std::vector<Obstacle> ObstacleFinder::obstacles(const JobRecord& job,
                                                const Placement& placement) const {
    return checks().obstacles(job, placement);
}

std::vector<Breach> ObstacleFinder::breaches(const JobRecord& job, const Placement& placement,
                                             LimitStage stage) const {
    return checks().breaches(job, placement, stage);
}

bool ObstacleFinder::is_stuck(const JobRecord& job, const Placement& placement) const {
    return job.het_id != 0 ? cause(job, placement).stuck : checks().is_stuck(job, placement);
}

bool ObstacleFinder::is_known_stuck(const JobRecord& job, const Placement& placement) const {
    if (job.het_id == 0) return checks().is_known_stuck(job, placement);
    return cause(job, placement).kind < ObstacleKind::unknown;
}

Cause ObstacleFinder::cause(const JobRecord& job, const Placement& placement) const {
    Cause worst = checks().cause(job, placement);
    for (const JobRecord* part : checks().related().parts_of(job)) {
        Cause other = checks().best_cause(*part);
        if (severity_of(other) > severity_of(worst)) worst = std::move(other);
    }
    return worst;
}

const Placement& ObstacleFinder::best_placement(const JobRecord& job,
                                                const Placement& preferred) const {
    return checks().best_placement(job, preferred);
}

const Fit& ObstacleFinder::fit(const JobRecord& job, const Placement& placement) const {
    return checks().fit_of(job, placement);
}

const NodeFitter& ObstacleFinder::fitter() const {
    return checks().fitter();
}

const RelatedJobs& ObstacleFinder::related() const {
    return checks().related();
}

std::vector<const JobRecord*> ObstacleFinder::parts_of(const JobRecord& job) const {
    const RelatedJobs::Jobs all = checks().related().parts_of(job);
    if (all.empty()) return {&job};
    std::vector<const JobRecord*> parts{all.begin(), all.end()};
    std::ranges::stable_sort(parts, std::greater{}, [&](const JobRecord* part) {
        return std::pair{severity_of(checks().best_cause(*part)), part == &job};
    });
    return parts;
}

}  // namespace fairway::why
