// SPDX-License-Identifier: GPL-2.0-or-later
#include <map>
#include <utility>

#include "analysis/lint/lint.hpp"
#include "base/closest_name.hpp"
#include "base/duration.hpp"
#include "base/text.hpp"
#include "config/parameters.hpp"
#include "config/slurm_settings.hpp"
#include "config/slurm_values.hpp"
#include "engine/policy.hpp"
#include "model/credentials.hpp"
#include "rules/in_force.hpp"

namespace fairway::lint {
namespace {

/// Lint does not know all of Slurm's keys, so it refuses only slips for those that it reads.
void check_key(Review& review, const Written& setting, const std::vector<std::string>& known) {
    if (is_among(setting.key, known)) return;
    const std::string key = lower_case(setting.key);
    const auto meant = closest_name(key, known);
    if (!meant && !key.starts_with("priority") && !key.starts_with("fairshare")) return;
    review.report("unknown-key", setting.origin,
                  "Slurm has no setting {}, and will not start with it{}", excerpt(setting.key),
                  meant ? "; did you mean '" + *meant + "'?" : "; remove it");
}

void check_keys(Review& review) {
    const std::vector<std::string> of_partitions{"Priority", "PriorityJobFactor", "PriorityTier",
                                                 "TRESBillingWeights"};
    std::vector<std::string> known = priority_setting_names();
    known.insert(known.end(), {"PriorityType", "PrioritySiteFactorParameters",
                               "PrioritySiteFactorPlugin", "SchedulerParameters"});
    std::vector<std::string> read = known;
    read.insert(read.end(), {"PreemptMode", "PreemptType"});
    // Lint reads the first three, and must not take the others for slips.
    for (const std::string_view ending :
         list_entries("Enforce,TRES,Type,Host,Loc,Pass,Port,User")) {
        read.push_back("AccountingStorage" + std::string{ending});
    }
    std::map<std::string, const Written*> earlier;
    for (const Written& setting : review.site.origins.settings) {
        if (is_among(setting.key, of_partitions)) {
            review.report("unknown-key", setting.origin,
                          "{} belongs to a partition, and Slurm will not start with it here; if "
                          "the line was wrapped, end the one above with a backslash",
                          setting.key);
            continue;
        }
        if (!review.site.is_report) check_key(review, setting, read);
        if (!is_among(setting.key, known)) continue;
        const Written* const first = std::exchange(earlier[lower_case(setting.key)], &setting);
        if (first == nullptr || equal_ignoring_case(first->value, setting.value)) continue;
        review.report("repeated-setting", setting.origin,
                      "this {} replaces the {} of {}:{}, and the two do not add up; keep one line",
                      setting.key, excerpt(first->value), first->origin.file, first->origin.line);
    }
    for (const auto& [name, settings] : review.site.origins.partitions) {
        for (const Written& setting : settings) check_key(review, setting, of_partitions);
    }
}

void check_flags(Review& review) {
    const Written* const flags = last_written(review.site.origins.settings, "PriorityFlags");
    if (flags == nullptr) return;
    const std::vector<std::string>& names = priority_flag_names();
    for (const std::string_view entry : list_entries(flags->value)) {
        if (is_among(entry, names)) continue;
        // Slurm looks for each flag anywhere in the text, and the longer name wins.
        std::string effect = "silently ignores it";
        for (const std::string& name : names) {
            const bool found = lower_case(entry).find(lower_case(name)) != std::string::npos;
            if (found && name != "FAIR_TREE") effect = "reads it as " + name;
        }
        const std::string hint = did_you_mean(entry, names);
        review.report("unknown-flag", flags->origin,
                      "PriorityFlags has no entry {}, and Slurm {}{}", excerpt(entry), effect,
                      hint.empty() ? "; remove it" : hint);
    }
}

/// scontrol spells a bare 7 as 00:07:00, also in the slurm.conf that it writes.
bool was_likely_bare(const Review& review, std::string_view key, Seconds span) {
    if (span == Seconds{0} || span >= std::chrono::hours{1} ||
        weights_in_force(review.site).fair_share == 0) {
        return false;
    }
    // As days, these would be whole weeks.
    if (span % std::chrono::minutes{7} == Seconds{0}) return true;
    const Seconds half_life = review.settings.half_life;
    return key == "PriorityMaxAge" &&
           (review.site.is_report || review.site.origins.settings.empty()) &&
           (half_life == Seconds{0} || half_life >= std::chrono::days{1});
}

void check_minutes(Review& review, std::string_view key, Seconds span) {
    const Written* const setting = last_written(review.site.origins.settings, key);
    const std::string_view text = setting == nullptr ? "" : std::string_view{setting->value};
    const auto fields = split(text, ':');
    const auto count = parse_number<std::uint32_t>(fields.front()).value_or(0);
    const auto as_written = parse_slurm_time(text);
    // A count of minutes such as 1440 or 10080 is meant.
    if (as_written && count > 0 && count < 120 && fields.size() < 3) {
        review.report("minutes-not-days", setting->origin, "{}={} is {}, not {} {}; write {}{}",
                      key, text, in_words(*as_written), count,
                      fields.size() == 1 ? "days" : "hours", text,
                      fields.size() == 1 ? "-0" : ":00");
    } else if (was_likely_bare(review, key, span)) {
        review.report("minutes-not-days", review.at(key),
                      "{0} after {1}, which is what a bare {2} in slurm.conf means; for {2} days, "
                      "write {3}={2}-0",
                      key == "PriorityMaxAge" ? "a job stops gaining age" : "usage counts half",
                      in_words(span), span / std::chrono::minutes{1}, key);
    }
}

void check_octal_weights(Review& review) {
    for (const Written& setting : review.site.origins.settings) {
        const std::string& text = setting.value;
        if (!lower_case(setting.key).starts_with("priorityweight") || !text.starts_with('0') ||
            text.size() > 11 || text.find_first_not_of("01234567") != std::string::npos) {
            continue;
        }
        const std::uint64_t read = slurm_number(text, std::uint64_t{1} << 33);
        if (read == parse_number<std::uint64_t>(text)) continue;
        review.report("leading-zero", setting.origin,
                      "Slurm reads {}={} as octal, which is {}; drop the leading zero", setting.key,
                      text, read);
    }
}

/// Slurm refuses the name, even with a weight of 0.
void check_tracked(Review& review, const Written* weights) {
    if (weights == nullptr) return;
    const std::string_view tracked = review.value("AccountingStorageTRES");
    const std::vector<std::string> built_in = tracked_tres("");
    for (const std::string_view entry : list_entries(weights->value)) {
        if (entry.find('=') == std::string_view::npos) continue;
        const std::string name = lower_case(trimmed(entry.substr(0, entry.find('='))));
        // Slurm adds these by itself.
        const bool implied =
            name.starts_with("bb/") || name == "gres/gpumem" || name == "gres/gpuutil";
        if (implied || is_among(name, built_in) || list_has(tracked, name)) {
            continue;
        }
        review.report("untracked-tres", weights->origin,
                      "{} has a weight, but Slurm does not track it and refuses the weights; "
                      "correct the name, or add it to AccountingStorageTRES",
                      excerpt(name));
    }
}

void check_parameters(Review& review) {
    const std::string_view text = review.value("PriorityParameters");
    const ParsedParameters parsed = parse_parameters(text, policy_names());
    const auto is_set = [](const Parameters& one) {
        return one.calc_period || one.interleave || one.policy != default_policy ||
               !one.pools.empty() || !one.refund_states.empty();
    };
    const Snapshot& snapshot = review.site.snapshot;
    // Fairway may stand in for stock from a folder of PluginDir.
    if (is_set(parsed.parameters) && !is_set(review.settings.parameters) &&
        (review.knows("PluginDir") || runs_basic(snapshot))) {
        review.report("wrong-plugin", review.at("PriorityParameters"),
                      "{} ignores PriorityParameters={}; set PriorityType=priority/fairway",
                      snapshot.plugin, without_credentials(text));
    }
    // Another plugin may have parameters of its own.
    if (!snapshot.plugin.empty() &&
        !list_has("priority/fairway,priority/multifactor", snapshot.plugin)) {
        return;
    }
    for (const std::string& problem : parsed.problems) {
        review.report("bad-parameter", review.at("PriorityParameters"), "{}", problem);
    }
}

}  // namespace

void check_spelling(Review& review) {
    check_keys(review);
    check_flags(review);
    check_minutes(review, "PriorityMaxAge", review.settings.max_age);
    check_minutes(review, "PriorityDecayHalfLife", review.settings.half_life);
    check_octal_weights(review);
    if (!review.knows("AccountingStorageTRES")) return;
    check_tracked(review, last_written(review.site.origins.settings, "PriorityWeightTRES"));
    for (const Partition& partition : review.cluster.partitions) {
        check_tracked(review, review.written(partition, "TRESBillingWeights"));
    }
}

bool check_plugin(Review& review) {
    const SiteView& site = review.site;
    check_parameters(review);
    const Origin origin = review.at("PriorityType");
    const bool weighted = review.sets_any_weight();
    if (runs_basic(site)) {
        if (!weighted) return false;
        review.report("wrong-plugin", origin,
                      "priority/basic starts jobs in the order of submission and ignores every "
                      "weight; remove the weights, or set PriorityType=priority/fairway or "
                      "priority/multifactor");
    } else if (site.snapshot.plugin.empty() && weighted && review.knows("PriorityType")) {
        review.report("wrong-plugin", origin,
                      "without PriorityType, Slurm before 23.11 ignores every weight; set "
                      "PriorityType=priority/fairway or priority/multifactor");
    }
    return !runs_basic(site);
}

}  // namespace fairway::lint
