// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/assignments.hpp"

#include "config/policy_file.hpp"
#include "support/property.hpp"

namespace fairway::test {

SCENARIO(a_continued_line_keeps_the_line_of_each_key) {
    const auto records =
        parse_policy_file("# note\nA=1 \\\n  B = \"x y\" C=a\\#b # D=4\n", "f").records;
    ck_assert_uint_eq(records.size(), 1);
    ck_assert_uint_eq(records[0].size(), 3);
    ck_assert_uint_eq(records[0][0].line, 2);
    ck_assert_uint_eq(records[0][1].line, 3);
    expect_text(records[0][1].value, "x y");
    expect_text(records[0][2].value, "a#b");
}

PROPERTY(a_written_value_reads_back) {
    const auto value = *rc::gen::container<std::string>(
        rc::gen::element('a', ' ', '"', '#', '\\', '=', '\'', ','));
    const auto records =
        parse_policy_file("Key=" + written_value(value) + " Next=1\n", "f").records;
    RC_ASSERT(records.at(0).size() == 2U);
    RC_ASSERT(records[0][0].value == value);
}

SCENARIO(a_policy_file_of_a_newer_version_is_refused) {
    ck_assert_uint_eq(parse_policy_file("Version=1\nGroup=a\n", "f").records.size(), 1);
    expect_contains(failure_of([] { return parse_policy_file("\nVersion=2\n", "f"); }),
                    "f:2: Version=2 is newer");
}

}  // namespace fairway::test
