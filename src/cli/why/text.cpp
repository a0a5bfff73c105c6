// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <cmath>

#include "base/wording.hpp"
#include "cli/table.hpp"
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

std::string quoted_for_shell(const std::string& word) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-=:,./@%";
    if (word.find_first_not_of(plain) == std::string::npos) return word;
    std::string quoted = "'";
    for (const char each : word) quoted += each == '\'' ? "'\\''" : std::string(1, each);
    return quoted + "'";
}

void print_suggestions(const std::vector<why::Suggestion>& suggestions) {
    if (!suggestions.empty()) print("\n");
    for (const auto& [text, command] : suggestions) {
        print_line(text);
        std::string line;
        for (const std::string& word : command) {
            line.append(line.empty() ? table_indent : " ").append(quoted_for_shell(word));
        }
        if (!line.empty()) print_line(line, Style::cyan);
    }
}

std::string first_labels(const std::vector<const JobRecord*>& jobs) {
    constexpr std::size_t most = 5;
    std::vector<std::string> labels;
    labels.reserve(most + 1);
    for (std::size_t at = 0; at < std::min(jobs.size(), most); ++at)
        labels.push_back(job_label(*jobs[at]));
    if (jobs.size() > most)
        labels.push_back(grouped(static_cast<double>(jobs.size() - most)) + " more");
    return listed(labels);
}

}  // namespace
}  // namespace why_text

std::string cause_cell(const why::Cause& cause) {
    return cause.never ? "never starts: " + cause.heading : cause.heading;
}

void print_pending(const std::string& user, const std::vector<why::PendingGroup>& groups) {
    if (groups.empty()) return;
    double total = 0;
    Table table{{{"JOBS", Align::right}, {"CAUSE"}, {"JOBID"}}};
    for (const why::PendingGroup& group : groups) {
        const auto count = static_cast<double>(group.count);
        total += count;
        table.add({grouped(count), cause_cell(group.cause), why_text::first_labels(group.jobs)},
                  group.cause.never ? Style::red : Style::plain);
    }
    print("\n");
    print_line(user + " has " + counted(total, "pending job") + "; 'fairway why JOB' explains one.",
               Style::bold);
    print(table.text(true, table_indent));
}

void print_as_text(const why::Inquiry& inquiry, const why::JobAnswer& answer) {
    print_words(answer);
    why_text::print_suggestions(answer.suggestions);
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
