// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/when/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/closest_name.hpp"
#include "base/usage_error.hpp"
#include "model/credentials.hpp"
#include "rules/dependencies.hpp"

namespace fairway::when {
namespace {

/// Only how many tasks there are bears on their starts, so their numbers are taken to have no gaps.
void make_array(const Submission& submission, JobRecord& record) {
    const std::uint32_t last = submission.highest_array_index;
    record.array_id = record.job.id;
    record.array_tasks = fmt::format("{}-{}", last + 1 - submission.array_size, last);
    record.array_throttle = submission.array_throttle;
    if (record.array_throttle > 0) record.array_tasks += fmt::format("%{}", record.array_throttle);
    record.job.tasks = submission.array_size;
    set_eligibility(record.job, WaitKind::turn, record.array_throttle);
}

NewJob joined(std::vector<submit::Prospect> prospects, const Submission& submission) {
    const auto can_run = [](const submit::Prospect& each) { return each.obstacles.empty(); };
    const auto refused = std::stable_partition(prospects.begin(), prospects.end(), can_run);
    const auto kept = std::max(std::distance(prospects.begin(), refused), std::ptrdiff_t{1});
    NewJob job{prospects.front().record, prospects.front().obstacles, submission.notes};
    job.record.placements.clear();
    for (const submit::Prospect& prospect :
         std::span{prospects.begin(), prospects.begin() + kept}) {
        job.record.placements.push_back(prospect.record.placements.front());
        for (const std::string& note : prospect.notes) {
            if (!is_among(note, job.notes)) job.notes.push_back(note);
        }
    }
    // Each partition has a default of its own.
    if (kept > 1) job.record.job.time_limit = submission.time_limit;
    return job;
}

}  // namespace

Submitter::Submitter(const why::Inquiry& inquiry, const Request& request)
    : inquiry_(inquiry), request_(request) {
    for (const JobRecord& job : inquiry.snapshot.jobs) {
        next_id_ = std::max({next_id_, job.job.id + 1, job.array_id + 1});
        if (job.user == request.choice.user) own_job_ = &job;
    }
}

void Submitter::add_dependencies(const Submission& submission, NewJob& job) const {
    const bool needs_all = !has_alternatives(submission.dependency);
    std::string& kept = job.record.dependency;
    for (const Dependency& dependency : parse_dependencies(submission.dependency)) {
        const bool is_singleton = dependency.type == DependencyType::singleton;
        if (!is_singleton && !dependency.job) {
            throw UsageError("--dependency takes such as afterok:12:13 or singleton, not " +
                             excerpt(submission.dependency));
        }
        const bool is_unmet = std::ranges::any_of(inquiry_.snapshot.jobs, [&](const auto& other) {
            return is_singleton ? other.user == job.record.user && other.name == job.record.name
                                : dependency.job->matches(other);
        });
        if (is_unmet) {
            kept += (kept.empty() ? "" : needs_all ? "," : "?") + dependency.text;
            continue;
        }
        if (!is_singleton) {
            job.notes.push_back(fmt::format(
                "The queue shows no job for {}, so that is taken as met.", dependency.text));
        }
        if (!needs_all) return kept.clear();
    }
}

NewJob Submitter::job_of(const Submission& submission) {
    const Snapshot& snapshot = inquiry_.snapshot;
    NewJob job =
        joined(forecast::prospects_for(snapshot, request_.choice, submission, inquiry_.finder),
               submission);
    JobRecord& record = job.record;
    record.job.id = next_id_;
    if (record.user.empty()) record.user = request_.choice.user;
    if (own_job_ != nullptr) {
        record.job.user_id = own_job_->job.user_id;
        record.job.group_id = own_job_->job.group_id;
    }
    record.name = submission.name;
    record.job.eligible = std::max(request_.begin, snapshot.taken);
    record.job.nice = submission.nice;
    record.deadline = request_.deadline;
    if (submission.held) record.hold = Hold::user;
    if (submission.array_size > 1) make_array(submission, record);
    if (!submission.dependency.empty()) add_dependencies(submission, job);
    return job;
}

}  // namespace fairway::when
