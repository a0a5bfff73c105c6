// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.hpp"

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "base/size.hpp"
#include "base/text_file.hpp"
#include "support/check.hpp"

namespace fairway::test {
namespace {

using namespace std::chrono;

SCENARIO(letter_case_folds_for_ascii_only) {
    expect_text(lower_case("Lab_Z@[É"), "lab_z@[É");
    ck_assert(equal_ignoring_case("FairShare", "fAIRsHARE"));
    ck_assert(!equal_ignoring_case("fair", "fairshare"));
}

SCENARIO(trimming_and_splitting_keep_what_is_inside) {
    expect_text(trimmed(" \t a b\r\n"), "a b");
    expect_text(trimmed(" \n"), "");
    ck_assert((split(",a,,b", ',') == std::vector<std::string_view>{"", "a", "", "b"}));
    ck_assert_uint_eq(split("", ',').size(), 1);
}

SCENARIO(a_number_is_the_whole_text_and_in_range) {
    ck_assert(parse_number<int>("+12") == 12);
    ck_assert(parse_number<int>("-010") == -10);
    ck_assert(parse_number<double>(".03") == 0.03);
    ck_assert(parse_number<std::uint32_t>("4294967295") == 4294967295U);
    for (const char* const bad : {"", "+", "-1", "+-1", "1 ", " 1", "1.5", "0x10", "4294967296"}) {
        ck_assert_msg(!parse_number<std::uint32_t>(bad), "took '%s'", bad);
    }
    for (const char* const bad : {"inf", "nan", "1e999", "1,5"}) {
        ck_assert_msg(!parse_number<double>(bad), "took '%s'", bad);
    }
}

SCENARIO(times_are_read_as_slurm_spells_them) {
    ck_assert(parse_slurm_time("7") == minutes{7});
    ck_assert(parse_slurm_time("7:30") == Seconds{450});
    ck_assert(parse_slurm_time("36:00:05") == hours{36} + Seconds{5});
    ck_assert(parse_slurm_time("14-0") == days{14});
    ck_assert(parse_slurm_time("1-2:03") == hours{26} + minutes{3});
    ck_assert(parse_slurm_time("1-02:03:04") == Seconds{93'784});
    for (const char* const word : {"UNLIMITED", "infinite", "-1"}) {
        ck_assert(parse_slurm_time(word) == unlimited_time);
    }
    for (const char* const bad :
         {"", "7d", "1-", "-5", "1:2:3:4", "1-2-3", "1::2", "4294967295-0"}) {
        ck_assert_msg(!parse_slurm_time(bad), "took '%s'", bad);
    }
}

SCENARIO(a_span_in_words_has_its_two_largest_units) {
    expect_text(in_words(Seconds{0}), "0 seconds");
    expect_text(in_words(Seconds{61}), "1 minute 1 second");
    expect_text(in_words(days{3} + hours{4} + minutes{59}), "3 days 4 hours");
    expect_text(in_words(days{1} + minutes{5}), "1 day");
    expect_text(in_words(hours{-2}), "2 hours");
}

SCENARIO(sizes_go_in_steps_of_1024_and_round_up_as_in_sbatch) {
    ck_assert(parse_size("4000", SizeUnit::megabyte) == 4000U);
    ck_assert(parse_size("1.50G", SizeUnit::megabyte) == 1536U);
    ck_assert(parse_size("2tb", SizeUnit::megabyte) == 2U << 20U);
    ck_assert(parse_size("1025K", SizeUnit::megabyte) == 2U);
    ck_assert(parse_size("1.50K", SizeUnit::one) == 1536U);
    ck_assert(parse_size("9007199254740993", SizeUnit::one) == 9007199254740993U);
    for (const char* const bad : {"", "G", "-1", "-0.1K", "1X", "1GG", "1 G", "8192P"}) {
        ck_assert_msg(!parse_size(bad, SizeUnit::one), "took '%s'", bad);
    }
}

SCENARIO(text_is_utf8_with_plain_spacing) {
    expect_text(clean_text("\ufeffA=\u00a01\r\nB\u200b=\u00e9\r", "f"), "A= 1\nB=\u00e9\n");
    expect_text(clean_text("# caf\xe9\n", "f"), "# caf\xe9\n");
    expect_contains(failure_of([] { return clean_text({"a\nb\0", 4}, "f"); }), "f:2: a NUL byte");
    const auto utf16 = [] { return clean_text({"\xfe\xff\0A", 4}, "f"); };
    expect_contains(failure_of(utf16), "iconv -f UTF-16 -t UTF-8");
}

SCENARIO(an_input_error_names_its_place) {
    expect_text(InputError("a.conf", 3, "bad").what(), "a.conf:3: bad");
    expect_text(InputError("a.conf", 0, "bad").what(), "a.conf: bad");
}

}  // namespace
}  // namespace fairway::test
