// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/config.hpp"

#include "config/policy_file.hpp"
#include "support/check.hpp"

namespace fairway::htcondor::test {
namespace {

using fairway::test::expect_contains;
using fairway::test::expect_text;
using fairway::test::failure_of;

Config config_from(std::string_view text) {
    return parse_config(parse_policy_file(text, "fairway.conf"));
}

SCENARIO(htcondor_groups_may_come_in_any_order_and_letter_case) {
    const Config config = config_from(
        "group=Atlas.Prod dynamicquota=.75\nGROUP=ATLAS QUOTA=10 acceptsurplus=TRUE\n"
        "Group=x.y Parent=atlas.prod");
    ck_assert_uint_eq(config.groups.size(), 4);
    expect_text(config.groups[1].name, "ATLAS");
    ck_assert(config.groups[1].is_static && config.groups[1].accepts_surplus);
    ck_assert(!config.groups[2].is_static && !config.groups[2].accepts_surplus);
    ck_assert_uint_eq(config.groups[2].parent, 1);
    ck_assert_uint_eq(config.groups[3].parent, 2);
}

SCENARIO(htcondor_mistakes_are_named_with_their_line_and_cure) {
    for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
             {"\nGroup=a DynamicQuota=25", ":2: DynamicQuota=25: give a number from 0 to 1"},
             {"Group=a Quota=1 DynamicQuota=1", "not both"},
             {"Group=a Surplus=yes", "a Group line takes"},
             {"Group=a AcceptSurplus=maybe", "give yes or no"},
             {"Group=a\nGroup=A", ":2: Group=A: line 1 has this group too"},
             {"Group=a.b", "its parent a is no group"},
             {"Group=a Parent=b\nGroup=b Parent=a", "loop"},
             {"Group=root", "takes no line"},
             {"User=ann Floor=4 Ceiling=2", "lower the Floor"},
             {"User=ann Factor=0.5", "from 1 to"},
             {"PoolSize=4\nPoolSize=5", "line 1 sets it too"},
             {"FSWeight=1", "under policy=htcondor a line starts with"},
             {"\n\nGroupSortExpr=RequestCpus", ":3: GroupSortExpr: there is no attribute"},
         }) {
        expect_contains(failure_of([text = text] { return config_from(text); }), message);
    }
}

SCENARIO(htcondor_takes_groups_up_to_the_limit) {
    std::string text;
    for (std::size_t at = 0; at < group_limit; ++at) text += "Group=g" + std::to_string(at) + "\n";
    ck_assert_uint_eq(config_from(text).groups.size(), group_limit + 1);
    expect_contains(failure_of([&] { return config_from(text + "Group=more"); }),
                    "more than 10000");
}

}  // namespace
}  // namespace fairway::htcondor::test
