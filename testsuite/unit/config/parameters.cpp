// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/parameters.hpp"

#include "support/check.hpp"

constexpr std::string_view policies[] = {"multifactor", "htcondor", "maui"};

namespace fairway::test {
namespace {

SCENARIO(without_parameters_it_is_multifactor_at_slurms_period) {
    const auto [parameters, problems] = parse_parameters("", policies);
    ck_assert(problems.empty() && !parameters.interleave);
    ck_assert(parameters.policy == default_policy);
    ck_assert(Settings{.parameters = parameters}.period() == std::chrono::minutes{5});
}

SCENARIO(parameters_ignore_letter_case_and_spaces) {
    const auto [parameters, problems] =
        parse_parameters(" Calc_Period = 5 ,,INTERLEAVE,", policies);
    ck_assert(problems.empty() && parameters.interleave);
    ck_assert(Settings{.parameters = parameters}.period() == Seconds{5});
    ck_assert(parse_parameters("policy=HTCondor", policies).parameters.policy == "htcondor");
    ck_assert(parse_parameters("policy=htcondor,policy=maui", policies).parameters.policy ==
              "maui");
}

SCENARIO(a_bad_parameter_is_named_and_the_rest_still_count) {
    for (const std::string bad :
         {"calc_period=0", "calc_period=-5", "calc_period=5s", "calc_period=604801", "calc_period",
          "policy=moab", "policy", "interleave=no", "half_life=3", "="}) {
        const auto [parameters, problems] =
            parse_parameters("calc_period=9," + bad + ",policy=maui", policies);
        ck_assert_uint_eq(problems.size(), 1);
        expect_contains(problems[0], "ignoring '" + bad + "': ");
        ck_assert(parameters.calc_period == Seconds{9} && parameters.policy == "maui");
    }
}

SCENARIO(interleave_is_refused_under_another_policy) {
    const auto [parameters, problems] = parse_parameters("interleave,policy=maui", policies);
    ck_assert(!parameters.interleave && parameters.policy == "maui");
    expect_contains(problems.at(0), "belongs to policy=multifactor");
}

}  // namespace
}  // namespace fairway::test
