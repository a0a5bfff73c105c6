// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/slurm_settings.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/text.hpp"
#include "config/assignments.hpp"
#include "config/parameters.hpp"
#include "config/slurm_values.hpp"
#include "model/cluster.hpp"

namespace fairway {
namespace {

/// In the order of `ResetPeriod`.
constexpr std::array<std::string_view, 7> reset_period_names{
    "none", "now", "daily", "weekly", "monthly", "quarterly", "yearly"};

struct SettingInput {
    std::string_view text;
    Settings& settings;
    std::vector<std::string>& tres;
    PolicyNames policies;
};

template <std::uint32_t Weights::*weight>
void read_weight(const SettingInput& in) {
    in.settings.weights.*weight = static_cast<std::uint32_t>(slurm_number(in.text));
}

template <Seconds Settings::*span>
void read_span(const SettingInput& in) {
    in.settings.*span = slurm_minutes(in.text);
}

void read_calc_period(const SettingInput& in) {
    const Seconds period = slurm_minutes(in.text);
    if (period == Seconds{0} || period == unlimited_time) {
        throw std::invalid_argument(excerpt(in.text) + " is no period; give 1 minute or more");
    }
    in.settings.calc_period = period;
}

void read_reset_period(const SettingInput& in) {
    const auto* const found =
        std::find(reset_period_names.begin(), reset_period_names.end(), lower_case(in.text));
    if (found == reset_period_names.end()) {
        throw std::invalid_argument(
            excerpt(in.text) + " is none of NONE, NOW, DAILY, WEEKLY, MONTHLY, QUARTERLY, YEARLY");
    }
    in.settings.reset_period = static_cast<ResetPeriod>(found - reset_period_names.begin());
}

void read_dampening(const SettingInput& in) {
    in.settings.dampening = static_cast<std::uint32_t>(slurm_number(in.text, 0xffff));
}

void read_favor_small(const SettingInput& in) {
    in.settings.favor_small = slurm_boolean(in.text);
}

void read_flags(const SettingInput& in) {
    in.settings.flags = parse_priority_flags(in.text);
}

void read_parameters(const SettingInput& in) {
    in.settings.parameters = parse_parameters(in.text, in.policies).parameters;
}

void read_tres_weights(const SettingInput& in) {
    in.settings.weights.tres = parse_tres_weights(in.text, in.tres);
}

struct SettingReader {
    std::string_view key;
    void (*read)(const SettingInput&);
};

constexpr std::array<SettingReader, 15> setting_readers{{
    {"FairShareDampeningFactor", read_dampening},
    {"PriorityCalcPeriod", read_calc_period},
    {"PriorityDecayHalfLife", read_span<&Settings::half_life>},
    {"PriorityFavorSmall", read_favor_small},
    {"PriorityFlags", read_flags},
    {"PriorityMaxAge", read_span<&Settings::max_age>},
    {"PriorityParameters", read_parameters},
    {"PriorityUsageResetPeriod", read_reset_period},
    {"PriorityWeightAge", read_weight<&Weights::age>},
    {"PriorityWeightAssoc", read_weight<&Weights::association>},
    {"PriorityWeightFairshare", read_weight<&Weights::fair_share>},
    {"PriorityWeightJobSize", read_weight<&Weights::size>},
    {"PriorityWeightPartition", read_weight<&Weights::partition>},
    {"PriorityWeightQOS", read_weight<&Weights::qos>},
    {"PriorityWeightTRES", read_tres_weights},
}};

}  // namespace

std::vector<std::string> priority_setting_names() {
    std::vector<std::string> names;
    names.reserve(setting_readers.size());
    for (const SettingReader& reader : setting_readers) names.emplace_back(reader.key);
    return names;
}

ParsedSettings parse_settings(const std::vector<Assignment>& config, std::vector<std::string>& tres,
                              PolicyNames policies) {
    ParsedSettings result;
    for (const SettingReader& reader : setting_readers) {
        const Assignment* const given = find_assignment(config, reader.key);
        if (given == nullptr || given->value.empty()) continue;
        try {
            reader.read({given->value, result.settings, tres, policies});
        } catch (const std::invalid_argument& failure) {
            result.errors.push_back({static_cast<std::size_t>(given - config.data()),
                                     std::string{reader.key} + ": " + failure.what()});
        }
    }
    return result;
}

std::vector<std::string> tracked_tres(std::string_view accounting_storage_tres) {
    std::vector<std::string> tres = Cluster{}.tres;
    tres.insert(tres.end(), {"fs/disk", "vmem", "pages"});
    for (const std::string_view name : list_entries(accounting_storage_tres)) {
        find_or_add_tres(tres, name);
    }
    return tres;
}

std::string_view name_of(ResetPeriod period) {
    return reset_period_names.at(static_cast<std::size_t>(period));
}

}  // namespace fairway
