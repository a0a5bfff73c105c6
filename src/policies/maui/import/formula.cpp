// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "policies/maui/import/steps.hpp"

namespace fairway::maui {
namespace {

constexpr double largest_target = 1e18;

bool is_component_weight(std::string_view key) {
    return std::ranges::any_of(
        components, [key](const auto& one) { return key == std::string{one.key} + "Weight"; });
}

void put_integer(MauiSite& site, Record& line, const Item* item, const std::string& key) {
    const auto number = site.integer(item);
    if (!number) return;
    const std::string value = std::to_string(number->value);
    site.put(item->id, line, key, value);
    if (value == item->value) return;
    site.settle(item->id, Fate::mapped,
                fmt::format("{}={}, which is how Maui reads it", key, value));
}

void put_weights(MauiSite& site, Record& line) {
    for (const auto& [name, item] : site.parameters) {
        const std::optional<std::string> key = weighting_key(name);
        const auto number = leading_integer(item.value);
        if (!key || !number) continue;
        const std::string value = std::to_string(number->value);
        const bool outer = is_component_weight(*key);
        if (outer && number->rest.starts_with('%')) {
            site.put(item.id, line, *key, "10", "Maui makes 10 of any weight that ends in %");
        } else if (!outer && number->value == -1 && key->ends_with("Weight")) {
            site.put(item.id, line, *key, value, "Maui took -1, and only that, for no value");
        } else if (!outer && std::abs(number->value) > std::numeric_limits<int>::max()) {
            site.put(item.id, line, *key, value, "Maui cut it to 32 bits");
        } else if (*key == "BypassWeight") {
            site.put(item.id, line, *key, value,
                     "any start of a lower job counts, backfilled or not");
        } else if (*key == "DiskWeight") {
            site.put(item.id, line, *key, value, "a job's disk is its --tmp");
        } else {
            put_integer(site, line, &item, *key);
        }
    }
    std::ranges::sort(line, {}, &Assignment::line);
}

void put_metric(MauiSite& site, Record& line, const Item& item) {
    const std::string name = item.value.substr(0, item.value.find('%'));
    if (name == "DEDICATEDPS" || name == "DEDICATEDPES" || is_true(name)) {
        site.put(item.id, line, "FSPolicy",
                 name == "DEDICATEDPES" ? "DedicatedPES" : "DedicatedPS");
    } else if (name == "UTILIZEDPS") {
        line.push_back({"FSPolicy", "DedicatedPS", item.id});
        site.settle(item.id, Fate::not_mappable,
                    "slurmctld does not know the CPU time of running jobs, so allocated time "
                    "counts in its place: FSPolicy=DedicatedPS");
    } else {
        const auto working = working_name(name);
        site.settle(item.id, Fate::no_effect,
                    fmt::format("it leaves fair share off; Maui reads {}",
                                working.value_or("DEDICATEDPS, DEDICATEDPES or UTILIZEDPS")));
        return;
    }
    if (name != item.value) line.push_back({"FSRelative", "yes", item.id});
}

void put_windows(MauiSite& site, Record& line) {
    if (const Item* const item = site.parameter("FSPOLICY")) put_metric(site, line, *item);
    const Item* const interval = site.parameter("FSINTERVAL");
    if (const auto span = site.time(interval); span && *span > Seconds{0}) {
        site.put(interval->id, line, "FSInterval", slurm_time(*span));
    }
    const Item* const depth = site.parameter("FSDEPTH");
    if (const auto count = site.integer(depth); count && count->value > 0) {
        site.put(depth->id, line, "FSDepth",
                 std::to_string(std::min<std::int64_t>(count->value, deepest_history)));
    }
    if (const Item* const item = site.parameter("FSDECAY")) {
        const auto decay = leading_decimal(item->value);
        if (decay && decay->value >= 0 && decay->value <= 1 && decay->rest.empty()) {
            site.put(item->id, line, "FSDecay", fmt::format("{}", decay->value));
        } else {
            site.settle(item->id, Fate::not_mappable, "write a number from 0 to 1, such as 0.8");
        }
    }
}

void put_rest(MauiSite& site, Record& line) {
    if (const Item* const item = site.parameter("XFMINWCLIMIT")) {
        if (const auto span = site.time(item))
            site.put(item->id, line, "XFMinWCLimit", slurm_time(*span));
    }
    const Item* const rejects = site.parameter("REJECTNEGPRIOJOBS");
    const bool rejecting = rejects != nullptr && is_true(rejects->value);
    if (const Item* const item = site.parameter("ENABLENEGJOBPRIORITY")) {
        site.put(item->id, line, "EnableNegJobPriority",
                 rejecting || is_true(item->value) ? "yes" : "no");
    } else if (rejecting) {
        line.push_back({"EnableNegJobPriority", "yes", rejects->id});
    }
    if (rejecting) {
        site.settle(rejects->id, Fate::not_mappable,
                    "a job below zero is ranked last, but may still start");
    } else if (rejects != nullptr) {
        site.settle(rejects->id, Fate::mapped, "jobs below zero may start");
    }
    if (const Item* const item = site.parameter("JOBPRIOACCRUALPOLICY")) {
        if (item->value == "ALWAYS") {
            site.put(item->id, line, "WaitFrom", "eligible",
                     "Slurm decides when a job is eligible");
        } else if (item->value == "QUEUEPOLICY" || item->value == "FULLPOLICY") {
            site.put(item->id, line, "WaitFrom", "accrue",
                     "holds, dependencies and accrue limits stop the clock; running limits do not");
        } else {
            site.settle(item->id, Fate::no_effect, "Maui reads ALWAYS, QUEUEPOLICY or FULLPOLICY");
        }
    }
    if (const std::string plain = site.slurm_qos("DEFAULT"); plain != "normal") {
        line.push_back({"UnrequestedQOS", plain});
    }
}

std::optional<Leading<double>> target(MauiSite& site, const Item* item) {
    if (item == nullptr) return std::nullopt;
    const auto number = leading_decimal(item->value);
    if (number && number->value >= 0 && number->value <= largest_target) return number;
    site.settle(item->id, Fate::no_effect, "it is not a positive number");
    return std::nullopt;
}

void put_share_target(MauiSite& site, Record& line, const Item* item) {
    const auto number = target(site, item);
    if (!number) return;
    const std::string_view mark = number->rest.substr(0, 1);
    if (mark == "^" || mark == "%") {
        line.push_back({"FSTarget", "none"});
        site.settle(item->id, Fate::not_mappable,
                    "a cap that stops jobs; the nearest is a GrpTRESMins limit");
        return;
    }
    site.put(item->id, line, "FSTarget",
             fmt::format("{}{}", number->value, mark == "+" || mark == "-" ? mark : ""));
}

void put_service_goals(MauiSite& site, Record& line, const Items& items) {
    put_integer(site, line, find_item(items, "QTWEIGHT"), "QTWeight");
    put_integer(site, line, find_item(items, "XFWEIGHT"), "XFWeight");
    const Item* item = find_item(items, "XFTARGET");
    if (const auto number = target(site, item))
        site.put(item->id, line, "XFTarget", fmt::format("{}", number->value));
    item = find_item(items, "QTTARGET");
    const auto wait = site.time(item);
    if (!wait) return;
    site.put(item->id, line, "QTTarget", slurm_time(*wait), "as Maui meant it, not as it ran");
    site.warn("queue-time-target", item->id,
              "Maui misreads QTTARGET and compares it with the date, so every job of this QOS "
              "had the whole target term at once. Here the term rises as the wait nears the "
              "target. For the old order, raise this QOS's Priority.");
}

/// These are settled with Slurm's own lists.
void put_access(Record& line, const Section& section) {
    const std::vector<std::string>& names = section.allowed.names;
    if (!section.default_qos.empty()) line.push_back({"QDef", section.default_qos});
    const bool implied = names == std::vector{section.default_qos} && section.allowed.mark.empty();
    if (names.empty() || implied) return;
    line.push_back({"QList", fmt::format("{}{}", fmt::join(names, ","), section.allowed.mark)});
}

void write_sections(MauiSite& site, Kind kind) {
    std::string comment = capitals(kinds[kind].key) + "CFG";
    for (const Section& section : site.sections[kind]) {
        Record line{{std::string{kinds[kind].key}, section.name, section.id}};
        put_integer(site, line, find_item(section.items, "PRIORITY"), "Priority");
        put_share_target(site, line, find_item(section.items, "FSTARGET"));
        put_integer(site, line, find_item(section.items, "CLASSWEIGHT"), "ClassWeight");
        put_service_goals(site, line, section.items);
        put_access(line, section);
        if (line.size() == 1 && kind != Kind::qos) continue;
        site.policy.push_back({line, std::exchange(comment, "")});
    }
}

}  // namespace

void write_formula(MauiSite& site) {
    Record settings;
    put_weights(site, settings);
    put_windows(site, settings);
    put_rest(site, settings);
    for (Assignment& setting : settings) site.policy.push_back({{std::move(setting)}});
    // First, since a job may fall back on the earliest QOS that was defined.
    write_sections(site, Kind::qos);
    Record access;
    put_access(access, site.system);
    if (!access.empty()) site.policy.push_back({access, "For every job"});
    for (const Kind kind : {Kind::job_class, Kind::account, Kind::group, Kind::user}) {
        write_sections(site, kind);
    }
}

}  // namespace fairway::maui
