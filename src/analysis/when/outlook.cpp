// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/when/outlook.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace fairway::when {
namespace {

std::vector<std::string> obstacle_sentences(const why::Inquiry& inquiry, const Waiter& waiter) {
    const auto found = inquiry.finder.obstacles(*waiter.job, *waiter.placement);
    if (found.empty() || found.front().kind == why::ObstacleKind::held) return {};
    return {fmt::format("At first it {}.", why::predicate_of(found.front()))};
}

}  // namespace

Outlook::Outlook(Estimator& estimator, const Request& request) {
    const why::Inquiry& inquiry = estimator.inquiry();
    const Submission submission = request.choice.job.value_or(Submission{});
    Submitter submitter{inquiry, request};
    job = submitter.job_of(submission);
    if (job.refusals.empty()) {
        const Waiter waiter = estimator.submitted(job.record, {});
        row = row_of(waiter);
        if (row.cause.kind == why::ObstacleKind::none &&
            row.start.planned > inquiry.snapshot.taken) {
            row.cause.kind = why::ObstacleKind::priority;
            row.cause.heading = why::heading_of(inquiry.cluster, {.kind = row.cause.kind});
        }
        answer = describe(inquiry.snapshot, row,
                          row.last ? "Submitted now, its first task" : "Submitted now, the job",
                          obstacle_sentences(inquiry, waiter));
    } else {
        row = {.job = &job.record, .cause = new_waiter(inquiry, job.record, 1).cause};
        // Slurm refuses some jobs for what no job in the queue can have.
        if (!row.cause.never) row.cause = {why::ObstacleKind::unknown, true, true, "a refusal"};
        row.start.why_no_time = "it can never start as it is";
        answer.verdict =
            fmt::format("The job can never start as it is: {}.", fmt::join(job.refusals, "; and "));
    }
    notes = job.notes;
    notes.insert(notes.end(), estimator.notes().begin(), estimator.notes().end());
    nearby = find_nearby(estimator, submitter, submission, job, row.start);
}

}  // namespace fairway::when
