// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "analysis/why/nodes/parts.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"
#include "rules/job_names.hpp"

namespace fairway::why::nodes {

std::vector<const Node*> nodes_lost(const Attempt& attempt, const NodePool& all,
                                    const NodePool& rest) {
    std::vector<const Node*> required;
    std::vector<const Node*> others;
    for (const NodeRun& run : all) {
        const auto kept = std::ranges::lower_bound(rest, run.first, {}, &NodeRun::first);
        if (kept != rest.end() && kept->first == run.first && kept->most_cpus == run.most_cpus) {
            continue;
        }
        for (Index at = run.first; at < run.first + run.count; ++at) {
            (run.required ? required : others).push_back(&attempt.node(at));
        }
    }
    std::vector<const Node*>& lost = required.empty() ? others : required;
    std::ranges::sort(lost);
    return std::move(lost);
}

std::string named(std::string_view noun, std::vector<std::string> names) {
    constexpr std::size_t most_named = 4;
    const std::size_t count = names.size();
    if (count > most_named) {
        names.resize(most_named - 1);
        names.push_back(grouped(static_cast<double>(count - names.size())) + " more");
    }
    return fmt::format("{}{} {}", noun, count == 1 ? "" : "s", listed(names));
}

std::string moment(Time time, Time now) {
    const std::time_t epoch = to_epoch(time);
    std::tm local{};
    localtime_r(&epoch, &local);
    std::string date = fmt::format("at {:%Y-%m-%d %H:%M}", local);
    if (time > now) date += ", in " + in_words(time - now);
    return date;
}

void name_holders(const Snapshot& snapshot, std::vector<const JobRecord*> jobs,
                  Obstacle& obstacle) {
    std::ranges::sort(jobs);
    jobs.erase(std::unique(jobs.begin(), jobs.end()), jobs.end());
    const auto end_of = [](const JobRecord* job) {
        const bool is_bounded = job->job.time_limit < unlimited_time && !job->suspended;
        return is_bounded && job->end != no_time ? job->end : Time::max();
    };
    std::ranges::stable_sort(jobs, {}, end_of);
    std::vector<std::string> labels;
    labels.reserve(jobs.size());
    for (const JobRecord* job : jobs) {
        labels.push_back(fmt::format("{} ({})", job_label(*job), job->user));
    }
    if (!jobs.empty()) {
        obstacle.text += "; in use by " + named("job", std::move(labels));
        if (const Time end = end_of(jobs.front()); end != Time::max() && end > snapshot.taken) {
            obstacle.details.push_back(fmt::format("Job {} reaches its time limit {}.",
                                                   job_label(*jobs.front()),
                                                   moment(end, snapshot.taken)));
        }
    }
    if (!snapshot.whole_queue) {
        obstacle.details.emplace_back("PrivateData hides which jobs of other people hold any.");
    }
    obstacle.jobs = std::move(jobs);
}

void offer_time_limit(const Attempt& attempt, Time start, Obstacle& obstacle) {
    // The command has to be read, pasted and seen by a scheduler before its time is up.
    constexpr Seconds margin = std::chrono::minutes{5};
    const Seconds left = start - attempt.fitter.span(attempt.job, attempt.time_limit).start;
    const Seconds limit = std::chrono::floor<std::chrono::minutes>(left - margin);
    if (limit <= Seconds{0}) return;
    obstacle.text += fmt::format("; a time limit of up to {} would end before it", in_words(limit));
    obstacle.figures.emplace_back("longest_time_limit", in_seconds(limit));
    obstacle.changes.push_back({.time_limit = limit});
}

}  // namespace fairway::why::nodes
