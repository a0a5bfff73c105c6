// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "model/credentials.hpp"

namespace fairway {
namespace {

constexpr std::uint32_t longest_calc_period = 7 * 86400;

/// Applies one entry, or says what is wrong with it.
std::string apply_parameter(std::string_view entry, PolicyNames policies, Parameters& parameters) {
    const auto equals = entry.find('=');
    const std::string key = lower_case(trimmed(entry.substr(0, equals)));
    const auto value = equals == std::string_view::npos ? "" : trimmed(entry.substr(equals + 1));

    if (key == "calc_period") {
        const auto seconds = parse_number<std::uint32_t>(value);
        if (!seconds || *seconds < 1 || *seconds > longest_calc_period) {
            return fmt::format("give whole seconds from 1 to {}", longest_calc_period);
        }
        parameters.calc_period = Seconds{*seconds};
        return {};
    }
    if (key == "policy") {
        for (const std::string_view policy : policies) {
            if (!equal_ignoring_case(value, policy)) continue;
            parameters.policy = policy;
            return {};
        }
        return fmt::format("the policies are {} and {}",
                           fmt::join(policies.first(policies.size() - 1), ", "), policies.back());
    }
    if (key == "interleave") {
        if (equals != std::string_view::npos) return "interleave takes no value";
        parameters.interleave = true;
        return {};
    }
    return "the parameters are calc_period=SECONDS, policy=NAME and interleave";
}

}  // namespace

ParsedParameters parse_parameters(std::string_view text, PolicyNames policies) {
    ParsedParameters result;
    const auto ignore = [&](std::string_view entry, std::string_view cure) {
        result.problems.push_back(
            fmt::format("PriorityParameters: ignoring '{}': {}", entry, cure));
    };
    const std::string shown = without_credentials(text);
    for (const std::string_view piece : split(shown, ',')) {
        const std::string_view entry = trimmed(piece);
        if (entry.empty()) continue;
        const std::string cure = apply_parameter(entry, policies, result.parameters);
        if (!cure.empty()) ignore(entry, cure);
    }
    if (result.parameters.interleave && result.parameters.policy != default_policy) {
        result.parameters.interleave = false;
        ignore("interleave", fmt::format("it belongs to policy={}", default_policy));
    }
    return result;
}

}  // namespace fairway
