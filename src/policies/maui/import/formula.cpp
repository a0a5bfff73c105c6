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

class FormulaWriter {
public:
    explicit FormulaWriter(MauiSite& site) : site_(site) {}

    void run() {
        write_weights();
        write_windows();
        write_rest();
        for (Assignment& setting : record_) site_.policy.push_back({{std::move(setting)}});
        // First, since a job may fall back on the earliest QOS that was defined.
        write_sections(Kind::qos);
        record_.clear();
        put_access(site_.system);
        if (!record_.empty()) site_.policy.push_back({record_, "For every job"});
        for (const Kind kind : {Kind::job_class, Kind::account, Kind::group, Kind::user}) {
            write_sections(kind);
        }
    }

private:
    /// With a remark, the setting counts as approximated.
    void put(const Item& item, const std::string& key, const std::string& value,
             std::string_view remark = "") {
        record_.push_back({key, value, item.id});
        site_.carry_over(item.id, key + '=' + value, remark);
    }

    void put_integer(const Item* item, const std::string& key) {
        const auto number = site_.integer(item);
        if (!number) return;
        const std::string value = std::to_string(number->value);
        put(*item, key, value);
        if (value == item->value) return;
        site_.settle(item->id, Fate::mapped,
                     fmt::format("{}={}, which is how Maui reads it", key, value));
    }

    void write_weights() {
        for (const auto& [name, item] : site_.parameters) {
            const std::optional<std::string> key = weighting_key(name);
            const auto number = leading_integer(item.value);
            if (!key || !number) continue;
            const std::string value = std::to_string(number->value);
            const bool outer = is_component_weight(*key);
            if (outer && number->rest.starts_with('%')) {
                put(item, *key, "10", "Maui makes 10 of any weight that ends in %");
            } else if (!outer && number->value == -1 && key->ends_with("Weight")) {
                put(item, *key, value, "Maui took -1, and only that, for no value");
            } else if (!outer && std::abs(number->value) > std::numeric_limits<int>::max()) {
                put(item, *key, value, "Maui cut it to 32 bits");
            } else if (*key == "BypassWeight") {
                put(item, *key, value, "any start of a lower job counts, backfilled or not");
            } else if (*key == "DiskWeight") {
                put(item, *key, value, "a job's disk is its --tmp");
            } else {
                put_integer(&item, *key);
            }
        }
        std::sort(record_.begin(), record_.end(),
                  [](const auto& left, const auto& right) { return left.line < right.line; });
    }

    void write_metric(const Item& item) {
        const std::string name = item.value.substr(0, item.value.find('%'));
        if (name == "DEDICATEDPS" || name == "DEDICATEDPES" || is_true(name)) {
            put(item, "FSPolicy", name == "DEDICATEDPES" ? "DedicatedPES" : "DedicatedPS");
        } else if (name == "UTILIZEDPS") {
            record_.push_back({"FSPolicy", "DedicatedPS", item.id});
            site_.settle(item.id, Fate::not_mappable,
                         "slurmctld does not know the CPU time of running jobs, so allocated time "
                         "counts in its place: FSPolicy=DedicatedPS");
        } else {
            const auto working = working_name(name);
            site_.settle(item.id, Fate::no_effect,
                         fmt::format("it leaves fair share off; Maui reads {}",
                                     working.value_or("DEDICATEDPS, DEDICATEDPES or UTILIZEDPS")));
            return;
        }
        if (name != item.value) record_.push_back({"FSRelative", "yes", item.id});
    }

    void write_windows() {
        if (const Item* const item = site_.parameter("FSPOLICY")) write_metric(*item);
        const Item* const interval = site_.parameter("FSINTERVAL");
        if (const auto span = site_.time(interval); span && *span > Seconds{0}) {
            put(*interval, "FSInterval", slurm_time(*span));
        }
        const Item* const depth = site_.parameter("FSDEPTH");
        if (const auto count = site_.integer(depth); count && count->value > 0) {
            put(*depth, "FSDepth",
                std::to_string(std::min<std::int64_t>(count->value, deepest_history)));
        }
        if (const Item* const item = site_.parameter("FSDECAY")) {
            const auto decay = leading_decimal(item->value);
            if (decay && decay->value >= 0 && decay->value <= 1 && decay->rest.empty()) {
                put(*item, "FSDecay", fmt::format("{}", decay->value));
            } else {
                site_.settle(item->id, Fate::not_mappable,
                             "write a number from 0 to 1, such as 0.8");
            }
        }
    }

