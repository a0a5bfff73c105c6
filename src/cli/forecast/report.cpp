// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/forecast/report.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/budget/words.hpp"
#include "analysis/forecast/words.hpp"
#include "base/duration.hpp"
#include "cli/budget/report.hpp"
#include "cli/forecast/chart.hpp"
#include "cli/table.hpp"
#include "cli/terminal.hpp"

namespace fairway::cli {
namespace forecast_report {
namespace {

using forecast::Course;
using forecast::Forecast;
using forecast::Point;

std::string moment_in_words(Seconds after) {
    return after == Seconds{0} ? "now" : "in " + in_words(after);
}

std::string chart_of(const Forecast& forecast) {
    const bool by_factor = !std::isnan(forecast.now.fair_share);
    constexpr std::array marks{'o', '*', 'x', '+'};
    constexpr std::array styles{Style::green, Style::yellow, Style::magenta, Style::cyan};
    std::vector<ChartLine> lines;
    for (const Course& course : forecast.courses) {
        ChartLine line{course.name, marks.at(lines.size()), styles.at(lines.size()), {}};
        for (const Point& point : course.points) {
            line.values.push_back(by_factor ? point.fair_share : point.usage);
        }
        lines.push_back(std::move(line));
    }
    return fmt::format(
        "{:>10}\n{}", by_factor ? "FairShare" : "RawUsage",
        line_chart(lines, "now", moment_in_words(forecast.courses.front().points.back().after)));
}

/// The most telling figures that are known, or with `legend` what they are.
std::string cell_of(const Point& point, std::uint32_t users, bool legend = false) {
    if (point.rank) {
        return legend ? fmt::format("FairShare (rank from the bottom; {} is best)", users)
                      : fmt::format("{:.6f} ({})", point.fair_share, users + 1 - *point.rank);
    }
    if (!std::isnan(point.fair_share)) {
        return legend ? "FairShare" : fmt::format("{:.6f}", point.fair_share);
    }
    std::string cell = legend ? "RawUsage" : fmt::format("{:.0f}", point.usage);
    if (!std::isnan(point.level_fs)) {
        cell += legend ? " / your LevelFS" : fmt::format(" / {:.3g}", point.level_fs);
    }
    if (!std::isnan(point.account_level_fs)) {
        cell +=
            legend ? " / your account's LevelFS" : fmt::format(" / {:.3g}", point.account_level_fs);
    }
    return cell;
}

std::string table_of(const Forecast& forecast) {
    std::vector<Column> columns{{"When"}};
    for (const Course& course : forecast.courses) columns.push_back({course.name});
    Table table{std::move(columns)};
    for (std::size_t step = 0; step <= forecast::steps; step += 4) {
        std::vector<std::string> cells{moment_in_words(forecast.courses[0].points[step].after)};
        for (const Course& course : forecast.courses)
            cells.push_back(cell_of(course.points[step], forecast.users));
        table.add(std::move(cells));
    }
    return cell_of(forecast.now, forecast.users, true) + "\n" + table.text();
}

std::string list_of(std::string_view title, const std::vector<std::string>& sentences) {
    if (sentences.empty()) return {};
    std::string text = "\n" + styled(title, Style::bold) + "\n";
    for (const std::string& sentence : sentences) text += "  " + printable(sentence) + "\n";
    return text;
}

std::string title_of(const ForecastReport& report, const Forecast& forecast) {
    const AssociationName& who = report.who;
    std::string title = fmt::format("{} in {}", who.user, who.account);
    if (!who.partition.empty()) title += " on partition " + who.partition;
    if (!report.in_pool.empty()) title += "," + report.in_pool;
    if (const auto rank = forecast.now.rank) {
        title += fmt::format(": FairShare {:.6f}, rank {} from the bottom of {}",
                             forecast.now.fair_share, forecast.users + 1 - *rank, forecast.users);
    }
    return styled(printable(title), Style::bold);
}

Json json_of(const Point& point, std::uint32_t users) {
    return {{"seconds", point.after.count()},
            {"usage", point.usage},
            {"fair_share", point.fair_share},
            {"rank", point.rank ? Json(*point.rank) : Json()},
            {"level_fs", point.level_fs},
            {"account_level_fs", point.account_level_fs},
            {"rank_from_bottom", point.rank ? Json(users + 1 - *point.rank) : Json()}};
}

Json json_of(const Course& course, std::uint32_t users) {
    Json points = Json::array();
    for (const Point& point : course.points) points.push_back(json_of(point, users));
    return {{"name", course.name},
            {"meaning", course.meaning},
            {"first_gain_seconds", course.first_gain ? Json(course.first_gain->count()) : Json()},
            {"points", std::move(points)}};
}

Json json_of(const Cluster& cluster, const forecast::Bill& bill) {
    Json draws = Json::array();
    for (const budget::Draw& draw : bill.draws) {
        Json& one = draws.emplace_back(budget_json(cluster, draw.budget));
        one["takes"] = draw.amount;
        one["waits"] = draw.waits;
    }
    const auto if_it_runs = [&](const auto& value) { return bill.never() ? Json() : Json(value); };
    return {{"partition", bill.partition},
            {"qos", bill.qos},
            {"account", bill.account},
            {"never", bill.never()},
            {"obstacles", bill.obstacles},
            {"tres", if_it_runs(bill.price.tres)},
            {"estimate", if_it_runs(!bill.doubt.empty())},
            {"usage_factor", bill.usage_factor},
            {"billing_rate", if_it_runs(bill.price.rate)},
            {"seconds", if_it_runs(bill.time.count())},
            {"tasks", bill.tasks},
            {"total", if_it_runs(bill.total(bill.price))},
            {"least_total", if_it_runs(bill.total(bill.cheapest))},
            {"most_total", if_it_runs(bill.total(bill.dearest))},
            {"unit", "billing-seconds"},
            {"budgets", std::move(draws)}};
}

}  // namespace
}  // namespace forecast_report

void print_forecast(const Snapshot& snapshot, const ForecastReport& report) {
    namespace parts = forecast_report;
    const auto& forecast = report.forecast;
    if (forecast) print(parts::title_of(report, *forecast) + "\n" + forecast->verdict + "\n");
    for (const auto& bill : report.bills) {
        print(printable(forecast::bill_in_words(bill)) + "\n");
        for (const budget::Draw& draw : bill.draws) {
            print(printable(budget::draw_sentence(snapshot.cluster, draw)) + "\n");
        }
    }
    for (const std::string& sentence : budget::summary_of(snapshot, report.budgets)) {
        print(printable(sentence) + "\n");
    }
    if (forecast) {
        print("\n" + parts::chart_of(*forecast) + "\n" + parts::table_of(*forecast));
        std::vector<std::string> assumed;
        for (const forecast::Course& course : forecast->courses) {
            assumed.push_back(course.name + ": " + course.meaning + ".");
        }
        assumed.insert(assumed.end(), forecast->assumptions.begin(), forecast->assumptions.end());
        print(parts::list_of("Assumptions", assumed));
    }
    print(parts::list_of("Notes", report.notes));
}

void print_forecast_json(const Snapshot& snapshot, const ForecastReport& report) {
    using forecast_report::json_of;
    const Cluster& cluster = snapshot.cluster;
    Json json = Json::object();
    if (const auto& forecast = report.forecast) {
        json = {{"user", report.who.user},
                {"account", report.who.account},
                {"partition", report.who.partition},
                {"verdict", forecast->verdict},
                {"users", forecast->users > 0 ? Json(forecast->users) : Json()},
                {"now", json_of(forecast->now, forecast->users)},
                {"courses", Json::array()},
                {"assumptions", forecast->assumptions}};
        if (!report.pool.empty()) json["pool"] = report.pool;
        for (const auto& course : forecast->courses)
            json["courses"].push_back(json_of(course, forecast->users));
    }
    json["job"] = report.bills.empty() ? Json() : json_of(cluster, report.bills.front());
    for (const auto& bill : report.bills)
        json["job"]["placements"].push_back(json_of(cluster, bill));
    json["budgets"] = budgets_json(cluster, report.budgets);
    json["notes"] = report.notes;
    print_json(std::move(json));
}

}  // namespace fairway::cli
