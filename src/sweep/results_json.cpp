// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/results_json.hpp"

#include <nlohmann/json.hpp>
#include <optional>
#include <type_traits>

#include "base/input_error.hpp"
#include "simulator/results/comparison.hpp"
#include "sweep/conclusion.hpp"
#include "sweep/ranking.hpp"

namespace fairway::sweep {
namespace {

using Json = nlohmann::ordered_json;

// The keys of each type, listed once for writing and reading.

template <typename Type>
using Of = std::type_identity<Type>;

/// Marks a key that the first release did not write. Without it, the member stays as it is.
struct Added {};

void keys(Of<simulator::Waits> /*type*/, auto& value, auto&& key) {
    key("mean", value.mean);
    key("median", value.median);
    key("p95", value.p95);
    key("longest", value.longest);
}

void keys(Of<simulator::Claim> /*type*/, auto& value, auto&& key) {
    key("received", value.received);
    key("owed", value.owed);
}

void keys(Of<simulator::Figures> /*type*/, auto& value, auto&& key) {
    key("name", value.name);
    key("jobs", value.jobs);
    key("wait", value.waits);
    key("bounded_slowdown", value.bounded_slowdown);
    key("utilisation", value.utilisation);
    key("share_received", value.share_received);
    key("share_contested", value.share_contested);
    key("share_owed", value.share_owed);
    key("competed", value.competed, Added{});
    key("fairness", value.fairness, Added{});
    key("interrupted", value.interrupted, Added{});
    key("lost_cpu_seconds", value.lost_cpu_seconds, Added{});
}

void keys(Of<simulator::PoolFigures> /*type*/, auto& value, auto&& key) {
    key("overall", value.overall);
    key("accounts", value.accounts);
}

void keys(Of<simulator::Timeline> /*type*/, auto& value, auto&& key) {
    key("step", value.step);
    key("utilisation", value.utilisation);
    key("waiting", value.waiting);
    key("shares", value.shares);
    key("owed", value.owed, Added{});
    key("usage", value.usage, Added{});
}

void keys(Of<simulator::WaitChange> /*type*/, auto& value, auto&& key) {
    key("name", value.name);
    key("jobs", value.jobs);
    key("before", value.before);
    key("after", value.after);
}

void keys(Of<RunResult> /*type*/, auto& value, auto&& key) {
    key("number", value.number);
    key("name", value.name);
    key("config", value.config);
    key("varied", value.varied);
    key("settings", value.settings, Added{});
    key("policy", value.policy);
    key("skipped", value.skipped);
    key("skipped_digest", value.summary.skipped_digest, Added{});
    key("not_modelled", value.not_modelled);
    key("notes", value.notes);
    key("begin", value.summary.begin);
    key("end", value.summary.end);
    key("overall", value.summary.overall);
    key("usage_competed", value.summary.usage_competed, Added{});
    key("recorded_wait", value.summary.recorded);
    key("accounts", value.summary.accounts);
    key("users", value.summary.users);
    key("sizes", value.summary.sizes);
    key("pools", value.summary.pools, Added{});
    key("wait_percentiles", value.summary.percentiles);
    key("timeline", value.summary.timeline);
}

void keys(Of<TraceFacts> /*type*/, auto& value, auto&& key) {
    key("file", value.file);
    key("jobs", value.jobs);
    key("skipped", value.skipped);
}

void keys(Of<TaskResults> /*type*/, auto& value, auto&& key) {
    key("tasks", value.tasks);
    key("all_runs", value.runs);
    key("trace", value.results.trace);
    key("runs", value.results.runs);
}

template <typename Type>
concept Optional = requires(Type value) {
    value.has_value();
};
template <typename Type>
concept Keyed = requires {
    typename Type::mapped_type;
};
template <typename Type>
concept Plain = std::is_arithmetic_v<Type> || std::is_same_v<Type, std::string> || Keyed<Type>;
template <typename Type>
concept List = requires(Type value) {
    value.emplace_back();
};

template <typename Type>
Json encoded(const Type& value) {
    if constexpr (Plain<Type>) {
        return value;
    } else if constexpr (std::is_same_v<Type, Time>) {
        return to_epoch(value);
    } else if constexpr (std::is_same_v<Type, Seconds>) {
        return value.count();
    } else if constexpr (Optional<Type>) {
        return value ? encoded(*value) : Json{};
    } else if constexpr (List<Type>) {
        Json list = Json::array();
        for (const auto& each : value) list.push_back(encoded(each));
        return list;
    } else {
        Json object;
        keys(Of<Type>{}, value, [&](const char* key, const auto& member, auto... /*added*/) {
            object[key] = encoded(member);
        });
        return object;
    }
}

template <typename Type>
void decode(const Json& json, Type& value) {
    if constexpr (Plain<Type>) {
        json.get_to(value);
    } else if constexpr (std::is_same_v<Type, Time> || std::is_same_v<Type, Seconds>) {
        value = Type{Seconds{json.get<std::int64_t>()}};
    } else if constexpr (Optional<Type>) {
        if (!json.is_null()) decode(json, value.emplace());
    } else if constexpr (List<Type>) {
        for (const Json& each : json) decode(each, value.emplace_back());
    } else {
        keys(Of<Type>{}, value, [&](const char* key, auto& member, auto... added) {
            if (sizeof...(added) == 0 || json.contains(key)) decode(json.at(key), member);
        });
    }
}

std::string one_line(Json json) {
    json["schema"] = 1;
    return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Json ranking_report(const Results& results) {
    Json order = Json::array();
    for (const Place& place : rank_runs(results, results.goal)) {
        const RunResult& run = results.runs[place.run];
        order.push_back({{"run", run.number},
                         {"rank", encoded(place.rank)},
                         {"value", encoded(place.value)},
                         {"fairness", encoded(run.summary.overall.fairness)},
                         {"longest_wait", run.summary.overall.waits.longest},
                         {"jobs_missing", place.jobs_missing}});
    }
    const Goal& goal = results.goal;
    const auto name_if = [&](Goal::Subject subject) {
        return goal.subject == subject ? Json(goal.name) : Json{};
    };
    return {{"figure", goal.measure->key},
            {"account", name_if(Goal::Subject::account)},
            {"user", name_if(Goal::Subject::user)},
            {"title", goal_in_words(goal)},
            {"order", std::move(order)}};
}

}  // namespace

Json results_report(const Results& results) {
    Json report;
    report["trace"] = encoded(results.trace);
    report["conclusion"] = conclusion_of(results);
    report["ranking"] = ranking_report(results);
    report["runs"] = encoded(results.runs);
    for (std::size_t at = 1; at < results.runs.size(); ++at) {
        const simulator::Summary& first = results.runs.front().summary;
        const simulator::Summary& summary = results.runs[at].summary;
        Json& changes = report["runs"][at]["against_first"];
        changes["accounts"] = encoded(simulator::compare(first.accounts, summary.accounts));
        changes["users"] = encoded(simulator::compare(first.users, summary.users));
        changes["sizes"] = encoded(simulator::compare(first.sizes, summary.sizes));
    }
    return report;
}

std::string results_json(const Results& results) {
    return one_line(results_report(results));
}

std::string task_json(const TaskResults& task) {
    return one_line(encoded(task)) + '\n';
}

TaskResults parse_task_json(const std::string& text, const std::string& file) {
    const auto within_depth = [&](int depth, Json::parse_event_t, Json&) {
        if (depth > 16) throw InputError(file, 0, "this is no result of a sweep; remove it");
        return true;
    };
    try {
        const Json json = Json::parse(text, within_depth);
        if (json.at("schema") != 1) {
            throw InputError(file, 0, "a newer Fairway wrote it; merge with that release");
        }
        TaskResults task;
        decode(json, task);
        return task;
    } catch (const Json::exception&) {
        throw InputError(file, 0, "it is damaged; remove it, and run its task again");
    }
}

}  // namespace fairway::sweep
