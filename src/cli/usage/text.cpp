// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/when/words.hpp"
#include "base/wording.hpp"
#include "cli/table.hpp"
#include "cli/usage/report.hpp"
#include "cli/why/printing.hpp"
#include "model/trace.hpp"

namespace fairway::cli {
namespace usage_text {
namespace {

using statement::Amounts;
using statement::Grouping;
using Cells = std::vector<std::string>;

/// Minutes are few enough to need a decimal.
std::string figure(const UsageReport& report, double amount) {
    return grouped(amount, report.question.measure.tres ? 1 : 0);
}

std::string unless_zero(const UsageReport& report, double amount) {
    return amount == 0 ? "" : figure(report, amount);
}

std::string hours_cell(Seconds time) {
    const std::int64_t seconds = std::max(time, Seconds{0}).count();
    return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

class AmountTable {
public:
    /// The amounts come between `first` and `last`.
    AmountTable(const UsageReport& report, std::vector<Column> first, std::vector<Column> last = {})
        : report_(report),
          before_(first.size()),
          table_(joined(std::move(first), std::move(last))) {}

    void add(Cells first, const Amounts& amounts, const Cells& last = {},
             Style style = Style::plain) {
        first.resize(before_);
        if (report_.question.by != Grouping::job) {
            first.push_back(grouped(static_cast<double>(amounts.runs)));
        }
        first.insert(first.end(),
                     {figure(report_, amounts.billed), unless_zero(report_, amounts.refunded),
                      figure(report_, amounts.counts)});
        first.insert(first.end(), last.begin(), last.end());
        table_.add(std::move(first), style);
    }

    [[nodiscard]] std::string with_total(const Cells& last = {}) && {
        add({"Total"}, report_.statement.total, last, Style::bold);
        return table_.text();
    }

private:
    [[nodiscard]] std::vector<Column> joined(std::vector<Column> first,
                                             std::vector<Column> last) const {
        if (report_.question.by != Grouping::job) first.push_back({"RUNS", Align::right});
        for (const char* heading : {"BILLED", "REFUNDED", "COUNTS"}) {
            first.push_back({heading, Align::right});
        }
        for (Column& column : last) first.push_back(std::move(column));
        return first;
    }

    const UsageReport& report_;
    std::size_t before_;
    Table table_;
};

std::string by_job(const UsageReport& report) {
    const bool has_pools = !report.snapshot.cluster.pools.empty();
    const bool names_users = report.whom.is_account();
    std::vector<Column> columns{{"JOB"}, {names_users ? "USER" : "ACCOUNT"}, {"PARTITION"}};
    if (has_pools) columns.push_back({"POOL"});
    columns.insert(columns.end(), {{"START"}, {"TIME", Align::right}, {"STATE"}});
    AmountTable table{report, std::move(columns), {{"NAME"}}};
    for (const statement::JobLine& line : report.statement.jobs) {
        const RunRecord& run = line.run;
        const Seconds time = (run.is_open() ? report.snapshot.taken : run.end) - run.start;
        Cells cells{run.label, names_users ? run.user : run.account, run.partition};
        if (has_pools) cells.push_back(line.pool);
        cells.insert(cells.end(), {when::clock_time(run.start), hours_cell(time), run.state});
        table.add(std::move(cells), line.amounts, {run.name});
    }
    return std::move(table).with_total();
}

std::string by_member(const UsageReport& report) {
    const statement::Reconciliation& reconciliation = report.statement.reconciliation;
    const bool hides = reconciliation.difference.hidden > 0;
    std::vector<Column> last{{"UNEXPLAINED", Align::right}};
    if (hides) last.push_back({"HIDDEN", Align::right});
    const auto cells_of = [&](const statement::Difference& difference) {
        return Cells{unless_zero(report, difference.unexplained),
                     unless_zero(report, difference.hidden)};
    };
    AmountTable table{report, {{"MEMBER"}, {"ACCOUNT"}}, std::move(last)};
    for (const auto& [member, line] : report.statement.members) {
        table.add({member.first.empty() ? "(former members)" : member.first, member.second},
                  line.amounts, cells_of(line.difference));
    }
    return std::move(table).with_total(cells_of(reconciliation.difference));
}

std::string by_month(const UsageReport& report) {
    AmountTable table{report, {{"MONTH"}}};
    for (const auto& [month, amounts] : report.statement.months) {
        table.add({statement::month_of(month)}, amounts);
    }
    return std::move(table).with_total();
}

std::string title_of(const UsageReport& report) {
    const statement::Question& question = report.question;
    std::string title = "Usage of " + label_of(report.whom);
    if (question.since != no_time) title += " from " + when::clock_time(question.since);
    if (question.until != Time::max()) title += " until " + when::clock_time(question.until);
    return fmt::format("{}, in {}s", title, question.measure.unit(report.snapshot.cluster));
}

std::string unexplained_sentence(const UsageReport& report) {
    const Cluster& cluster = report.snapshot.cluster;
    std::vector<std::pair<double, Index>> all;
    for (const auto& [at, difference] : report.statement.reconciliation.by_association) {
        if (difference.unexplained != 0) all.emplace_back(difference.unexplained, at);
    }
    std::ranges::sort(all, {}, [](const auto& one) { return -std::abs(one.first); });
    std::vector<std::string> parts;
    parts.reserve(all.size());
    for (const auto& [amount, at] : all) {
        parts.push_back(fmt::format(
            "{} {} for {}{}", figure(report, std::abs(amount)), amount > 0 ? "more" : "less",
            cluster.tree[at].is_user ? "" : "former members of ", association_label(cluster, at)));
    }
    return "The records do not explain why the controller has " + first_few(parts) + ".";
}

}  // namespace
}  // namespace usage_text

std::vector<std::string> closing_sentences(const UsageReport& report) {
    const auto figure = [&](double amount) { return usage_text::figure(report, amount); };
    const auto is_some = [&](double amount) { return figure(std::abs(amount)) != figure(0); };
    const statement::Reconciliation& reconciliation = report.statement.reconciliation;
    const statement::Difference& difference = reconciliation.difference;
    std::vector<std::string> sentences;
    if (is_some(report.statement.outside)) {
        sentences.push_back(fmt::format("Of running time outside this span, {} still counts.",
                                        figure(report.statement.outside)));
    }
    std::string text = "The controller's own figure cannot be seen";
    if (reconciliation.usage) text = "The controller has " + figure(*reconciliation.usage);
    if (reconciliation.usage && reconciliation.by_association.empty()) {
        text += ", which the records explain";
    }
    if (reconciliation.usage && is_some(difference.timing)) {
        text +=
            fmt::format("; a difference of {} is within its rounding and the age of its last cycle",
                        figure(std::abs(difference.timing)));
    }
    sentences.push_back(text + ".");
    if (difference.hidden > 0) {
        sentences.push_back(fmt::format("{} is the usage of people whose jobs you may not see.",
                                        figure(difference.hidden)));
    }
    if (reconciliation.causes.empty()) return sentences;
    sentences.push_back(usage_text::unexplained_sentence(report));
    sentences.push_back(fmt::format("Likely causes: {}.", fmt::join(reconciliation.causes, "; ")));
    return sentences;
}

void print_usage(const UsageReport& report) {
    using statement::Grouping;
    const statement::Statement& statement = report.statement;
    const Grouping by = report.question.by;
    print_line(usage_text::title_of(report), Style::bold);
    if (statement.total.runs == 0 && statement.members.empty()) {
        print_line(report.question.since == no_time && report.question.until == Time::max()
                       ? "The records show no job that still counts."
                       : "The records show no job in this span.");
    } else {
        print("\n" + (by == Grouping::job      ? usage_text::by_job(report)
                      : by == Grouping::member ? usage_text::by_member(report)
                                               : usage_text::by_month(report)));
    }
    print("\n");
    print_lines(closing_sentences(report));
    constexpr std::size_t most_refunds = 10;
    const std::size_t left_out = std::max(statement.refunds.size(), most_refunds) - most_refunds;
    for (std::size_t at = left_out; at < statement.refunds.size(); ++at) {
        print_line(statement.refunds[at]);
    }
    if (left_out > 0) print_line(fmt::format("'fairway refund --list' has {} more.", left_out));
    print_lines(statement.assumptions);
    for (const std::string& gap : report.unseen) print_line(gap, Style::yellow);
}

}  // namespace fairway::cli
