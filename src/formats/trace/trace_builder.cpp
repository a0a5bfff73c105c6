// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/trace_builder.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "model/credentials.hpp"

namespace fairway::trace {
namespace {

constexpr std::size_t most_names = 1'000'000;
constexpr std::size_t most_resources = 2'000'000;
constexpr std::size_t most_requirements = 5'000'000;
constexpr std::size_t longest_name = 255;

/// Exports of adjacent periods both hold the jobs that ran across the boundary.
std::size_t drop_repeats(std::vector<TraceJob>& jobs) {
    std::vector<bool> repeated(jobs.size());
    std::set<std::tuple<std::string_view, Time, Seconds>> seen;
    for (std::size_t at = 0; at < jobs.size(); ++at) {
        const TraceJob& job = jobs[at];
        if (at > 0 && job.submit != jobs[at - 1].submit) seen.clear();
        repeated[at] = !seen.emplace(job.id, job.eligible, job.recorded_wait).second;
    }
    return std::erase_if(jobs, [&](const TraceJob& job) {
        return repeated[static_cast<std::size_t>(&job - jobs.data())];
    });
}

/// The earlier of two exports has a job that had not ended, and the later has more of it.
std::size_t drop_outdated(std::vector<TraceJob>& jobs) {
    if (std::ranges::count(jobs, Progress::ended, &TraceJob::progress) == std::ssize(jobs))
        return 0;
    const auto stage = [](const TraceJob& job) {
        return job.progress == Progress::ineligible ? 0
               : job.progress == Progress::pending  ? 1
               : job.progress == Progress::running  ? 2
                                                    : 3;
    };
    std::map<std::pair<std::string, Time>, int> furthest;
    for (const TraceJob& job : jobs) {
        if (stage(job) < 3) furthest.try_emplace({job.id, job.submit});
    }
    for (const TraceJob& job : jobs) {
        const auto found = furthest.find({job.id, job.submit});
        if (found != furthest.end()) found->second = std::max(found->second, stage(job));
    }
    return std::erase_if(jobs, [&](const TraceJob& job) {
        return stage(job) < 3 && stage(job) < furthest.at({job.id, job.submit});
    });
}

}  // namespace

Index TraceBuilder::name(std::string_view text) {
    if (const auto known = names_.find(text); known != names_.end()) return known->second;
    if (text.size() > longest_name) lines_.fail(excerpt(text) + " is too long for a name");
    if (names_.size() > most_names) {
        lines_.fail("more than 1,000,000 users and accounts; are the columns in the right order?");
    }
    trace_.names.emplace_back(text);
    return names_.emplace(text, static_cast<Index>(names_.size())).first->second;
}

Index TraceBuilder::known_name(std::string_view text) const {
    const auto known = names_.find(text);
    return known == names_.end() ? 0 : known->second;
}

Index TraceBuilder::resources(const Resources& resources) {
    const auto [entry, is_new] =
        resources_.try_emplace(resources, static_cast<Index>(resources_.size()));
    if (resources_.size() > most_resources) {
        lines_.fail("more than 2,000,000 different job sizes; take a shorter period");
    }
    if (is_new) trace_.resources.push_back(resources);
    return entry->second;
}

Index TraceBuilder::requirements(Requirements asked) {
    std::vector<Requirements>& all = trace_.requirements;
    if (asked == all.front()) return 0;
    if (asked == all.back()) return static_cast<Index>(all.size() - 1);
    // A dependency names jobs, so it seldom comes again.
    if (asked.dependency.empty()) {
        const auto [entry, is_new] =
            requirements_.try_emplace(asked, static_cast<Index>(all.size()));
        if (!is_new) return entry->second;
    }
    if (all.size() > most_requirements) {
        lines_.fail(
            "more than 5,000,000 different dependencies and constraints; take a shorter period");
    }
    all.push_back(std::move(asked));
    return static_cast<Index>(all.size() - 1);
}

void TraceBuilder::name_job(std::size_t place, const std::string& name, bool is_singleton) {
    if (name.empty()) return;
    if (place >= name_hashes_.size()) name_hashes_.resize(place + 1);
    name_hashes_[place] = std::hash<std::string>{}(name);
    if (is_singleton) singletons_.try_emplace(name_hashes_[place], name);
}

void TraceBuilder::name_singletons() {
    for (std::size_t place = 0; !singletons_.empty() && place < name_hashes_.size(); ++place) {
        const auto found = singletons_.find(name_hashes_[place]);
        if (found == singletons_.end()) continue;
        Index& position = trace_.jobs[place].requirements;
        Requirements asked = trace_.requirements[position];
        asked.name = found->second;
        position = requirements(std::move(asked));
    }
}

std::size_t TraceBuilder::keep_place() {
    if (trace_.jobs.size() == most_trace_jobs) {
        lines_.fail("more than 20,000,000 jobs; take a shorter period");
    }
    trace_.jobs.push_back({.resources = no_index});
    return trace_.jobs.size() - 1;
}

void TraceBuilder::add(TraceJob job, std::size_t place) {
    if (job.id.size() > longest_name) lines_.fail(excerpt(job.id) + " is too long for a job id");
    if (job.run_time > longest_run_time) {
        lines_.fail("the job ran for more than 5 years; correct or remove the line");
    }
    job.eligible = std::max(job.eligible, job.submit);
    first_ = std::min(first_, job.submit);
    last_ = std::max(last_, job.eligible);
    if (last_ - first_ > longest_trace) {
        lines_.fail("this job is more than 30 years from another; correct or remove the line");
    }
    trace_.jobs[place] = std::move(job);
}

Trace TraceBuilder::finish() && {
    name_singletons();
    auto& jobs = trace_.jobs;
    std::erase_if(jobs, [](const TraceJob& job) { return job.resources == no_index; });
    if (!std::ranges::is_sorted(jobs, {}, &TraceJob::submit)) {
        std::ranges::stable_sort(jobs, {}, &TraceJob::submit);
    }
    const std::size_t outdated = drop_outdated(jobs);
    if (const std::size_t repeats = outdated + drop_repeats(jobs); repeats > 0) {
        trace_.skipped["repeated row"] = repeats;
    }
    return std::move(trace_);
}

}  // namespace fairway::trace
