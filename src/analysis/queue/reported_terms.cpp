// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/queue/reported_terms.hpp"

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
    for (Placement& placement : job.placements) {
        if (!placement.terms) continue;
        const double sum = as_terms(*placement.terms, adds_factors ? job.job : Job{}).sum();
        if (as_priority(sum - term_tolerance) == job.priority) continue;
        placement.priority = as_priority(sum + term_tolerance);
    }
}

}  // namespace fairway
