// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rules/nodes/reservations.hpp"
#include "rules/nodes/shortage.hpp"

namespace fairway {

/// The first test that a job fails, in the order in which they are made.
enum class FitVerdict : std::uint8_t {
    /// The partition's nodes, those left after `-x` and `-w`, or those with its features cannot
    /// hold it.
    partition_too_small,
    too_many_excluded,
    features_too_rare,
    /// These four are about its own reservation.
    reservation_denied,
    reservation_ended,
    reservation_too_small,
    reservation_not_begun,
    /// Too few of the nodes that would do take jobs.
    node_state,
    /// Other reservations hold too many of them for some of the time that it would run.
    window,
    /// The source lacks what it takes to tell.
    unknown,
    /// It would start if the nodes had no jobs on them.
    fits,
};

/// Which nodes a job can use in one partition, however busy they are.
struct Fit {
    FitVerdict verdict = FitVerdict::unknown;
    /// No wait would change the verdict.
    bool never = false;
    /// What could not be checked, as a noun such as "the partition's nodes"; empty if nothing.
    std::string_view unchecked;
    /// False if the source hides some of the partition's, as Slurm does cloud nodes that are off.
    bool sees_all_nodes = true;
    Demand demand;
    /// Of the test that it failed, if that is about nodes.
    std::optional<Shortage> shortage;
    /// Its own.
    const Reservation* reservation = nullptr;
    /// Each is a part of the one before: the nodes that could ever take a part of it, those that
    /// take jobs, and those that no other reservation keeps from it.
    NodePool candidates;
    NodePool in_service;
    NodePool open;
    /// The reservations that make the last difference, the earliest first. Null stands for one that
    /// PrivateData hides. If `never`, only those that repeat too often for the job.
    std::vector<const Reservation*> windows;
    Applicant applicant;

    /// Something other than busy nodes stops it.
    [[nodiscard]] bool is_stuck() const { return verdict < FitVerdict::unknown; }
};

/// Whether some node could go to either job; true if that is not known.
[[nodiscard]] bool may_share_nodes(const Fit& left, const Fit& right);

[[nodiscard]] bool takes_jobs(const Node& node);

/// Decides where jobs fit, once for all jobs that ask for the same. It is for one thread.
class NodeFitter {
public:
    /// `snapshot` must outlive it.
    explicit NodeFitter(const Snapshot& snapshot);

    /// `job` need not be in the snapshot. The result lives as long as the fitter.
    [[nodiscard]] const Fit& fit(const JobRecord& job, const Placement& placement,
                                 Seconds time_limit) const;

    /// What `pool`, which is one of `fit`'s, lacks with the jobs that are on it now.
    [[nodiscard]] std::optional<Shortage> shortage_now(const Fit& fit, const NodePool& pool) const {
        return shortage_in(table_, pool, fit.demand, &fit.applicant);
    }

    [[nodiscard]] RunSpan span(const JobRecord& job, Seconds time_limit) const {
        return span_of(job, time_limit, snapshot_.taken, backfills_);
    }

    [[nodiscard]] const NodeTable& nodes() const { return table_; }

    /// All that a `Fit` depends on.
    struct Request {
        Index partition = no_index;
        /// 0 unless whose job it is can make a difference.
        std::uint32_t user_id = 0;
        JobShape shape;
        /// False if the shape is only worked out from totals.
        bool has_shape = false;
        /// MaxMemPerCPU has Slurm change its CPUs and memory for each partition that it tries.
        bool shape_varies = false;
        std::string features;
        std::string required;
        std::string excluded;
        /// Positions in `Snapshot::reservations`: its own, the others that it would meet, and those
        /// of them that it would meet whenever it started.
        Index reservation = no_index;
        std::vector<Index> windows;
        std::vector<Index> lasting;
        /// What its own reservation says, apart from nodes.
        FitVerdict admission = FitVerdict::fits;

        auto operator<=>(const Request&) const = default;
    };

private:
    [[nodiscard]] const Fit& fit_in(Request request, const JobRecord& job, RunSpan span) const;

    const Snapshot& snapshot_;
    NodeTable table_;
    bool backfills_;
    bool has_owners_;
    mutable std::map<Request, Fit> known_;
};

}  // namespace fairway
