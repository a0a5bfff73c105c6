// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/when/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/when/words.hpp"
#include "base/wording.hpp"
#include "cli/when/starts.hpp"
#include "cli/why/printing.hpp"
#include "cli/why/report.hpp"

namespace fairway::cli {
namespace when_report {
namespace {

/// Where the plan runs it, or else the first that it asked for.
std::string_view partition_of(const Cluster& cluster, const when::Row& row) {
    const Index planned = row.start.partition;
    return partition_name(cluster, planned != no_index ? planned : row.job->job.partition);
}

void add_row_json(const Cluster& cluster, const when::Row& row, Json& job) {
    const bool waits = row.job->pending();
    job["user"] = row.job->user;
    job["partition"] = partition_of(cluster, row);
    job["kind"] = waits ? Json(why::name_of(row.cause.kind)) : Json();
    job["cause"] = waits ? Json(row.cause.heading) : Json();
    job["never"] = row.cause.never;
    job["start"] = waits ? start_json(row.start) : Json();
    job["last_task"] = nullptr;
    if (row.last) {
        job["last_task"] = {{"task", or_null(row.last->number)},
                            {"start", start_json(row.last->start)}};
    }
}

Json queued_json(const Cluster& cluster, const when::Row& row) {
    const JobRecord& record = *row.job;
    Json job{{"id", record.job.id},
             {"label", row.label()},
             {"task", or_null(row.task)},
             {"state", record.pending() ? "pending" : "running"}};
    if (!record.pending()) job["started"] = to_epoch(record.job.start);
    add_row_json(cluster, row, job);
    return job;
}

void print_ending(const Snapshot& snapshot, const std::vector<std::string>& notes) {
    if (!notes.empty()) print("\n");
    for (const std::string& note : notes) print_line(note, Style::dim);
    print_unseen(snapshot);
}

Table table_of(const when::Estimator& estimator, const std::vector<when::Row>& rows) {
    const Cluster& cluster = estimator.inquiry().cluster;
    std::vector<Column> columns{{"JOBID"}, {"USER"}, {"PARTITION"}};
    add_start_columns(estimator, columns);
    columns.push_back({"WAITS FOR"});
    Table table{std::move(columns)};
    for (const when::Row& row : rows) {
        const auto add = [&](std::string label, const when::Start& start, std::string cause) {
            std::vector<std::string> cells{std::move(label), row.job->user,
                                           std::string{partition_of(cluster, row)}};
            add_start_cells(estimator, start, cells);
            cells.push_back(std::move(cause));
            table.add(std::move(cells), row.cause.never ? Style::red : Style::plain);
        };
        add(row.label(), row.start,
            row.job->pending() ? cause_cell(row.cause)
                               : "nothing: it started at " + when::clock_time(row.job->job.start));
        if (row.last) add(row.last_label(), row.last->start, "the tasks before it");
    }
    return table;
}

void print_nearby(const when::Nearby& nearby, Time now) {
    if (nearby.tried == 0) return;
    print("\n");
    for (const when::Sooner& each : nearby.sooner) {
        print_line(fmt::format("With {} it {}.{}{}", fmt::join(each.options, " "),
                               when::start_predicate(each.start, now),
                               each.drawbacks.empty() ? "" : " ", each.drawbacks));
    }
    if (nearby.sooner.empty()) print_line("No nearby request that was tried starts much sooner.");
    if (nearby.is_cut_short) {
        print_line(fmt::format("The queue is so long that only {} could be tried.",
                               counted(nearby.tried, "nearby request")));
    }
}

}  // namespace
}  // namespace when_report

void print_start(const when::Estimator& estimator, const when::Row& row, bool json) {
    const why::Inquiry& inquiry = estimator.inquiry();
    const why::Answer answer = when::describe_queued(inquiry, row);
    if (json) {
        Json report = heading(inquiry, answer);
        add_estimator_json(estimator, report);
        report["jobs"] = Json::array({when_report::queued_json(inquiry.cluster, row)});
        return print_json(std::move(report));
    }
    print_words(answer);
    when_report::print_ending(inquiry.snapshot, estimator.notes());
}

void print_starts(const when::Estimator& estimator, const std::vector<when::Row>& rows,
                  const std::string& if_none, bool json) {
    const why::Inquiry& inquiry = estimator.inquiry();
    if (json) {
        Json report = heading(inquiry);
        add_estimator_json(estimator, report);
        Json& jobs = report["jobs"] = Json::array();
        for (const when::Row& row : rows)
            jobs.push_back(when_report::queued_json(inquiry.cluster, row));
        return print_json(std::move(report));
    }
    if (rows.empty()) {
        print_line(if_none);
    } else {
        print(when_report::table_of(estimator, rows).text());
    }
    if (std::ranges::any_of(rows, [](const when::Row& row) { return row.start.is_coming(); })) {
        print("\n");
        print_line(start_legend(estimator));
    }
    when_report::print_ending(inquiry.snapshot, estimator.notes());
}

void print_outlook(const when::Estimator& estimator, const when::Outlook& outlook, bool json) {
    const why::Inquiry& inquiry = estimator.inquiry();
    if (!json) {
        print_words(outlook.answer);
        when_report::print_nearby(outlook.nearby, inquiry.snapshot.taken);
        return when_report::print_ending(inquiry.snapshot, outlook.notes);
    }
    Json report = heading(inquiry, outlook.answer);
    add_estimator_json(estimator, report);
    report["start_notes"] = outlook.notes;
    Json job{{"id", nullptr}, {"label", nullptr}, {"task", nullptr}, {"state", "new"}};
    when_report::add_row_json(inquiry.cluster, outlook.row, job);
    job["refusals"] = outlook.job.refusals;
    report["jobs"] = Json::array({std::move(job)});
    Json& sooner = report["sooner"] = Json::array();
    for (const when::Sooner& each : outlook.nearby.sooner) {
        sooner.push_back({{"options", each.options},
                          {"start", start_json(each.start)},
                          {"drawbacks", each.drawbacks}});
    }
    report["tried"] = outlook.nearby.tried;
    report["tried_all"] = !outlook.nearby.is_cut_short;
    print_json(std::move(report));
}

}  // namespace fairway::cli
