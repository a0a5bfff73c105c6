// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/policy.hpp"

namespace fairway::why {

/// One term of two priorities; 0 for the one that lacks it.
struct TermDifference {
    std::string name;
    TermKind kind = TermKind::other;
    double first = 0;
    double second = 0;

    [[nodiscard]] double lead() const { return first - second; }
};

/// Every term of either, the one that favours `first` most in front.
[[nodiscard]] std::vector<TermDifference> term_differences(const std::vector<Term>& first,
                                                           const std::vector<Term>& second);

/// "Job 7 leads by 53,867: age +37,124, size -25. The partition term decides nothing." Empty if
/// there is no lead.
[[nodiscard]] std::string lead_sentence(std::string_view leader, double lead,
                                        const std::vector<TermDifference>& differences);

}  // namespace fairway::why
