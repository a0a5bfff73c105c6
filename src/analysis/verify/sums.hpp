// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "analysis/verify/figures.hpp"
#include "engine/cycle.hpp"

namespace fairway::verify {

/// All terms of a priority but age, as the controller may rightly have them.
struct Sum {
    Range points;
    /// Why they are not Fairway's; empty if they are.
    std::optional<Cause> cause;
    /// Whether sprio shows these terms, if it shows any.
    bool is_shown = true;
    /// Whether all are whole numbers, so that no order of adding them loses a point.
    bool is_whole = false;
};

/// Works out a pending job's terms under Slurm's own formula. The job's record leaves some of what
/// they come from open, so there can be several right sums.
class SumFinder {
public:
    SumFinder(const Evidence& evidence, const Figures& figures, const Ranker& ranker);

    /// With each of `factors` as the job's fair-share factor.
    [[nodiscard]] std::vector<Sum> sums(const JobRecord& job, const Placement& placement,
                                        const ReportedTerms* shown,
                                        std::span<const Factor> factors) const;

    /// The first of sprio's terms, other than age, that no right sum has.
    [[nodiscard]] std::optional<Difference> odd_term(const JobRecord& job,
                                                     const Placement& placement,
                                                     std::span<const Factor> factors) const;

    /// The factors that the cycle before or after the one of the controller's figures can give.
    [[nodiscard]] std::span<const Factor> factors_of_other_cycle(Index association);

    /// How far a term of sprio with this weight may be from the real one.
    [[nodiscard]] double term_error(double weight) const;
    /// Likewise for the sum of a job's terms.
    [[nodiscard]] double sum_error() const;

private:
    [[nodiscard]] bool shows(double term, Range value, double weight) const;
    [[nodiscard]] std::vector<Factor> size_terms(const JobRecord& record,
                                                 const ReportedTerms* shown) const;
    [[nodiscard]] std::vector<double> qos_terms(const JobRecord& record,
                                                const Placement& placement) const;
    [[nodiscard]] std::optional<Difference> odd_plain_term(const Job& job,
                                                           const ReportedTerms& shown) const;

    const Evidence* evidence_;
    const Figures* figures_;
    const Ranker* ranker_;
    /// Whether the terms come from sprio's output, and whether they are only its whole points.
    bool is_printed_;
    bool is_in_points_;
    /// The different numbers of CPUs of a core, and of a node.
    std::vector<std::uint32_t> core_sizes_;
    std::vector<std::uint32_t> node_sizes_;
    std::map<Index, std::vector<Factor>> other_cycle_;
};

}  // namespace fairway::verify
