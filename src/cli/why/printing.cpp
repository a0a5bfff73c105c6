// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/why/printing.hpp"

#include <cmath>

#include "base/wording.hpp"
#include "cli/table.hpp"

namespace fairway::cli {
namespace {

/// Without a fraction that is all zeros.
std::string short_figure(double number, int decimals) {
    return grouped(number, number == std::round(number) ? 0 : decimals);
}

}  // namespace

void print_line(std::string_view text, Style style) {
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
    print(table.text(true, table_indent));
}

Json terms_json(const std::vector<Term>& terms, Causes causes) {
    Json list = Json::array();
    for (const Term& term : terms) {
        Json& item = list.emplace_back(Json::object());
        item["name"] = term.name;
        item["weight"] = term.weight;
        item["factor"] = term.factor;
        item["points"] = term.points;
        if (causes == Causes::wanted) item["cause"] = term.cause;
    }
    return list;
}

Json heading(const why::Inquiry& inquiry) {
    return {{"cluster", inquiry.cluster.name},
            {"taken", to_epoch(inquiry.snapshot.taken)},
            {"policy", inquiry.policy_name()},
            {"unseen", inquiry.snapshot.unseen}};
}

Json heading(const why::Inquiry& inquiry, const why::Answer& answer) {
    Json report = heading(inquiry);
    report["verdict"] = answer.verdict;
    report["details"] = answer.details;
    return report;
}

}  // namespace fairway::cli
