// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/obstacles/dependency.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/duration.hpp"
#include "base/wording.hpp"

namespace fairway::why {
namespace {

/// An array that was split into more pending records than this is judged by the first of them.
constexpr std::size_t most_array_targets = 32;

bool is_given_up(const JobRecord& job) {
    return job.reason == "DependencyNeverSatisfied";
}

/// The other dependencies, which must still be met without the one at `dropped`.
std::string remaining_terms(const JobRecord& job, std::size_t dropped) {
    std::string rest;
    const std::vector<Dependency> terms = parse_dependencies(job.dependency);
    for (std::size_t at = 0; at < terms.size() && !has_alternatives(job.dependency); ++at) {
        if (at == dropped || terms[at].failed) continue;
        std::string term = terms[at].text;
        // An array's bare id stands for all its tasks.
        if (const auto all = term.find("_*"); all != std::string::npos) term.erase(all, 2);
        rest += (rest.empty() ? "" : ",") + term;
    }
    return rest;
}

std::string way_along(const std::vector<const JobRecord*>& chain) {
    std::vector<std::string> labels;
    for (const JobRecord* job : chain) {
        if (labels.size() < 3) labels.push_back(job_label(*job));
    }
    if (chain.size() > 3)
        labels.push_back(grouped(static_cast<double>(chain.size() - 3)) + " more");
    return fmt::format(", which leads through job{} {}", chain.size() > 1 ? "s" : "",
                       listed(labels));
}

/// A singleton waits for those of its namesakes that run or have a lower id. The one just before it
/// stands for the earlier ones, as it is nearly always a singleton too.
std::vector<const JobRecord*> singleton_targets(const JobRecord& job, RelatedJobs::Jobs namesakes) {
    const auto later = std::ranges::partition_point(namesakes, [&](const JobRecord* other) {
        return !other->pending() || other->job.id < job.job.id;
    });
    if (later == namesakes.begin()) return {};
    return {namesakes.front(), *(later - 1)};
}

}  // namespace

std::vector<const JobRecord*> jobs_awaited(const JobRecord& job, const Dependency& term,
                                           RelatedJobs& related, ArraySample sample) {
    if (term.type == DependencyType::singleton)
        return singleton_targets(job, related.namesakes_of(job));
    if (!term.job) return {};
    const JobArray* const array = related.array(term.job->id);
    if (array == nullptr || term.job->task) {
        const JobRecord* const found = related.find(*term.job);
        if (found == nullptr) return {};
        return {found};
    }
    const auto pending =
        RelatedJobs::Jobs{array->pending}.first(std::min(sample.pending, array->pending.size()));
    const auto running =
        RelatedJobs::Jobs{array->running}.last(std::min(sample.running, array->running.size()));
    std::vector<const JobRecord*> targets(pending.begin(), pending.end());
    targets.insert(targets.end(), running.begin(), running.end());
    return targets;
}

bool is_dependent(const JobRecord& job) {
    return !job.dependency.empty() || is_given_up(job);
}

Dependencies::Dependencies(const Snapshot& snapshot, RelatedJobs& related, NeverTest never_starts)
    : snapshot_(snapshot), related_(related), never_starts_(std::move(never_starts)) {}

std::vector<const JobRecord*> Dependencies::targets_of(const JobRecord& job,
                                                       const Dependency& term) {
    std::optional<JobName> named = term.job;
    const bool corresponds = term.type == DependencyType::after_corresponding && named;
    const JobArray* const array = corresponds ? related_.array(named->id) : nullptr;
    if (array != nullptr && named && !named->task) {
        if (const auto own = task_ranges(job); !own.empty()) named->task = own.front().first;
    }
    if (array == nullptr || !named || !named->task)
        return jobs_awaited(job, term, related_, {.pending = most_array_targets, .running = 1});
    const JobRecord* const found = related_.find(*named);
    // One task that is stuck does not hold all that remains of the dependent array.
    const bool partial =
        !single_task(job) && (found == nullptr || (found->pending() && single_task(*found)));
    if (found != nullptr && !partial) return {found};
    if (partial && !array->running.empty()) return {array->running.front()};
    return {};
}

std::vector<Dependencies::Link> Dependencies::links_of(const JobRecord& job) {
    std::vector<Link> links;
    const std::vector<Dependency> terms = parse_dependencies(job.dependency);
    for (std::size_t at = 0; at < terms.size(); ++at) {
        Link link{.text = terms[at].text, .failed = terms[at].failed, .term = at};
        const auto targets = targets_of(job, terms[at]);
        if (targets.empty() || link.failed) {
            links.push_back(link);
            continue;
        }
        for (const JobRecord* target : targets) {
            link.target = target;
            links.push_back(link);
        }
    }
    return links;
}

bool Dependencies::is_dead(const Link& link, std::size_t alternatives) const {
    if (link.failed) return true;
    if (link.target == nullptr || !link.target->pending()) return false;
    // Slurm ends a job at its deadline, which meets these.
    if (link.target->deadline != no_time && !link.text.starts_with("afterok") &&
        !link.text.starts_with("aftercorr")) {
        return false;
    }
    if (never_starts_(*link.target)) return true;
    const auto found = visits_.find(link.target);
    if (found == visits_.end()) return false;
    const Visit& visit = found->second;
    // A job that is still being followed closes a circle, from which an alternative may lead out.
    return visit.wait ? visit.wait->never : visit.alternatives == alternatives;
}

Dependencies::Wait Dependencies::decide(const JobRecord& job, const std::vector<Link>& links,
                                        std::size_t alternatives) const {
    std::vector<const Link*> dead(links.back().term + 1);
    for (const Link& link : links) {
        if (dead[link.term] == nullptr && is_dead(link, alternatives)) dead[link.term] = &link;
    }
    const bool any = has_alternatives(job.dependency);
    // Of those that can be met, a pending job takes longest, and one that runs is soonest.
    const Link* live = nullptr;
    for (const Link& link : links) {
        const bool tells_more = link.target != nullptr && live != nullptr &&
                                (live->target == nullptr ||
                                 (live->target->pending() == any && link.target->pending() != any));
        if (dead[link.term] == nullptr && (live == nullptr || tells_more)) live = &link;
    }
    const auto first_dead = std::ranges::find_if(dead, [](auto* link) { return link != nullptr; });
    if (live != nullptr && (any || first_dead == dead.end())) return {*live, is_given_up(job)};
    return {**first_dead, true};
}

// With a stack of its own, since a chain can be as long as the queue.
Dependencies::Wait Dependencies::wait_of(const JobRecord& job) {
    struct Step {
        const JobRecord* job;
        std::vector<Link> links;
        std::size_t next = 0;
    };
    std::vector<Step> steps{{&job, links_of(job)}};
    std::size_t alternatives = 0;
    while (true) {
        Step& step = steps.back();
        if (step.next < step.links.size()) {
            const JobRecord* const target = step.links[step.next++].target;
            if (target == nullptr || !target->pending() || !is_dependent(*target)) continue;
            if (!visits_.try_emplace(target, Visit{.alternatives = alternatives}).second) continue;
            if (has_alternatives(target->dependency)) ++alternatives;
            steps.push_back({target, links_of(*target)});
            continue;
        }
        Wait wait = decide(*step.job, step.links, alternatives);
        if (steps.size() == 1) return wait;
        if (has_alternatives(step.job->dependency)) --alternatives;
        visits_.at(step.job).wait = std::move(wait);
        steps.pop_back();
    }
}

bool Dependencies::never_met(const JobRecord& job) {
    return is_dependent(job) && wait_of(job).never;
}

/// What follows the link that a chain ends with, unless that leads to a pending job.
std::string Dependencies::ending_of(const Link& link) const {
    if (link.failed) return ", which has failed and cannot be met any more";
    if (link.target == nullptr) {
        return snapshot_.whole_queue ? ", whose job is no longer pending or running here"
                                     : ", whose job has ended or is hidden by PrivateData";
    }
    const JobRecord& job = *link.target;
    const Time now = snapshot_.taken;
    const std::string subject = ", and job " + job_label(job);
    if (link.text.starts_with("after:")) {
        return fmt::format("{} started {} ago", subject,
                           in_words(std::max(now - job.job.start, Seconds{0})));
    }
    if (job.suspended) return subject + " is suspended";
    const Time end = job.end != no_time ? job.end : job.job.start + job.job.time_limit;
    if (job.job.time_limit >= unlimited_time || end <= now) return subject + " is running";
    return fmt::format("{} is running, with at most {} left", subject, in_words(end - now));
}

Dependencies::Chain Dependencies::follow(const JobRecord& job) {
    const Wait first = wait_of(job);
    Chain chain{{.kind = ObstacleKind::dependency, .never = first.never}};
    Obstacle& obstacle = chain.obstacle;
    obstacle.text = "it waits for a dependency: " + first.link.text;
    if (first.never)
        obstacle.changes.push_back({.dependency = remaining_terms(job, first.link.term)});
    if (job.dependency.empty()) {
        obstacle.text = "it is still marked DependencyNeverSatisfied, though it has no dependency";
        obstacle.details = {
            "Slurm clears the mark when the job is next changed, if it is then within its "
            "partition's limits."};
        return chain;
    }
    if (parse_dependencies(job.dependency).size() > 1) {
        obstacle.details.push_back(fmt::format("It needs {} of {}.",
                                               has_alternatives(job.dependency) ? "one" : "all",
                                               job.dependency));
    }

    std::unordered_set<std::uint32_t> met{job.job.id};
    const Link* link = &first.link;
    bool circle = false;
    while (visits_.contains(link->target) && !never_starts_(*link->target)) {
        circle = !met.insert(link->target->job.id).second;
        if (circle) break;
        obstacle.jobs.push_back(link->target);
        link = &visits_.at(link->target).wait->link;
    }
    if (!obstacle.jobs.empty()) obstacle.text += way_along(obstacle.jobs) + " to " + link->text;
    if (circle) {
        obstacle.text += ", so the jobs wait for each other in a circle";
    } else if (is_given_up(job) && !link->failed && link->target == nullptr) {
        obstacle.text += ", which Slurm says cannot be met (DependencyNeverSatisfied)";
    } else if (link->target != nullptr && link->target->pending()) {
        chain.end = link->target;
    } else {
        obstacle.text += ending_of(*link);
    }
    if (!circle && link->target != nullptr) obstacle.jobs.push_back(link->target);
    return chain;
}

}  // namespace fairway::why
