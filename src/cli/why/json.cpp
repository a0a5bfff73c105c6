// SPDX-License-Identifier: GPL-2.0-or-later
#include <array>
#include <nlohmann/json.hpp>

#include "cli/why/printing.hpp"
#include "cli/why/report.hpp"

namespace fairway::cli {
namespace why_json {
namespace {

/// `entry` is null for a job that runs.
Json place_json(const Cluster& cluster, const JobRecord& job, const QueueEntry* entry) {
    const Job placed = entry != nullptr ? job.view(*entry->placement) : job.view();
    Json place = Json::object();
    place["position"] = entry != nullptr && entry->position > 0 ? Json(entry->position) : Json();
    place["id"] = job.job.id;
    place["label"] = job_label(job);
    place["name"] = job.name;
    place["user"] = job.user;
    place["account"] = job.account;
    place["partition"] = partition_name(cluster, placed.partition);
    place["qos"] = qos_name(cluster, placed.qos);
    place["priority"] = entry != nullptr ? entry->placement->priority : job.priority;
    place["reason"] = job.reason;
    place["waits_for"] = entry != nullptr ? Json(why::name_of(entry->wait)) : Json();
    return place;
}

Json limit_json(const Cluster& cluster, const std::optional<Breach>& breach) {
    if (!breach) return nullptr;
    const bool is_shared = breach->kind->scope != LimitScope::job;
    return {{"owner", why::owner_of(cluster, *breach)},
            {"name", why::name_of(*breach)},
            {"tres", breach->tres == no_index ? "" : cluster.tres[breach->tres]},
            {"limit", breach->limit},
            {"used", is_shared ? Json(breach->spent + breach->held) : Json()},
            {"asked", breach->asked}};
}

Json job_json(const Cluster& cluster, const why::JobAnswer& answer) {
    Json job = place_json(cluster, *answer.job, answer.entry);
    job["jobs_ahead"] = answer.ahead;
    job["limit"] = limit_json(cluster, answer.limit);
    job["terms"] = terms_json(answer.breakdown.terms, Causes::wanted);
    for (const auto& [name, figure] : answer.breakdown.figures) job[name] = figure;
    job["notes"] = answer.breakdown.notes;
    return job;
}

}  // namespace
}  // namespace why_json

void print_as_json(const why::Inquiry& inquiry, const why::JobAnswer& answer) {
    Json report = heading(inquiry, answer);
    report["job"] = why_json::job_json(inquiry.cluster, answer);
    print_json(std::move(report));
}

void print_as_json(const why::Inquiry& inquiry, const why::ComparisonAnswer& answer) {
    // In the order of `Decider`.
    constexpr std::array deciders{"expedited", "preemption",  "reservation", "tier",
                                  "priority",  "submit_time", "job_id"};
    Json report = heading(inquiry, answer);
    report["leader"] = nullptr;
    report["decided_by"] = nullptr;
    if (const auto& precedence = answer.precedence) {
        report["leader"] = (precedence->first_leads ? answer.first : answer.second).job->job.id;
        report["decided_by"] = deciders.at(static_cast<std::size_t>(precedence->decider));
    }
    report["turns_after_seconds"] = or_null(answer.turns_after);
    report["differences"] = Json::array();
    for (const why::TermDifference& term : answer.differences) {
        report["differences"].push_back(
            {{"name", term.name}, {"job", term.first}, {"other", term.second}});
    }
    report["job"] = why_json::job_json(inquiry.cluster, answer.first);
    report["other"] = why_json::job_json(inquiry.cluster, answer.second);
    print_json(std::move(report));
}

void print_as_json(const why::Inquiry& inquiry, const std::vector<why::QueueRow>& rows) {
    Json report = heading(inquiry);
    report["notes"] = why::queue_notes(inquiry);
    report["length"] = inquiry.queue.length();
    Json& jobs = report["jobs"] = Json::array();
    for (const auto& [entry, advantages, terms, limit] : rows) {
        Json& job = jobs.emplace_back(why_json::place_json(inquiry.cluster, *entry->job, entry));
        job["before_priority"] = advantages;
        if (limit) job["limit"] = why_json::limit_json(inquiry.cluster, limit);
        job["terms"] = terms_json(terms, Causes::left_out);
    }
    print_json(std::move(report));
}

}  // namespace fairway::cli
