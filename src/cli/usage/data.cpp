// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "analysis/when/words.hpp"
#include "cli/usage/report.hpp"
#include "cli/why/printing.hpp"

// JSON and CSV, whose columns are the members of JSON's lines.

namespace fairway::cli {
namespace usage_data {
namespace {

using statement::Amounts;
using statement::Grouping;

Json with_amounts(Json line, const Amounts& amounts) {
    line["billed"] = amounts.billed;
    line["refunded"] = amounts.refunded;
    line["counts"] = amounts.counts;
    return line;
}

Json time_json(Time time) {
    return time == no_time || time == Time::max() ? Json() : Json(to_epoch(time));
}

Json line_json(const statement::JobLine& line) {
    const RunRecord& run = line.run;
    Json json = with_amounts({{"job", run.label},
                              {"id", run.job},
                              {"name", run.name},
                              {"user", run.user},
                              {"account", run.account},
                              {"partition", run.partition},
                              {"qos", run.qos},
                              {"pool", line.pool.empty() ? Json() : Json(line.pool)},
                              {"state", run.state},
                              {"start", time_json(run.start)},
                              {"end", time_json(run.end)},
                              {"tres", run.tres}},
                             line.amounts);
    json["refunded_part"] = line.refunded_part;
    json["assumed"] = line.assumed.names();
    return json;
}

Json line_json(const std::pair<const statement::Member, statement::MemberLine>& entry) {
    const auto& [member, line] = entry;
    Json json = with_amounts(
        {{"user", member.first}, {"account", member.second}, {"runs", line.amounts.runs}},
        line.amounts);
    json["hidden"] = line.difference.hidden;
    json["unexplained"] = line.difference.unexplained;
    return json;
}

Json line_json(const std::pair<const Time, Amounts>& entry) {
    return with_amounts({{"month", statement::month_of(entry.first)}, {"runs", entry.second.runs}},
                        entry.second);
}

/// Calls `use` with the lines' name in JSON, and the lines.
void with_lines(const UsageReport& report, const auto& use) {
    switch (report.question.by) {
        case Grouping::job: return use("jobs", report.statement.jobs);
        case Grouping::member: return use("members", report.statement.members);
        case Grouping::month: return use("months", report.statement.months);
    }
}

std::string cell_of(const std::string& column, const Json& value) {
    if (value.is_null()) return "";
    if (value.is_string()) return csv_cell(value.get_ref<const std::string&>());
    if (value.is_number_float()) return fmt::format("{:.3f}", value.get<double>());
    if (value.is_array()) {
        std::string words;
        for (const Json& word : value)
            words += (words.empty() ? "" : " ") + word.get<std::string>();
        return csv_cell(words);
    }
    const auto number = value.get<std::int64_t>();
    if (column != "start" && column != "end") return std::to_string(number);
    // A spreadsheet takes this for a date.
    return fmt::format("{}:{:02}", when::clock_time(from_epoch(number)), number % 60);
}

void print_csv_line(const Json& line, bool as_headings) {
    std::string text;
    for (const auto& member : line.items()) {
        text += (as_headings ? member.key() : cell_of(member.key(), member.value())) + ',';
    }
    text.back() = '\n';
    print(text);
}

}  // namespace
}  // namespace usage_data

void print_usage_json(const UsageReport& report) {
    const statement::Statement& statement = report.statement;
    const statement::Reconciliation& reconciliation = statement.reconciliation;
    const auto if_compared = [&](double amount) {
        return reconciliation.usage || amount != 0 ? Json(amount) : Json();
    };
    Json json{
        {"cluster", report.snapshot.cluster.name},
        {"taken", to_epoch(report.snapshot.taken)},
        {"user", report.whom.user},
        {"account", report.whom.account},
        {"since", usage_data::time_json(report.question.since)},
        {"until", usage_data::time_json(report.question.until)},
        {"unit", report.question.measure.unit(report.snapshot.cluster) + "s"},
        {"total", usage_data::with_amounts({{"runs", statement.total.runs}}, statement.total)},
        {"outside", statement.outside},
        {"usage", or_null(reconciliation.usage)},
        {"timing", if_compared(reconciliation.difference.timing)},
        {"hidden", if_compared(reconciliation.difference.hidden)},
        {"unexplained", if_compared(reconciliation.difference.unexplained)},
        {"causes", reconciliation.causes},
        {"refunds", statement.refunds},
        {"assumptions", statement.assumptions},
        {"unseen", report.unseen}};
    usage_data::with_lines(report, [&](const char* name, const auto& lines) {
        Json& list = json[name] = Json::array();
        for (const auto& line : lines) list.push_back(usage_data::line_json(line));
    });
    print_json(std::move(json));
}

void print_usage_csv(const UsageReport& report) {
    usage_data::with_lines(report, []<typename Lines>(const char* /*name*/, const Lines& lines) {
        usage_data::print_csv_line(usage_data::line_json(typename Lines::value_type{}), true);
        for (const auto& line : lines)
            usage_data::print_csv_line(usage_data::line_json(line), false);
    });
    if (!report.statement.reconciliation.by_association.empty()) {
        for (const std::string& sentence : closing_sentences(report)) print_message(sentence);
    }
    for (const std::string& gap : report.unseen) print_message(gap);
}

}  // namespace fairway::cli
