// SPDX-License-Identifier: GPL-2.0-or-later
#include <cmath>

#include "analysis/why/user/standing_words.hpp"
#include "base/wording.hpp"
#include "cli/table.hpp"
#include "cli/why/report.hpp"

namespace fairway::cli {
namespace why_text {
namespace {

constexpr std::string_view indent = "  ";

void print_line(std::string_view text, Style style = Style::plain) {
    print(styled(printable(text), style) + "\n");
}

void print_lines(const std::vector<std::string>& sentences) {
    for (const std::string& sentence : sentences) print_line(sentence);
}

void print_words(const why::Answer& answer) {
    print_line(answer.verdict, Style::bold);
    print_lines(answer.details);
}

void print_unseen(const Snapshot& snapshot) {
    if (!snapshot.unseen.empty()) print("\n");
    for (const std::string& gap : snapshot.unseen) print_line(gap, Style::yellow);
}

/// Without a fraction that is all zeros.
std::string short_figure(double number, int decimals) {
    return grouped(number, number == std::round(number) ? 0 : decimals);
}

void print_terms(const std::vector<Term>& terms) {
    if (terms.empty()) return;
    Table table{{{"TERM"},
                 {"WEIGHT", Align::right},
                 {"FACTOR", Align::right},
                 {"POINTS", Align::right},
                 {"CAUSE"}}};
    for (const Term& term : terms) {
        table.add({term.name, short_figure(term.weight, 4), short_figure(term.factor, 6),
                   grouped(term.points, 2), term.cause});
    }
    print(table.text(true, indent));
}

std::string owner_and_place(const Cluster& cluster, const why::JobAnswer& answer) {
    const JobRecord& job = *answer.job;
    const Job placed = answer.entry != nullptr ? job.view(*answer.entry->placement) : job.view();
    std::string text = job.user;
    const auto add = [&](std::string_view label, std::string_view name) {
        if (!name.empty()) text.append(label).append(name);
    };
    add(" in ", job.account);
    add(", partition ", partition_name(cluster, placed.partition));
    add(", QOS ", qos_name(cluster, placed.qos));
    return text;
}

void print_breakdown(const why::Inquiry& inquiry, const why::JobAnswer& answer) {
    const Breakdown& breakdown = answer.breakdown;
    if (breakdown.terms.empty()) return;
    print("\n");
    print_line("Job " + job_label(*answer.job) + " (" + owner_and_place(inquiry.cluster, answer) +
               ") has priority " + grouped(breakdown.priority) + ":");
    print_terms(breakdown.terms);
    print_lines(breakdown.notes);
    double rounded = 0;
    for (const Term& term : breakdown.terms) rounded += std::round(term.points);
    if (rounded != breakdown.priority && inquiry.traits().adds_factors) {
        print_line(
            "Slurm drops the sum's fraction. sprio rounds each term, so its columns do not add up.",
            Style::dim);
    }
}

void print_path(const why::Inquiry& inquiry, const why::StandingAnswer& answer) {
    if (answer.new_job) print_terms(answer.new_job->terms);
    if (answer.path.empty()) return;
    const bool fair_tree = inquiry.uses_fair_tree();
    Table table{{{"LEVEL"},
                 {fair_tree ? "SHARES" : "NORM SHARES", Align::right},
                 {fair_tree ? "USAGE" : "EFFECTIVE USAGE", Align::right},
                 {fair_tree ? "LEVEL FS" : "FAIRSHARE", Align::right},
                 {fair_tree ? "USERS PUT AHEAD" : "", Align::right},
                 {""}}};
    for (const why::PathStep& step : answer.path) {
        const Standing& row = inquiry.standings.rows[step.association];
        const bool parent = inquiry.cluster.tree[step.association].uses_parent();
        const auto part = [&](double value) {
            return fair_tree ? percent(value) : grouped(value, 6);
        };
        const std::string ahead = step.users_ahead ? grouped(*step.users_ahead) : "?";
        table.add({why::short_name(inquiry.cluster, step.association),
                   parent ? "parent" : part(row.norm_shares), part(row.effective_usage),
                   fair_tree ? grouped(row.level_fs, 2) : grouped(row.fair_share, 6),
                   fair_tree ? ahead : "", step.decides ? "<- decides" : ""},
                  step.decides ? Style::cyan : Style::plain);
    }
    print(table.text(true, indent));
}

}  // namespace
}  // namespace why_text

void print_as_text(const why::Inquiry& inquiry, const why::JobAnswer& answer) {
    why_text::print_words(answer);
    why_text::print_breakdown(inquiry, answer);
    why_text::print_unseen(inquiry.snapshot);
}

void print_as_text(const why::Inquiry& inquiry, const why::ComparisonAnswer& answer) {
    why_text::print_words(answer);
    why_text::print_breakdown(inquiry, answer.first);
    why_text::print_breakdown(inquiry, answer.second);
    why_text::print_unseen(inquiry.snapshot);
}

void print_as_text(const why::Inquiry& inquiry, const why::UserAnswer& answer) {
    const bool several = answer.standings.size() > 1;
    if (several) why_text::print_words(answer);
    for (const why::StandingAnswer& standing : answer.standings) {
        if (several) print("\n");
        why_text::print_words(standing);
        if (!several) why_text::print_lines(answer.details);
        if (!standing.new_job || !standing.new_job->terms.empty()) print("\n");
        why_text::print_path(inquiry, standing);
    }
    why_text::print_unseen(inquiry.snapshot);
}

void print_as_text(const why::Inquiry& inquiry, const why::VersusAnswer& answer) {
    why_text::print_words(answer);
    for (const why::StandingAnswer* const standing : {&answer.first, &answer.second}) {
        print("\n");
        if (standing->path.empty()) {
            why_text::print_line(standing->verdict);
            why_text::print_lines(standing->details);
        } else {
            why_text::print_line(standing_clause(inquiry, standing->association) + ":");
        }
        why_text::print_path(inquiry, *standing);
    }
    why_text::print_unseen(inquiry.snapshot);
}

}  // namespace fairway::cli
