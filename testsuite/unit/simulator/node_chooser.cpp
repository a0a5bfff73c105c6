// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/resources/node_chooser.hpp"

#include <string>

#include "support/check.hpp"

namespace fairway::simulator::choosing {
namespace {

/// Each letter of `row` is a node: its free CPUs, or '.' if it has no room.
std::string chosen(std::string_view row, std::uint32_t count, Index first_heavy = no_index) {
    std::vector<Candidate> candidates;
    for (Index node = 0; node < row.size(); ++node) {
        if (row[node] == '.') continue;
        candidates.push_back(
            {node, node < first_heavy ? 1U : 2U, static_cast<std::uint32_t>(row[node] - '0')});
    }
    std::string marked{row};
    NodeChooser chooser;
    for (const Index node : chooser.choose(candidates, count)) marked[node] = 'x';
    return marked;
}

}  // namespace

SCENARIO(a_job_takes_the_smallest_stretch_that_holds_it) {
    test::expect_text(chosen("888.88.8", 2), "888.xx.8");
    test::expect_text(chosen("818.42", 1), "818.4x");
}

SCENARIO(a_job_that_no_stretch_holds_begins_with_the_largest) {
    test::expect_text(chosen("88.888.8", 4), "88.xxx.x");
}

SCENARIO(the_first_fit_is_the_first_of_the_lightest_that_hold_the_job) {
    const std::vector<Candidate> nodes{{0, 2, 8}, {1, 1, 1}, {2, 1, 8}, {3, 1, 4}};
    ck_assert_uint_eq(first_fit(nodes, {.cpus = 4}).front().node, 2);
    ck_assert(first_fit(nodes, {.cpus = 9}).empty());
}

SCENARIO(weight_goes_before_stretches) {
    test::expect_text(chosen("8.888", 2, 3), "x.x88");
}

}  // namespace fairway::simulator::choosing
