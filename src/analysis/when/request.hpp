// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/forecast/subject.hpp"
#include "analysis/when/answer.hpp"

namespace fairway::when {

/// A job that somebody thinks of submitting.
struct Request {
    /// Its `job` is set.
    forecast::Choice choice;
    /// `Submission::begin` and `deadline`, read against the snapshot's time.
    Time begin = no_time;
    Time deadline = no_time;
};

/// A request as it would stand in the queue.
struct NewJob {
    /// With a placement for each partition and QOS in which it can run, or else for the first.
    JobRecord record;
    /// Why it can never run, as clauses; empty if it can.
    std::vector<std::string> refusals;
    /// What Slurm would change, or what had to be assumed, as sentences.
    std::vector<std::string> notes;
};

/// Makes jobs of one person's requests.
class Submitter {
public:
    /// Both must outlive it.
    Submitter(const why::Inquiry& inquiry, const Request& request);

    /// Throws as `submit::prospects_of` does, and for a user or account that is not known.
    [[nodiscard]] NewJob job_of(const Submission& submission);

private:
    void add_dependencies(const Submission& submission, NewJob& job) const;

    const why::Inquiry& inquiry_;
    const Request& request_;
    /// Any job of the same person's, which shows their numeric ids; may be null.
    const JobRecord* own_job_ = nullptr;
    std::uint32_t next_id_ = 1;
};

}  // namespace fairway::when
