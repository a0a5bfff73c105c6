// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/resources/node_chooser.hpp"

#include <string>

#include "support/check.hpp"

namespace fairway::simulator::choosing {
namespace {

/// Each letter of `row` is a node: its free CPUs, or '.' if it has no room.
std::string chosen(std::string_view row, std::uint32_t count, Index first_heavy = no_index,
                   std::string_view slurm_version = "") {
    std::vector<Candidate> candidates;
    for (Index node = 0; node < row.size(); ++node) {
        if (row[node] == '.') continue;
        candidates.push_back(
            {node, node < first_heavy ? 1U : 2U, static_cast<std::uint32_t>(row[node] - '0')});
    }
    std::string marked{row};
    NodeChooser chooser{slurm_version};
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

SCENARIO(from_26_05_a_job_of_one_node_takes_the_first_that_fits) {
    test::expect_text(chosen("818.42", 1, no_index, "26.05.3"), "x18.42");
    test::expect_text(chosen("888.88.8", 2, no_index, "26.05.3"), "888.xx.8");
}

SCENARIO(weight_goes_before_stretches) {
    test::expect_text(chosen("8.888", 2, 3), "x.x88");
}

}  // namespace fairway::simulator::choosing