    void write_rest() {
        if (const Item* const item = site_.parameter("XFMINWCLIMIT")) {
            if (const auto span = site_.time(item)) put(*item, "XFMinWCLimit", slurm_time(*span));
        }
        const Item* const rejects = site_.parameter("REJECTNEGPRIOJOBS");
        const bool rejecting = rejects != nullptr && is_true(rejects->value);
        if (const Item* const item = site_.parameter("ENABLENEGJOBPRIORITY")) {
            put(*item, "EnableNegJobPriority", rejecting || is_true(item->value) ? "yes" : "no");
        } else if (rejecting) {
            record_.push_back({"EnableNegJobPriority", "yes", rejects->id});
        }
        if (rejecting) {
            site_.settle(rejects->id, Fate::not_mappable,
                         "a job below zero is ranked last, but may still start");
        } else if (rejects != nullptr) {
            site_.settle(rejects->id, Fate::mapped, "jobs below zero may start");
        }
        if (const Item* const item = site_.parameter("JOBPRIOACCRUALPOLICY")) {
            if (item->value == "ALWAYS") {
                put(*item, "WaitFrom", "eligible", "Slurm decides when a job is eligible");
            } else if (item->value == "QUEUEPOLICY" || item->value == "FULLPOLICY") {
                put(*item, "WaitFrom", "accrue",
                    "holds, dependencies and accrue limits stop the clock; running limits do not");
            } else {
                site_.settle(item->id, Fate::no_effect,
                             "Maui reads ALWAYS, QUEUEPOLICY or FULLPOLICY");
            }
        }
        if (const std::string plain = site_.slurm_qos("DEFAULT"); plain != "normal") {
            record_.push_back({"UnrequestedQOS", plain});
        }
    }

    std::optional<Leading<double>> target(const Item* item) {
        if (item == nullptr) return std::nullopt;
        const auto number = leading_decimal(item->value);
        if (number && number->value >= 0 && number->value <= largest_target) return number;
        site_.settle(item->id, Fate::no_effect, "it is not a positive number");
        return std::nullopt;
    }

    void put_share_target(const Item* item) {
        const auto number = target(item);
        if (!number) return;
        const std::string_view mark = number->rest.substr(0, 1);
        if (mark == "^" || mark == "%") {
            record_.push_back({"FSTarget", "none"});
            site_.settle(item->id, Fate::not_mappable,
                         "a cap that stops jobs; the nearest is a GrpTRESMins limit");
            return;
        }
        put(*item, "FSTarget",
            fmt::format("{}{}", number->value, mark == "+" || mark == "-" ? mark : ""));
    }

    void put_service_goals(const Items& items) {
        put_integer(find_item(items, "QTWEIGHT"), "QTWeight");
        put_integer(find_item(items, "XFWEIGHT"), "XFWeight");
        const Item* item = find_item(items, "XFTARGET");
        if (const auto number = target(item))
            put(*item, "XFTarget", fmt::format("{}", number->value));
        item = find_item(items, "QTTARGET");
        const auto wait = site_.time(item);
        if (!wait) return;
        put(*item, "QTTarget", slurm_time(*wait), "as Maui meant it, not as it ran");
        site_.warn("queue-time-target", item->id,
                   "Maui misreads QTTARGET and compares it with the date, so every job of this QOS "
                   "had the whole target term at once. Here the term rises as the wait nears the "
                   "target. For the old order, raise this QOS's Priority.");
    }

    /// These are settled with Slurm's own lists.
    void put_access(const Section& section) {
        const std::vector<std::string>& names = section.allowed.names;
        if (!section.default_qos.empty()) record_.push_back({"QDef", section.default_qos});
        const bool implied =
            names == std::vector{section.default_qos} && section.allowed.mark.empty();
        if (names.empty() || implied) return;
        record_.push_back(
            {"QList", fmt::format("{}{}", fmt::join(names, ","), section.allowed.mark)});
    }

    void write_sections(Kind kind) {
        std::string comment = capitals(kinds[kind].key) + "CFG";
        for (const Section& section : site_.sections(kind)) {
            record_ = {{std::string{kinds[kind].key}, section.name, section.id}};
            put_integer(find_item(section.items, "PRIORITY"), "Priority");
            put_share_target(find_item(section.items, "FSTARGET"));
            put_integer(find_item(section.items, "CLASSWEIGHT"), "ClassWeight");
            put_service_goals(section.items);
            put_access(section);
            if (record_.size() == 1 && kind != Kind::qos) continue;
            site_.policy.push_back({record_, std::exchange(comment, "")});
        }
    }

    MauiSite& site_;
    Record record_;
};

}  // namespace

void write_formula(MauiSite& site) {
    FormulaWriter{site}.run();
}

}  // namespace fairway::maui
