// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "analysis/verify/evidence.hpp"

namespace fairway::verify {

/// A fair-share factor that the controller may rightly have given an association's jobs.
struct Factor {
    Range value;
    /// Why it is not Fairway's; empty if it is.
    std::optional<Cause> cause;
};

/// What the comparison of the associations leaves for that of the jobs.
struct Figures {
    /// Fairway's, for the present.
    Standings standings;
    /// Indexed like the tree. The first is Fairway's; none if that is unknown.
    std::vector<std::vector<Factor>> factors;
    /// Whether usage has moved since the controller worked out its figures.
    bool has_drifted = false;
};

// These need the whole tree and the controller's figures. They add to `differences`.

[[nodiscard]] Figures compare_fair_tree(const Evidence& evidence,
                                        std::vector<Difference>& differences);
[[nodiscard]] Figures compare_classic(const Evidence& evidence,
                                      std::vector<Difference>& differences);

/// Adds to the `jobs` and the `differences` of `result`.
void compare_jobs(const Evidence& evidence, const Figures& figures, Result& result);

/// Sets the `moves` and the `verdict` of `result`.
void give_verdict(const Evidence& evidence, Result& result);

}  // namespace fairway::verify
