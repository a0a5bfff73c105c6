// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <optional>
#include <span>

#include "base/text.hpp"
#include "engine/field.hpp"
#include "policies/maui/rank/rules.hpp"

namespace fairway::maui {
namespace {

constexpr double largest_amount = 1e18;

std::optional<Kind> kind_named_by(const Field& field) {
    if (field.is("Partition")) return Kind::job_class;
    for (const KindName& kind : kinds) {
        if (field.is(kind.key)) return kind.id;
    }
    return std::nullopt;
}

ShareTarget share_target(const Field& field) {
    if (equal_ignoring_case(field.text(), "none")) return {.mode = TargetMode::none};
    ShareTarget target{.line = field.line()};
    std::string_view text = field.text();
    if (text.ends_with('+')) target.mode = TargetMode::floor;
    if (text.ends_with('-')) target.mode = TargetMode::ceiling;
    if (target.mode != TargetMode::plain) text.remove_suffix(1);
    target.percent = parse_number<double>(text).value_or(-1);
    if (target.percent < 0 || target.percent > largest_amount) {
        field.refuse("write a percentage such as 25, or 25+ for a floor, or 25- for a ceiling");
    }
    return target;
}

bool set_weighting(const Field& field, std::string_view stem, Weighting& weighting) {
    if (field.is(stem, "Weight")) {
        weighting.weight = field.whole_number();
        weighting.line = field.line();
    } else if (field.is(stem, "Cap")) {
        weighting.cap = field.whole_number();
    } else {
        return false;
    }
    return true;
}

bool set_window_rule(const Field& field, WindowRules& windows) {
    if (field.is("FSPolicy")) {
        windows.metric = static_cast<Metric>(field.choice({"none", "DedicatedPS", "DedicatedPES"}));
    } else if (field.is("FSRelative")) {
        windows.relative = field.yes();
    } else if (field.is("FSInterval")) {
        windows.interval = field.duration(Seconds{1});
    } else if (field.is("FSDepth")) {
        if (field.integer() < 1 || field.integer() > deepest_history) {
            field.refuse(fmt::format("write a number of windows from 1 to {}", deepest_history));
        }
        windows.depth = static_cast<unsigned>(field.integer());
    } else if (field.is("FSDecay")) {
        windows.decay = field.number(1);
    } else {
        return false;
    }
    return true;
}

bool set_service_goal(const Field& field, Credential& qos) {
    if (field.is("QTWeight")) {
        qos.queue_time_weight = field.whole_number();
    } else if (field.is("XFWeight")) {
        qos.expansion_weight = field.whole_number();
    } else if (field.is("QTTarget")) {
        qos.queue_time_target = field.duration(Seconds{0});
        qos.queue_time_target_line = field.line();
    } else if (field.is("XFTarget")) {
        qos.expansion_target = field.number(largest_amount);
        qos.expansion_target_line = field.line();
    } else {
        return false;
    }
    return true;
}

Index add_credential(Kind kind, std::string_view name, const Field& field, Rules& rules) {
    const Index position = rules.credentials[kind].add(canonical_name(kind, name), field.line());
    if (kind == Kind::qos && position >= most_qos) {
        field.refuse(fmt::format("at most {} QOS can be named; remove some", most_qos - 1));
    }
    return position;
}

bool set_access(const Field& field, QosAccess& access, Rules& rules) {
    if (field.is("QDef")) {
        access.default_qos = add_credential(Kind::qos, field.name(), field, rules);
        access.list.set(access.default_qos);
        return true;
    }
    if (!field.is("QList")) return false;
    std::string_view names = field.text();
    access.mode = ListMode::adds;
    if (names.ends_with('&')) access.mode = ListMode::restricts;
    if (names.ends_with('^')) access.mode = ListMode::replaces;
    if (access.mode != ListMode::adds) names.remove_suffix(1);
    access.list.reset();
    if (access.default_qos != 0) access.list.set(access.default_qos);
    for (const std::string_view name : split(names, ',')) {
        if (name.empty() || name.find_first_of("=:&^ ") != std::string_view::npos) {
            field.refuse("write QOS names between commas, with any & or ^ at the very end");
        }
        access.list.set(add_credential(Kind::qos, name, field, rules));
    }
    return true;
}

void set_attribute(const Field& field, Kind kind, Credential& entry, Rules& rules) {
    if (field.is("Priority")) {
        entry.priority = field.whole_number();
        entry.priority_line = field.line();
    } else if (field.is("FSTarget")) {
        entry.target = share_target(field);
    } else if (kind == Kind::group && field.is("ClassWeight")) {
        entry.class_weight = field.whole_number();
    } else if (!(kind == Kind::qos ? set_service_goal(field, entry)
                                   : set_access(field, entry.access, rules))) {
        field.refuse(fmt::format(
            "a {} line takes Priority, FSTarget, {}{}", kinds[kind].key,
            kind == Kind::group ? "ClassWeight, " : "",
            kind == Kind::qos ? "QTWeight, XFWeight, QTTarget and XFTarget" : "QDef and QList"));
    }
}

void set_global(const Field& field, Rules& rules) {
    for (const ComponentName& component : components) {
        if (set_weighting(field, component.key, rules.components[component.id])) return;
    }
    for (const FactorName& factor : factors) {
        if (set_weighting(field, factor.key, rules.factors[factor.id])) return;
    }
    if (set_window_rule(field, rules.windows) || set_access(field, rules.access, rules)) return;
    if (field.is("EnableNegJobPriority")) {
        rules.negatives = field.yes();
    } else if (field.is("XFMinWCLimit")) {
        rules.least_limit = field.duration(Seconds{0});
    } else if (field.is("AssumedTimeLimit")) {
        rules.assumed_limit = field.duration(Seconds{1});
    } else if (field.is("WaitFrom")) {
        rules.wait_from = static_cast<WaitFrom>(field.choice({"accrue", "eligible", "submit"}));
    } else if (field.is("UnrequestedQOS")) {
        rules.unrequested_qos = lower_case(field.name());
    } else if (kind_named_by(field) || field.is("Window")) {
        field.refuse("start a new line with it");
    } else if (field.is("Priority") || field.is("FSTarget")) {
        field.refuse("put it on the line of its User=, Group=, Account=, QOS= or Class=");
    } else {
        field.refuse("policy=maui has no such key; fairway.conf(5) lists those it has");
    }
}

void read_window(std::span<const Field> fields, Rules& rules) {
    constexpr std::int64_t latest = std::int64_t{1} << 40;
    if (fields[0].integer() < 0 || fields[0].integer() > latest) {
        fields[0].refuse("write the window's start in seconds since 1970");
    }
    const Time start = from_epoch(fields[0].integer());
    const auto kind = fields.size() == 3 ? kind_named_by(fields[1]) : std::nullopt;
    if (kind && fields[2].is("Usage")) {
        const auto window = rules.history.find(start);
        if (window == rules.history.end()) fields[0].refuse("give this window's Total= first");
        window->second.usage[*kind][canonical_name(*kind, fields[1].name())] =
            fields[2].number(largest_amount);
        return;
    }
    const bool has_length = fields.size() == 3 && fields[2].is("Length");
    if ((fields.size() != 2 && !has_length) || !fields[1].is("Total")) {
        fields[0].refuse("follow it with Total=N [Length=TIME], or with User=NAME Usage=N");
    }
    UsageWindow& window = rules.history[start];
    window.total = fields[1].number(largest_amount);
    if (has_length) window.length = fields[2].duration(Seconds{1});
}

void inherit(Kind kind, Credentials& entries) {
    const Credential& fallback = entries[0];
    for (Index position = 1; position < entries.entries().size(); ++position) {
        Credential& entry = entries[position];
        if (entry.target.percent == 0 && entry.target.mode != TargetMode::none) {
            entry.target = fallback.target;
        }
        if (kind == Kind::qos) continue;
        if (entry.priority == 0) entry.priority = fallback.priority;
        if (entry.class_weight == 0) entry.class_weight = fallback.class_weight;
        if (entry.access.list.any()) continue;
        entry.access.list = fallback.access.list;
        entry.access.mode = fallback.access.mode;
    }
}

void read_line(std::span<const Field> fields, Rules& rules) {
    if (const auto kind = kind_named_by(fields[0])) {
        Credentials& entries = rules.credentials[*kind];
        const Index position = add_credential(*kind, fields[0].name(), fields[0], rules);
        for (const Field& field : fields.subspan(1)) {
            set_attribute(field, *kind, entries[position], rules);
        }
    } else if (fields[0].is("Window")) {
        read_window(fields, rules);
    } else {
        for (const Field& field : fields) set_global(field, rules);
    }
}

}  // namespace

Rules parse_rules(const PolicyTables& tables) {
    Rules rules;
    for (const Record& record : tables.records) {
        std::vector<Field> fields;
        for (const Assignment& assignment : record) fields.emplace_back(tables.file, assignment);
        if (!fields.empty()) read_line(fields, rules);
    }
    for (const KindName& kind : kinds) inherit(kind.id, rules.credentials[kind.id]);
    if (rules.access.mode != ListMode::restricts) rules.access.list.set(0);
    for (auto& [start, window] : rules.history) {
        if (window.length == Seconds{0}) window.length = rules.windows.interval;
    }
    return rules;
}

}  // namespace fairway::maui
