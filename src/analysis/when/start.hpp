// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "simulator/plan/plan.hpp"

namespace fairway::when {

/// Where a likely start comes from.
enum class Basis : std::uint8_t {
    none,
    /// Every job runs to its time limit, and no other is submitted.
    plan,
    /// The model of the site's waits.
    learned,
    /// The backfill scheduler's own estimate, where the plan has none.
    slurm,
};

/// When a pending job, or one task of an array, starts. A time that is not known is `no_time`.
struct Start {
    Basis basis = Basis::none;
    Time likely = no_time;
    /// Holds 9 times in 10.
    Time bound = no_time;
    /// The plan's, whatever the basis.
    Time planned = no_time;
    /// Where the plan ended, if it did not get as far as the job.
    Time not_before = no_time;
    /// What it waits for last in the plan, and where it then runs.
    simulator::Cause cause;
    Index partition = no_index;
    /// Clauses that say why `likely` or, if that is known, `bound` is missing.
    std::string why_no_time;
    std::string_view why_no_bound;

    [[nodiscard]] bool is_known() const { return basis != Basis::none; }

    /// It has a time, or would have one if the plan had gone on.
    [[nodiscard]] bool is_coming() const { return is_known() || not_before != no_time; }
};

/// Of a record's first and last task, which are the same unless it stands for several.
struct JobStart {
    Start first;
    Start last;
};

}  // namespace fairway::when
