// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "sources/runs/controllers_jobs.hpp"
#include "sources/runs/runs.hpp"

namespace fairway {

/// The notes of refunds in the records seen so far. That of a job's latest record counts.
class RefundNotes {
public:
    void take(const std::vector<RunRecord>& records);
    void complete(RunRecord& run) const;

private:
    std::map<RunKey, std::pair<Time, double>> notes_;
};

/// Passes on the runs that a query means. One that has no end, or whose job may have a later
/// record, waits until all are read.
class RunSieve {
public:
    RunSieve(const RunQuery& query, const std::function<void(const RunRecord&)>& use,
             ControllersJobs jobs)
        : query_(query), use_(use), jobs_(std::move(jobs)) {}

    void add(std::vector<RunRecord> records);
    /// Takes the records of `missing` jobs that have come meanwhile.
    void add_late(std::vector<RunRecord> records);

    [[nodiscard]] std::vector<std::uint32_t> missing(Time before) const {
        return jobs_.without_record(query_.since, before);
    }

    /// The jobs of which more must be known: a doubtful run's submission and time limit, or a note
    /// in a later record. That of a held job has no time by which sacct could find it.
    [[nodiscard]] std::vector<std::uint32_t> to_look_up() const;
    [[nodiscard]] std::vector<std::uint32_t> sketches() const;
    void take_looked_up(const std::vector<RunRecord>& records);

    void finish(Time now, RunCoverage& coverage);

private:
    void pass_on(RunRecord& run);

    const RunQuery& query_;
    const std::function<void(const RunRecord&)>& use_;
    ControllersJobs jobs_;
    RefundNotes notes_;
    std::vector<RunRecord> waiting_;
};

}  // namespace fairway
