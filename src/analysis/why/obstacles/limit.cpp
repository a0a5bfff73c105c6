// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/obstacles/limit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <variant>

#include "analysis/budget/words.hpp"
#include "analysis/when/words.hpp"
#include "base/wording.hpp"
#include "rules/eligibility.hpp"
#include "rules/in_force.hpp"
#include "rules/job_names.hpp"

namespace fairway::why {
namespace {

bool holds_limits(const Snapshot& snapshot) {
    const Cluster& cluster = snapshot.cluster;
    return enforcement_in_force(snapshot) != Enforcement::none &&
           (!cluster.limits.empty() ||
            std::ranges::any_of(cluster.qos, limits_anything, &Qos::limits));
}

/// For a job without a time limit, which is also what a requeue leaves of one that Slurm chose, the
/// controller reports the MaxTime of the partition that it tried last.
bool may_lack_time_limit(const Cluster& cluster, const JobRecord& job) {
    return std::ranges::any_of(job.placements, [&](const Placement& place) {
        if (place.partition == no_index || job.reason.empty()) return false;
        const Partition& partition = cluster.partitions[place.partition];
        return partition.max_time == job.job.time_limit &&
               (partition.default_time == Seconds{0} || job.restarts > 0) &&
               (job.placements.size() > 1 || job.reason.find("MaxWall") == std::string::npos);
    });
}

/// A new job in one partition is given its MaxWall at once, so a longer limit is likely its own.
bool lacks_time_limit(const Cluster& cluster, const JobRecord& job) {
    return (job.restarts > 0 || job.placements.size() > 1 ||
            job.job.time_limit == unlimited_time) &&
           may_lack_time_limit(cluster, job);
}

/// The most nodes that Slurm could spread a job over.
double widest_of(const JobShape& shape) {
    if (shape.max_nodes > 0 && !shape.max_nodes_may_be_estimate) return shape.max_nodes;
    return std::max(shape.min_nodes, shape.tasks / std::max(shape.tasks_per_node, 1U));
}

/// slurmctld copies an account's Max limits into its users' associations, so one was set by the
/// highest account that has the same value, with no other value in between.
LimitOwner origin_of(const Cluster& cluster, const Breach& breach) {
    if (breach.owner.is_qos || breach.kind->scope == LimitScope::group) return breach.owner;
    const auto value_at = [&](Index association) -> std::optional<std::uint64_t> {
        const auto found = cluster.limits.find(association);
        if (found == cluster.limits.end()) return std::nullopt;
        const auto read = [&](auto member) -> std::optional<std::uint64_t> {
            const auto& value = found->second.*member;
            if constexpr (std::is_same_v<decltype(member), TresLimits Limits::*>) {
                const auto entry = value.find(cluster.tres[breach.tres]);
                if (entry != value.end()) return entry->second;
            } else if constexpr (std::is_same_v<decltype(member),
                                                std::optional<Seconds> Limits::*>) {
                if (value) return static_cast<std::uint64_t>(value->count());
            } else if (value) {
                return *value;
            }
            return std::nullopt;
        };
        return std::visit(read, breach.kind->member);
    };
    Index top = breach.owner.position;
    for (Index at = cluster.tree[top].parent; at != no_index; at = cluster.tree[at].parent) {
        const std::optional<std::uint64_t> value = value_at(at);
        if (value && value != value_at(top)) break;
        if (value) top = at;
    }
    return {false, top};
}

std::string refill_sentence(const Snapshot& snapshot, const Breach& breach) {
    const budget::Refill refill = budget::refill_of(snapshot, breach.owner);
    std::string text = "That budget " + budget::refill_predicate(refill);
    if (refill.is_reset()) {
        const Time next = budget::resets_after(refill.reset_period, budget::moment_of(snapshot))[0];
        text += ", next at " + when::clock_time(next);
    } else if (refill.does == false && !breach.exhausted) {
        text += ", so the job starts only if running jobs end early enough";
    }
    return text + ".";
}

/// Follows an amount that counts against the limit.
std::string unit_of(const Cluster& cluster, const Breach& breach) {
    if (breach.tres == no_index) return is_time(breach.kind->measure) ? " minutes" : "";
    if (!is_time(breach.kind->measure)) return breach.tres == tres_index::memory ? "M" : "";
    return " " + budget::minute_of(cluster, breach.tres) + "s";
}

}  // namespace

LimitFinder::LimitFinder(const Snapshot& snapshot)
    : snapshot_(snapshot),
      has_limits_(holds_limits(snapshot)),
      book_(snapshot, has_limits_ ? enforcement_in_force(snapshot) : Enforcement::none) {}

LimitRequest LimitFinder::request_of(const JobRecord& job, const Job& placed) {
    const auto kept = [&](const std::string& name) -> std::string_view {
        return has_limits_ ? *names_.insert(name).first : name;
    };
    Job asked = placed;
    const bool is_default = lacks_time_limit(snapshot_.cluster, job);
    if (is_default) asked.time_limit = Seconds{0};
    LimitRequest request = book_.request_of(asked, kept(job.user), kept(job.account));
    if (is_default && placed.partition != no_index) {
        request.time_limit =
            std::min(request.time_limit, snapshot_.cluster.partitions[placed.partition].max_time);
    }
    request.least_time = job.least_time;
    // Only slurmctld knows whether there is room on the nodes that are in use.
    request.shares_nodes = job.reason.find("Node") == std::string::npos ||
                           kind_of_reason(job.reason) != WaitKind::limit;
    return request;
}

Seconds LimitFinder::time_limit(const JobRecord& job, const Placement& placement) {
    const Seconds given = job.job.time_limit;
    if (given > Seconds{0} && !lacks_time_limit(snapshot_.cluster, job)) return given;
    return request_of(job, job.view(placement)).time_limit;
}

/// The controller does not report how many jobs count against these limits.
void LimitFinder::count_jobs_in(LimitStage stage) {
    if (!counted_.insert(stage).second) return;
    for (const JobRecord& job : snapshot_.jobs) {
        const bool accrues = job.pending() && job.job.accrue != no_time;
        if (stage == LimitStage::accruing && !accrues) continue;
        book_.enter(request_of(job, job.view()), stage, no_time, static_cast<int>(task_count(job)));
    }
}

std::vector<Breach> LimitFinder::breaches(std::span<const PlacedJob> parts, LimitStage stage) {
    const auto request_for = [&](const PlacedJob& part) {
        Job placed = part.job->view(*part.placement);
        placed.tres = part.tres;
        return request_of(*part.job, placed);
    };
    const LimitRequest request = request_for(parts.front());
    if (request.limits == nullptr || request.limits->at(stage).empty()) return {};
    count_jobs_in(stage);
    std::vector<LimitRequest> others;
    for (const PlacedJob& part : parts.subspan(1)) others.push_back(request_for(part));
    std::vector<Breach> found = book_.breaches(request, stage, snapshot_.taken, others);
    // slurmctld tests Max limits on its own record of the job's association, and does not always
    // copy a change there from the accounts above. Only a live source has a caller.
    std::erase_if(found, [&](const Breach& breach) {
        return snapshot_.has_all_limits && !snapshot_.caller.empty() && !breach.owner.is_qos &&
               breach.kind->scope != LimitScope::group &&
               breach.owner.position != parts.front().job->job.association;
    });
    for (Breach& breach : found) {
        breach.owner = origin_of(snapshot_.cluster, breach);
        // Without `safe` Slurm does not look at this, but it is part of a budget's figures.
        if (is_budget(*breach.kind) && breach.tres != no_index && breach.spent >= breach.limit) {
            breach.held =
                amount_of({.tres = breach.tres}, usage_of(snapshot_, breach.owner).tres_run_mins);
        }
    }
    return found;
}

/// How the job might start in spite of the limit, as a sentence; empty if it cannot.
std::string_view LimitFinder::way_round(const JobRecord& job, const Breach& breach) const {
    if (breach.kind->measure == LimitMeasure::wall_minutes && breach.permanent &&
        may_lack_time_limit(snapshot_.cluster, job)) {
        return "If it was submitted without a time limit, Slurm will give it one that fits.";
    }
    if (breach.kind->scope == LimitScope::job && !breach.permanent) {
        return "That is on the largest of the nodes that fit it. It can start on a smaller one.";
    }
    if (breach.kind->measure != LimitMeasure::tres_per_node || !job.shape) return {};
    const JobShape& shape = *job.shape;
    const bool is_per_node =
        breach.tres == tres_index::memory
            ? shape.memory && shape.memory->per == MemoryPer::node
            : snapshot_.cluster.tres[breach.tres].starts_with("gres/") &&
                  std::ranges::count(shape.gres, GresPer::node, &GresRequest::per) > 0;
    double widest = widest_of(shape);
    if (snapshot_.nodes) widest = std::min(widest, static_cast<double>(snapshot_.nodes->size()));
    const double total = breach.asked * std::max(shape.min_nodes, 1U);
    if (is_per_node || widest <= shape.min_nodes || std::floor(total / widest) > breach.limit)
        return {};
    return "It starts only if Slurm happens to spread it over more nodes.";
}

Obstacle LimitFinder::as_obstacle(const JobRecord& job, const Breach& breach) const {
    const bool is_spent = breach.exhausted && !refills(snapshot_, breach).value_or(true);
    const std::string_view doubt = way_round(job, breach);
    Obstacle obstacle{.kind = ObstacleKind::limit,
                      .never = doubt.empty() && (breach.permanent || is_spent),
                      .text = describe(snapshot_.cluster, breach),
                      .limit = breach};
    std::vector<std::string>& details = obstacle.details;
    if (!doubt.empty()) {
        details.emplace_back(doubt);
    } else if (breach.permanent) {
        const bool is_least = breach.kind->measure == LimitMeasure::least_tres;
        details.push_back(fmt::format("The job {} that limit, so waiting will not help.",
                                      is_least ? "is under" : "alone is over"));
    }
    if (job.het_id != 0 && breach.kind->scope != LimitScope::job) {
        details.emplace_back("All its parts under that limit count together.");
    }
    if (is_budget(*breach.kind)) details.push_back(refill_sentence(snapshot_, breach));
    if (!knows_enforcement(snapshot_)) {
        details.emplace_back(
            "The source lacks AccountingStorageEnforce, so its limits are taken to be enforced.");
    }
    return obstacle;
}

std::string owner_of(const Cluster& cluster, LimitOwner owner) {
    const Index at = owner.position;
    if (owner.is_qos) return "QOS " + cluster.qos[at].name;
    return (cluster.tree[at].is_user ? "" : "account ") + association_label(cluster, at);
}

const LimitUsage& usage_of(const Snapshot& snapshot, LimitOwner owner) {
    static const LimitUsage none;
    const auto& usages = owner.is_qos ? snapshot.qos_use : snapshot.association_use;
    const auto found = usages.find(owner.position);
    return found == usages.end() ? none : found->second;
}

std::string_view name_of(const Breach& breach) {
    return breach.owner.is_qos ? breach.kind->qos_name : breach.kind->association_name;
}

std::string heading_of(const Cluster& cluster, const Breach& breach) {
    return fmt::format("{}{} of {}", name_of(breach),
                       breach.tres == no_index ? "" : " " + cluster.tres[breach.tres],
                       owner_of(cluster, breach.owner));
}

std::optional<bool> refills(const Snapshot& snapshot, const Breach& breach) {
    return is_budget(*breach.kind) ? budget::refill_of(snapshot, breach.owner).does : std::nullopt;
}

std::string describe(const Cluster& cluster, const Breach& breach) {
    const LimitKind& kind = *breach.kind;
    const std::string unit = unit_of(cluster, breach);
    const auto amount = [&](double number) { return grouped(number) + unit; };
    const bool is_tres_time = is_time(kind.measure) && breach.tres != no_index;
    std::string text =
        fmt::format("{} has {}{}={}", owner_of(cluster, breach.owner), name_of(breach),
                    breach.tres == no_index ? "" : " " + cluster.tres[breach.tres],
                    is_tres_time ? grouped(breach.limit) : amount(breach.limit));
    if (breach.tres == no_index && !is_time(kind.measure)) {
        if (kind.scope == LimitScope::user && !breach.owner.is_qos &&
            !cluster.tree[breach.owner.position].is_user) {
            text += " for each user";
        }
        return fmt::format(
            "{}, with {} {}{}", text, amount(breach.held),
            kind.measure == LimitMeasure::running_jobs ? "running" : "counted",
            breach.asked > 1 ? ", and the job's parts count as " + amount(breach.asked) : "");
    }
    if (is_budget(kind)) {
        text += fmt::format(
            ", with {} spent{} and {} left", amount(breach.spent),
            is_tres_time ? fmt::format(", {} held by running jobs", grouped(breach.held)) : "",
            grouped(left_of(breach)));
    } else if (is_tres_time && kind.scope != LimitScope::job) {
        text += fmt::format(", with {} held by running jobs and {} left", amount(breach.held),
                            grouped(left_of(breach)));
    } else if (kind.scope != LimitScope::job) {
        text += fmt::format(", with {} taken", amount(breach.held));
    }
    if (is_time(kind.measure) && breach.asked >= in_seconds(unlimited_time) / 60) {
        return text + ", and the job asks for unlimited time";
    }
    return fmt::format("{}, and the job {} {}{}", text,
                       kind.measure == LimitMeasure::least_tres ? "asks for" : "needs",
                       amount(breach.asked),
                       kind.measure == LimitMeasure::tres_per_node ? " a node" : "");
}

}  // namespace fairway::why
