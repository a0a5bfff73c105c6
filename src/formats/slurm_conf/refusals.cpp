// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/slurm_conf/refusals.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "base/closest_name.hpp"
#include "base/duration.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "config/assignments.hpp"
#include "config/slurm_settings.hpp"
#include "config/slurm_values.hpp"
#include "model/credentials.hpp"

// Each `..._fault` gives the cause and cure, or nothing for a value that Slurm takes.

namespace fairway {
namespace {

using Words = std::vector<std::string>;

bool begins_with_any(std::string_view text, const Words& beginnings) {
    const std::string lower = lower_case(text);
    return std::ranges::any_of(beginnings,
                               [&](const std::string& one) { return lower.starts_with(one); });
}

bool has_tres_type(std::string_view name) {
    return begins_with_any(name, {"bb/", "fs/", "gres/", "ic/", "license/"});
}

std::string unknown_word(std::string_view word, const Words& known) {
    const std::string hint = did_you_mean(word, known);
    return "Slurm does not know " + excerpt(word) +
           (hint.empty() ? "; it has " + listed(known) : hint);
}

/// Slurm cuts a list at its commas, and trims nothing.
std::string space_fault(std::string_view list) {
    return list.find_first_of(" \t") == std::string_view::npos
               ? ""
               : "Slurm will not start with a space in this list; remove it";
}

std::string weights_fault(std::string_view list) {
    for (const std::string_view entry : words_of(list, ",")) {
        // A number may have spaces before it, and anything after its unit.
        const auto equals = std::min(entry.find('='), entry.size());
        const std::string_view rest = entry.substr(std::min(equals + 1, entry.size()));
        const std::string_view number =
            rest.substr(std::min(rest.find_first_not_of(" \t"), rest.size()));
        std::string fault = space_fault(entry.substr(0, equals));
        if (fault.empty())
            fault = space_fault(number.substr(0, number.find_first_of("KMGTPkmgtp")));
        if (!fault.empty()) return fault;
    }
    return {};
}

/// Without quotes, a space ends a list of weights, and Slurm takes what follows for a setting.
std::string stray_weight_fault(std::string_view key) {
    static const Words built_in = tracked_tres("");
    if (!is_among(key, built_in) && !has_tres_type(key)) return {};
    return "Slurm will not start with a space before this weight; join it to its list with a "
           "comma alone";
}

std::string megabytes_fault(std::string_view text) {
    try {
        static_cast<void>(slurm_number(text, std::numeric_limits<std::int64_t>::max()));
        return {};
    } catch (const std::invalid_argument& fault) {
        return fault.what();
    }
}

std::string enforcement_fault(std::string_view list) {
    const Words known{"all",     "associations", "limits", "nojobs",
                      "nosteps", "qos",          "safe",   "wckeys"};
    for (const std::string_view entry : list_entries(list)) {
        if (list_has("0,no,none", entry)) {
            return "Slurm does not know " + excerpt(entry) +
                   "; to enforce nothing, remove the line";
        }
        if (entry != "1" && entry != "2" && !is_among(entry, known)) {
            return unknown_word(entry, known);
        }
    }
    return space_fault(list);
}

/// How many of the ways to preempt a PreemptMode names.
int ways_to_preempt(std::string_view list) {
    return static_cast<int>(std::ranges::count_if(list_entries(list), [](std::string_view entry) {
        return list_has("cancel,requeue,suspend,on", entry);
    }));
}

std::string preempt_mode_fault(std::string_view list) {
    const Words known{"OFF", "CANCEL", "REQUEUE", "SUSPEND", "GANG", "WITHIN", "PRIORITY"};
    int modes = ways_to_preempt(list);
    for (const std::string_view entry : list_entries(list)) {
        if (list_has("off,cluster", entry)) {
            ++modes;
        } else if (!is_among(entry, known) && !equal_ignoring_case(entry, "on")) {
            return unknown_word(entry, known);
        }
    }
    if (modes > 1) return "give only one of OFF, CANCEL, REQUEUE and SUSPEND";
    if (list_has(list, "gang") && (list_has(list, "within") || list_has(list, "priority"))) {
        return "GANG goes with neither WITHIN nor PRIORITY; remove one";
    }
    return space_fault(list);
}

std::string partition_fault(const Written& setting) {
    const std::string key = lower_case(setting.key);
    const std::string& value = setting.value;
    if (value.empty()) return {};
    if (key == "tresbillingweights") return weights_fault(value);
    if (key == "preemptmode") return preempt_mode_fault(value);
    if (key == "state" && !begins_with_any(value, {"up", "down", "drain", "inactive"})) {
        return unknown_word(value, {"UP", "DOWN", "DRAIN", "INACTIVE"});
    }
    if (key == "defaulttime" && equal_ignoring_case(value, "NONE")) {
        return "only scontrol's output has NONE; for no default, leave the setting out";
    }
    const Words sharing{"NO", "YES", "FORCE", "EXCLUSIVE"};
    if ((key == "oversubscribe" || key == "shared") && !is_among(value, sharing) &&
        !begins_with_any(value, {"yes:", "force:"})) {
        return unknown_word(value, sharing);
    }
    return stray_weight_fault(key);
}

class RefusalFinder {
public:
    explicit RefusalFinder(const SlurmConf& conf) : conf_(&conf) {}

