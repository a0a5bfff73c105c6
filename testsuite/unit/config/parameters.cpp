// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/parameters.hpp"

#include "support/check.hpp"

namespace fairway::test {
namespace {

SCENARIO(without_parameters_it_is_multifactor_at_slurms_period) {
    const auto [parameters, problems] = parse_parameters("");
    ck_assert(problems.empty() && !parameters.interleave);
    ck_assert(parameters.policy == PolicyName::multifactor);
    ck_assert(Settings{.parameters = parameters}.period() == std::chrono::minutes{5});
}

SCENARIO(parameters_ignore_letter_case_and_spaces) {
    const auto [parameters, problems] = parse_parameters(" Calc_Period = 5 ,,INTERLEAVE,");
    ck_assert(problems.empty() && parameters.interleave);
    ck_assert(Settings{.parameters = parameters}.period() == Seconds{5});
    ck_assert(parse_parameters("policy=HTCondor").parameters.policy == PolicyName::htcondor);
    ck_assert(parse_parameters("policy=htcondor,policy=maui").parameters.policy ==
              PolicyName::maui);
}

SCENARIO(a_bad_parameter_is_named_and_the_rest_still_count) {
    for (const std::string bad :
         {"calc_period=0", "calc_period=-5", "calc_period=5s", "calc_period=604801", "calc_period",
          "policy=moab", "policy", "interleave=no", "half_life=3", "="}) {
        const auto [parameters, problems] =
            parse_parameters("calc_period=9," + bad + ",policy=maui");
        ck_assert_uint_eq(problems.size(), 1);
        expect_contains(problems[0], "ignoring '" + bad + "': ");
        ck_assert(parameters.calc_period == Seconds{9} && parameters.policy == PolicyName::maui);
    }
}

SCENARIO(interleave_is_refused_under_another_policy) {
    const auto [parameters, problems] = parse_parameters("interleave,policy=maui");
    ck_assert(!parameters.interleave && parameters.policy == PolicyName::maui);
    expect_contains(problems.at(0), "belongs to policy=multifactor");
}

}  // namespace
}  // namespace fairway::test
