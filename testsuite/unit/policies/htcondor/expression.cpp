// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/classad/expression.hpp"

#include <limits>

#include "support/check.hpp"

namespace fairway::htcondor::test {
namespace {

using fairway::test::expect_contains;
using fairway::test::failure_of;

constexpr SortFigures some_figures{.quota = 8, .in_use = 2, .allocated = 0};

Expression bound(const std::string& text) {
    std::size_t work = 0;
    return Expression{text}.for_group("group_cms.multicore", work);
}

/// The values are those that HTCondor's ClassAd library 25.7.2 gives.
SCENARIO(sort_expressions_have_classad_values) {
    using Whole = std::int64_t;
    for (const auto& [text, expected] : std::initializer_list<std::pair<const char*, Value>>{
             {R"(1 + 2 * 3 - -4 % 3)", Whole{8}},
             {R"(7 / 2)", Whole{3}},
             {R"(7 / 2.0)", 3.5},
             {R"(1 / 0)", Error{}},
             {R"(GroupQuota / GroupResourcesAllocated)", Error{}},
             {R"(groupresourcesinuse / MY.GroupQuota)", 0.25},
             {R"(3.4e+38)", 3.4e38},
             {R"(1 /* one */ + 2 // two)", Whole{3}},
             {R"(AccountingGroup == "GROUP_CMS.multicore")", true},
             {R"(AccountingGroup =?= "GROUP_CMS.multicore")", false},
             {R"(GroupQuota is 8)", false},
             {R"(undefined isnt 1)", true},
             {R"(undefined == 1)", Undefined{}},
             {R"("a" < 1)", Error{}},
             {R"(undefined && false)", false},
             {R"(undefined || true)", true},
             {R"(undefined || false)", Undefined{}},
             {R"(false && error)", false},
             {R"(!(GroupQuota > 0))", false},
             {R"(IFTHENELSE(undefined, 1, 2))", Undefined{}},
             {R"(ifThenElse(GroupQuota, 1, error))", Whole{1}},
             {R"(false ? 1 : GroupQuota < 9 ? 2 : 3)", Whole{2}},
             {R"(undefined ?: 5)", Whole{5}},
             {R"(regexp("multicore", AccountingGroup))", true},
             {R"(regexp("^CMS", AccountingGroup, "i"))", false},
             {R"(regexp("_(ATLAS|CMS)\.[a-z]{4,}$", AccountingGroup, "i"))", true},
             {R"(regexp("\d+", AccountingGroup))", false},
             {R"(strcat(toLower("A"), 1, substr(AccountingGroup, -4)))", std::string{"a1core"}},
             {R"(isUndefined(GroupQuota + undefined))", true},
             {R"(int(-2.7) + real("0.5"))", -1.5},
         }) {
        ck_assert_msg(bound(text).evaluate(some_figures) == expected, "%s", text);
    }
}

SCENARIO(sort_expressions_know_lists_and_single_quotes) {
    EXPECT_NEAR(bound("stringListMember(AccountingGroup, 'a, group_cms.multicore')").sort_key({}),
                1, 0);
    EXPECT_NEAR(bound("stringListMember(AccountingGroup, 'group_cms')").sort_key({}), 0, 0);
}

SCENARIO(a_sort_key_that_is_no_number_goes_last) {
    for (const char* text : {"undefined", "'text'", "1 / 0", "0.0 / GroupResourcesAllocated"}) {
        EXPECT_NEAR(bound(text).sort_key(some_figures), std::numeric_limits<float>::max(), 0);
    }
}

SCENARIO(bad_sort_expressions_are_refused_with_the_cause) {
    std::string sum = "1";
    while (sum.size() <= expression_size_limit) sum += "+1";
    for (const auto& [text, message] : std::initializer_list<std::pair<std::string, const char*>>{
             {"", "add a value"},
             {"(1", "add ')'"},
             {"1 2", "expected an operator at '2'"},
             {"GroupQuota = 1", "expected an operator at '='"},
             {"'open", "no closing '"},
             {"1 /* open", "no closing */"},
             {"time()", "no function 'time'"},
             {"ifThenElse(1, 2)", "at least 3"},
             {"strcat(GroupQuota)", "AccountingGroup and constants only"},
             {"regexp('(a', AccountingGroup)", "missing closing parenthesis"},
             {"regexp('(a)\\2', AccountingGroup)", "non-existent subpattern"},
             {"regexp('((a{99}){99}){99}', AccountingGroup)", "too large"},
             {std::string(201, '(') + "1" + std::string(201, ')'), "deeper than 200"},
             {sum, "longer than 16384"},
         }) {
        expect_contains(failure_of([&text = text] { return bound(text); }), message);
    }
}

SCENARIO(patterns_are_those_of_pcre2) {
    std::size_t work = 0;
    ck_assert(pattern_found(R"(^(\w+)\.\1$)", "cms.cms", false, work));
    ck_assert(!pattern_found("cms(?!_test)", "group_cms_test", false, work));
    ck_assert(pattern_found("[[:upper:]]\\b", "caf\xe9 X", false, work));
    ck_assert(pattern_found({}, {}, false, work));
    ck_assert_uint_gt(work, 0);
}

SCENARIO(a_search_that_would_stall_the_controller_is_given_up) {
    // The second stays under PCRE2's own limit at each position in the text.
    for (const char* const pattern : {"^(a*)*(a|aa)+[bc]", "(a|a){12}[bc]"}) {
        std::size_t work = 0;
        const auto search = [&] {
            return pattern_found(pattern, std::string(1000, 'a'), false, work);
        };
        expect_contains(failure_of(search), "make its pattern simpler");
    }
}

}  // namespace
}  // namespace fairway::htcondor::test