    std::vector<InputError> find() && {
        for (const Written& setting : conf_->valueless) {
            refuse(&setting, "Slurm will not start with an empty value; give one, or remove it");
        }
        for (const Written& setting : conf_->settings) {
            refuse(&setting, stray_weight_fault(setting.key));
        }
        for (const std::string_view key :
             list_entries("DefMemPerCPU,DefMemPerGPU,DefMemPerNode,MaxMemPerCPU,MaxMemPerNode")) {
            check(key, megabytes_fault);
        }
        check("PriorityWeightTRES", weights_fault);
        check("AccountingStorageEnforce", enforcement_fault);
        check_plugin("PriorityType", "priority/", {"basic", "fairway", "multifactor"});
        check_plugin("SchedulerType", "sched/", {"backfill", "builtin"});
        check_plugin("PreemptType", "preempt/", {"none", "partition_prio", "qos"});
        check_plugin("AccountingStorageType", "accounting_storage/", {"none", "slurmdbd"});
        check("PreemptMode", [&](std::string_view list) { return preemption_fault(list); });
        check("AccountingStorageTRES", [&](std::string_view list) { return tracking_fault(list); });
        check_omissions();
        for (const SiteLine& line : conf_->partitions) {
            for (const Written& setting : line) refuse(&setting, partition_fault(setting));
        }
        return std::move(found_);
    }

private:
    [[nodiscard]] const Written* given(std::string_view key) const {
        return last_written(conf_->settings, key);
    }

    [[nodiscard]] std::string_view value(std::string_view key) const {
        return given(key) == nullptr ? std::string_view{} : given(key)->value;
    }

    /// Whether the site is known to leave `key` out.
    [[nodiscard]] bool omits(std::string_view key) const {
        return conf_->is_whole && value(key).empty();
    }

    /// Whether it is known to choose no plugin under `key`.
    [[nodiscard]] bool switches_off(std::string_view key) const {
        return omits(key) || value(key).ends_with("/none");
    }

    void refuse(const Written* setting, const std::string& fault) {
        if (fault.empty()) return;
        found_.emplace_back(setting->origin.file, setting->origin.line,
                            setting->key + ": " + fault);
    }

    template <typename Fault>
    void check(std::string_view key, Fault fault_of) {
        if (!value(key).empty()) refuse(given(key), fault_of(value(key)));
    }

    void check_plugin(std::string_view key, const std::string& kind, const Words& names) {
        check(key, [&](std::string_view plugin) -> std::string {
            const bool has_kind = plugin.starts_with(kind);
            // A plugin is found by its file's name, so letter case counts.
            const std::string_view name = plugin.substr(plugin.find('/') + 1);
            if (has_kind && std::ranges::count(names, name) > 0) return {};
            const std::string refusal = "there is no plugin " + excerpt(plugin);
            if (const auto meant = closest_name(name, names)) {
                return refusal + "; did you mean '" + kind + *meant + "'?";
            }
            // A site that has a plugin of its own would name a folder for it.
            if (has_kind && value("PluginDir").find(':') != std::string_view::npos) return {};
            return refusal + " in Slurm 22.05 or later; after " + kind + " it has " + listed(names);
        });
    }

    [[nodiscard]] std::string preemption_fault(std::string_view mode) const {
        if (std::string fault = preempt_mode_fault(mode); !fault.empty()) return fault;
        if (list_has("suspend,on", mode)) return "SUSPEND needs GANG; write SUSPEND,GANG";
        if (switches_off("PreemptType") &&
            (ways_to_preempt(mode) > 0 || list_has(mode, "within"))) {
            return "Slurm will not start with this and no PreemptType; choose preempt/qos or "
                   "preempt/partition_prio, or remove the line";
        }
        return {};
    }

    [[nodiscard]] std::string tracking_fault(std::string_view list) const {
        const Words built_in = tracked_tres("");
        for (const std::string_view name : list_entries(list)) {
            if (is_among(name, built_in)) continue;
            if (!has_tres_type(name)) {
                return excerpt(name) + " is no TRES; write it as in gres/gpu or license/matlab";
            }
            if (switches_off("AccountingStorageType")) {
                return "Slurm will not start with " + excerpt(name) +
                       " and no slurmdbd; set that up, or remove the entry";
            }
        }
        // A space after a name only makes it another name.
        return list.find(", ") == std::string_view::npos ? "" : space_fault(list);
    }

    void check_omissions() {
        if (parse_slurm_time(value("PriorityDecayHalfLife")) == Seconds{0} &&
            omits("PriorityUsageResetPeriod")) {
            const Origin& origin = given("PriorityDecayHalfLife")->origin;
            found_.emplace_back(origin.file, origin.line,
                                "Slurm will not start with PriorityDecayHalfLife=0 and no "
                                "PriorityUsageResetPeriod; give one, or NONE to keep all usage");
        }
        const std::string_view mode = value("PreemptMode");
        if (list_has("preempt/qos,preempt/partition_prio", value("PreemptType")) &&
            (!mode.empty() || omits("PreemptMode")) && ways_to_preempt(mode) == 0 &&
            preempt_mode_fault(mode).empty()) {
            refuse(given("PreemptType"),
                   "Slurm will not start with this unless the cluster's PreemptMode is CANCEL, "
                   "REQUEUE or SUSPEND,GANG; a partition or QOS may still have OFF");
        }
        if (!value("SchedulerType").ends_with("builtin") &&
            list_has(value("SchedulerParameters"), "max_job_bf") &&
            !list_has(value("SchedulerParameters"), "bf_max_job_test")) {
            refuse(given("SchedulerParameters"), "max_job_bf is gone; write bf_max_job_test");
        }
    }

    const SlurmConf* conf_;
    std::vector<InputError> found_;
};

}  // namespace

std::vector<InputError> refusals_of(const SlurmConf& conf) {
    return conf.is_report ? std::vector<InputError>{} : RefusalFinder{conf}.find();
}

}  // namespace fairway
