// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include "base/text.hpp"
#include "model/credentials.hpp"

namespace fairway {
namespace {

constexpr std::uint32_t longest_calc_period = 7 * 86400;
/// Each costs a tree, and a TRES in every record of slurmctld.
constexpr std::size_t most_pools = 100;

bool is_pool_name(std::string_view name) {
    constexpr std::size_t longest = 64;
    return !name.empty() && name.size() <= longest &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos;
}

std::string add_pool_setting(std::string_view value, std::vector<PoolSetting>& pools) {
    const std::size_t colon = std::min(value.find(':'), value.size());
    const std::string name = lower_case(trimmed(value.substr(0, colon)));
    const auto partitions = words_of(value.substr(std::min(colon + 1, value.size())), "+ \t");
    if (partitions.empty()) return "write pool=NAME:PARTITION, with + between partitions";
    if (!is_pool_name(name)) return "a pool's name is up to 64 letters, digits, _ and -";
    if (name == default_pool_name) {
        return "default is the pool of all other partitions; choose another name";
    }
    auto pool = std::ranges::find(pools, name, &PoolSetting::name);
    if (pool == pools.end()) {
        if (pools.size() == most_pools) return fmt::format("{} pools is the most", most_pools);
        pool = pools.insert(pool, {.name = name});
    }
    for (const std::string_view partition : partitions) {
        if (std::ranges::count(pool->partitions, partition) == 0)
            pool->partitions.emplace_back(partition);
    }
    return {};
}

std::string add_refund_states(std::string_view value, EndStates& states) {
    EndStates all = states;
    for (const std::string_view name : split(value, '+')) {
        const auto state = end_state_named(trimmed(name));
        if (!state || *state == EndState::completed) {
            return fmt::format("the states are {}, with + between them",
                               fmt::join(end_state_names().subspan(1), ", "));
        }
        all.add(*state);
    }
    states = all;
    return {};
}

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
    if (key == "pool") return add_pool_setting(value, parameters.pools);
    if (key == "refund") return add_refund_states(value, parameters.refund_states);
    return "the parameters are calc_period=SECONDS, policy=NAME, interleave, "
           "pool=NAME:PARTITION+PARTITION and refund=STATE+STATE";
}

}  // namespace

std::string written_pool(const PoolSetting& pool) {
    return fmt::format("pool={}:{}", pool.name, fmt::join(pool.partitions, "+"));
}

std::vector<std::string> names_of(EndStates states) {
    std::vector<std::string> names;
    for (std::size_t at = 0; at < end_state_names().size(); ++at) {
        if (states.contains(static_cast<EndState>(at))) names.emplace_back(end_state_names()[at]);
    }
    return names;
}

ParsedParameters parse_parameters(std::string_view text, PolicyNames policies) {
    ParsedParameters result;
    const auto ignore = [&](std::string_view entry, std::string_view cure) {
        result.problems.push_back(
            fmt::format("PriorityParameters: ignoring '{}': {}", entry, cure));
    };
    const std::string shown = without_credentials(text);
    std::string last_key;
    for (const std::string_view piece : split(shown, ',')) {
        const std::string_view entry = trimmed(piece);
        if (entry.empty()) continue;
        std::string cure = apply_parameter(entry, policies, result.parameters);
        const bool is_stray = !cure.empty() && entry.find('=') == std::string_view::npos;
        if (!is_stray) last_key = lower_case(trimmed(entry.substr(0, entry.find('='))));
        if (is_stray && (last_key == "pool" || last_key == "refund")) {
            cure = fmt::format("if it belongs to the {}= before it, join them with +", last_key);
        }
        if (!cure.empty()) ignore(entry, cure);
    }
    if (result.parameters.interleave && result.parameters.policy != default_policy) {
        result.parameters.interleave = false;
        ignore("interleave", fmt::format("it belongs to policy={}", default_policy));
    }
    if (result.parameters.policy == default_policy) return result;
    for (const PoolSetting& pool : std::exchange(result.parameters.pools, {})) {
        ignore(written_pool(pool), fmt::format("policy={} has no pools; they belong to policy={}",
                                               result.parameters.policy, default_policy));
    }
    return result;
}

}  // namespace fairway
