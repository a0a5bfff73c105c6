// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/trace_builder.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "model/credentials.hpp"

namespace fairway::trace {
namespace {

constexpr std::size_t most_jobs = 20'000'000;
constexpr std::size_t most_names = 1'000'000;
constexpr std::size_t most_resources = 2'000'000;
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

std::size_t TraceBuilder::keep_place() {
    if (trace_.jobs.size() == most_jobs) {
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
    auto& jobs = trace_.jobs;
    std::erase_if(jobs, [](const TraceJob& job) { return job.resources == no_index; });
    if (!std::ranges::is_sorted(jobs, {}, &TraceJob::submit)) {
        std::ranges::stable_sort(jobs, {}, &TraceJob::submit);
    }
    if (const std::size_t repeats = drop_repeats(jobs); repeats > 0) {
        trace_.skipped["repeated row"] = repeats;
    }
    return std::move(trace_);
}

}  // namespace fairway::trace
