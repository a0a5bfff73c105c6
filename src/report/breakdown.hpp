// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cmath>

#include "engine/policy.hpp"
#include "model/job_record.hpp"

namespace fairway {

/// Writing the causes takes longer than all the rest.
enum class Causes : std::uint8_t { left_out, wanted };

/// A job's real priority, taken apart.
struct Breakdown {
    std::uint32_t priority = 0;
    /// Their points add up to `priority` and a fraction, which Slurm drops. None for a held job.
    std::vector<Term> terms;
    std::vector<std::string> notes;
    /// Figures that only this policy has, by their names in JSON.
    std::map<std::string, std::int64_t> figures;

    [[nodiscard]] double points() const {
        double sum = 0;
        for (const Term& term : terms) sum += term.points;
        return sum;
    }

    /// Adds a term if the others do not come to `total`.
    void add_remainder(std::uint32_t total, std::string name, std::string cause,
                       TermKind kind = TermKind::other) {
        const double sum = points();
        if (sum > total - term_tolerance && sum < total + 1.0 + term_tolerance) return;
        const double rest = total - std::floor(sum);
        terms.push_back({std::move(name), 1, rest, rest, std::move(cause), kind});
    }

    void fit_into_range(std::uint32_t total) {
        add_remainder(total, "range", "fits the sum into Slurm's range of priorities",
                      TermKind::offset);
    }

    /// For a priority that cannot be taken apart here.
    void leave_whole(std::string policy) {
        add_remainder(priority, std::move(policy),
                      "the controller's figure; what it was made from cannot be seen here");
    }
};

/// What a job would get if it were submitted now.
struct Prospect : Explanation {
    /// What follows "a new job would", such as "have 2 jobs ranked ahead". If it is empty, the
    /// priority is told.
    std::string outcome;
};

}  // namespace fairway
