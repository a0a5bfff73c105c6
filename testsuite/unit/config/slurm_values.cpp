// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/slurm_values.hpp"

#include "support/check.hpp"

namespace fairway::test {

SCENARIO(numbers_are_read_as_slurm_reads_them) {
    ck_assert_uint_eq(slurm_number("010"), 8);
    ck_assert_uint_eq(slurm_number("0x10"), 16);
    ck_assert_uint_eq(slurm_number("2k"), 2048);
    ck_assert_uint_eq(slurm_number("4294967295"), 4294967295U);
    for (const char* const bad : {"4294967296", "-1", "1.5", "1e5", "10,000", ""}) {
        expect_contains(failure_of([&] { return slurm_number(bad); }), bad);
    }
}

SCENARIO(times_are_whole_minutes) {
    ck_assert_int_eq(slurm_minutes("7").count(), 7 * 60);
    ck_assert_int_eq(slurm_minutes("7:01").count(), 8 * 60);
    ck_assert_int_eq(slurm_minutes("7:00:00").count(), 7 * 3600);
    ck_assert_int_eq(slurm_minutes("7-12").count(), 7 * 86400 + 12 * 3600);
    ck_assert(slurm_minutes("Infinite") == unlimited_time);
}

SCENARIO(memory_is_weighed_per_megabyte) {
    std::vector<std::string> tres = Cluster{}.tres;
    const auto weights = parse_tres_weights("CPU=1.5,Mem=0.25G,GRES/gpu=2", tres);
    EXPECT_NEAR(weights[tres_index::cpu], 1.5, 0);
    EXPECT_NEAR(weights[tres_index::memory], 0.25 / 1024, 0);
    EXPECT_NEAR(weights.back(), 2, 0);
    expect_text(tres.back(), "gres/gpu");
    EXPECT_NEAR(parse_tres_weights("mem=.03", tres)[tres_index::memory], 0.03, 0);
}

}  // namespace fairway::test
