// SPDX-License-Identifier: GPL-2.0-or-later
#include <cmath>

#include "base/wording.hpp"
#include "cli/why/printing.hpp"
#include "cli/why/report.hpp"

namespace fairway::cli {
namespace why_text {
namespace {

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

}  // namespace
}  // namespace why_text

void print_as_text(const why::Inquiry& inquiry, const why::JobAnswer& answer) {
    print_words(answer);
    why_text::print_breakdown(inquiry, answer);
    print_unseen(inquiry.snapshot);
}

void print_as_text(const why::Inquiry& inquiry, const why::ComparisonAnswer& answer) {
    print_words(answer);
    why_text::print_breakdown(inquiry, answer.first);
    why_text::print_breakdown(inquiry, answer.second);
    print_unseen(inquiry.snapshot);
}

}  // namespace fairway::cli
