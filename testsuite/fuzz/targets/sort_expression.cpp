// SPDX-License-Identifier: GPL-2.0-or-later
#include <cmath>

#include "policies/htcondor/rank/classad/expression.hpp"
#include "target.hpp"

FUZZ_TARGET(sort_expression) {
    htcondor::Expression expression;
    try {
        std::size_t work = 0;
        expression = htcondor::Expression{bytes}.for_group("group_cms.multicore", work);
    } catch (const htcondor::ExpressionError&) {
        return;
    }
    // What has been accepted runs inside the controller, and may no longer throw.
    for (const double figure : {0.0, 8.0, 1e308}) {
        require(!std::isnan(expression.sort_key({figure, 2, figure})), "a key that can be sorted");
    }
}
