// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/sweep.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "config/assignments.hpp"
#include "config/parameters.hpp"
#include "config/slurm_values.hpp"
#include "engine/policy.hpp"
#include "simulator/scheduler_settings.hpp"

namespace fairway::sweep {
namespace {

/// The entry of a list that gives `key` this value; empty for none.
std::string list_entry(const std::string& key, const std::string& value) {
    if (key != "interleave") return value.empty() ? "" : key + '=' + value;
    if (value == "on" || value == "yes") return key;
    if (value.empty() || value == "off" || value == "no") return "";
    throw UsageError("--vary interleave takes on and off, not " + excerpt(value));
}

/// The setting `list` of `conf`, with `entry` in place of its entry for `key`.
std::string with_entry(const SlurmConf& conf, std::string_view list, std::string_view key,
                       std::string_view entry) {
    std::vector<std::string_view> entries;
    for (const Written& setting : conf.settings) {
        if (equal_ignoring_case(setting.key, list)) entries = list_entries(setting.value);
    }
    std::erase_if(entries, [&](std::string_view old) { return list_has(old, key); });
    if (!entry.empty()) entries.push_back(entry);
    return fmt::format("{}", fmt::join(entries, ","));
}

}  // namespace

Sweep::Axis Sweep::parse_axis(const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
        throw UsageError("--vary takes KEY=A,B,C, as in PriorityWeightAge=0,1000, not " +
                         excerpt(text));
    }
    const std::string_view typed = trimmed(std::string_view{text}.substr(0, equals));
    const std::map<std::string, std::vector<std::string>> keys{
        {"", simulator::modelled_settings()},
        {"SchedulerParameters", simulator::modelled_scheduler_parameters()},
        {"PriorityParameters", {"policy", "interleave", "calc_period"}}};
    Axis axis;
    std::vector<std::string> known;
    for (const auto& [list, names] : keys) {
        for (const std::string& name : names) {
            if (equal_ignoring_case(name, typed)) axis = {name, list};
            known.push_back(name);
        }
    }
    if (axis.key.empty()) {
        throw UsageError("--vary: " + excerpt(typed) + " is not a setting that a replay obeys" +
                         did_you_mean(typed, known));
    }
    for (const std::string_view piece : split(std::string_view{text}.substr(equals + 1), ',')) {
        std::string& value = axis.values.emplace_back(trimmed(piece));
        std::replace(value.begin(), value.end(), '+', ',');
        if (axis.list != "PriorityParameters") continue;
        const auto problems =
            parse_parameters(list_entry(axis.key, value), policy_names()).problems;
        if (!problems.empty()) throw UsageError("--vary: " + problems.front());
    }
    return axis;
}

Sweep::Sweep(const std::vector<std::string>& configs, const std::vector<std::string>& varies) {
    for (const std::string& text : varies) {
        Axis axis = parse_axis(text);
        if (std::any_of(axes_.begin(), axes_.end(),
                        [&](const Axis& other) { return other.key == axis.key; })) {
            throw UsageError("--vary names " + axis.key + " twice; list its values once");
        }
        combinations_ = std::min(combinations_ * axis.values.size(), most_runs + 1);
        axes_.push_back(std::move(axis));
    }
    if (configs.size() * combinations_ > most_runs) {
        throw UsageError("the sweep has more than 10,000 runs; vary fewer values");
    }
    for (const std::string& path : configs) configs_.push_back(read_slurm_conf(path));
}

Variant Sweep::operator[](std::size_t position) const {
    Variant variant{.conf = configs_[position / combinations_]};
    std::vector<std::string> words;
    if (configs_.size() > 1 || axes_.empty()) words.push_back(variant.conf.file);
    std::size_t stride = combinations_;
    for (const Axis& axis : axes_) {
        stride /= axis.values.size();
        const std::string& value = axis.values[position / stride % axis.values.size()];
        variant.varied[axis.key] = value;
        words.push_back(axis.key + '=' + value);
        if (!axis.list.empty()) {
            override_setting(
                variant.conf, axis.list,
                with_entry(variant.conf, axis.list, axis.key, list_entry(axis.key, value)),
                "--vary");
        } else {
            override_setting(variant.conf, axis.key, value, "--vary");
            if (value.empty()) variant.conf.settings.pop_back();
        }
    }
    variant.name = fmt::format("{}", fmt::join(words, " "));
    return variant;
}

std::vector<std::string> Sweep::cluster_names() const {
    std::set<std::string> names;
    for (const SlurmConf& conf : configs_) {
        std::string last;
        for (const Written& setting : conf.settings) {
            if (equal_ignoring_case(setting.key, "ClusterName")) last = lower_case(setting.value);
        }
        if (!last.empty()) names.insert(last);
    }
    return {names.begin(), names.end()};
}

std::vector<std::size_t> Sweep::samples() const {
    std::vector<std::size_t> positions;
    for (std::size_t first = 0; first < size(); first += combinations_) {
        positions.push_back(first);
        std::size_t stride = combinations_;
        for (const Axis& axis : axes_) {
            stride /= axis.values.size();
            for (std::size_t at = 1; at < axis.values.size(); ++at) {
                positions.push_back(first + at * stride);
            }
        }
    }
    return positions;
}

}  // namespace fairway::sweep
