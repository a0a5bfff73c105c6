// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/queue/reported_terms.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fairway {

Terms as_terms(const ReportedTerms& reported, const Job& job) {
    return {.age = reported.age,
            .association = reported.association,
            .fair_share = reported.fair_share,
            .size = reported.size,
            .partition = reported.partition,
            .qos = reported.qos,
            .tres = std::accumulate(reported.tres.begin(), reported.tres.end(), 0.0),
            .site = static_cast<double>(job.site),
            .nice = static_cast<double>(job.nice)};
}

void set_placement_priorities(JobRecord& job, bool adds_factors) {
    if (job.placements.size() < 2) return;
    const auto sum_of = [&](const Placement& placement) {
        return as_terms(*placement.terms, adds_factors ? job.job : Job{}).sum();
    };
    // A cycle may have come between the two replies. A wider gap means that the priority does not
    // come from the terms: older releases give terms even for one that was set by hand.
    const auto explains_priority = [&](const Placement& placement) {
        return placement.terms && std::abs(1.0 * as_priority(sum_of(placement)) - job.priority) <=
                                      1 + 0.01 * job.priority;
    };
    if (std::none_of(job.placements.begin(), job.placements.end(), explains_priority)) return;
    for (Placement& placement : job.placements) {
        if (!placement.terms) continue;
        const double sum = sum_of(placement);
        if (as_priority(sum - term_tolerance) == job.priority) continue;
        placement.priority = as_priority(sum + term_tolerance);
    }
}

}  // namespace fairway
