// SPDX-License-Identifier: GPL-2.0-or-later
#include <array>
#include <nlohmann/json.hpp>

#include "analysis/why/obstacles/limit.hpp"
#include "cli/when/starts.hpp"
#include "cli/why/printing.hpp"
#include "cli/why/report.hpp"

namespace fairway::cli {
namespace why_json {
namespace {

Json position_json(std::uint32_t position) {
    return position > 0 ? Json(position) : Json();
}

Json labels_json(const std::vector<const JobRecord*>& jobs) {
    Json labels = Json::array();
    for (const JobRecord* job : jobs) labels.push_back(job_label(*job));
    return labels;
}

/// From a `JobAnswer` or a `QueueRow`, whose `entry` is null for a job that runs.
Json place_json(const Cluster& cluster, const JobRecord& job, const auto& answer) {
    const QueueEntry* const entry = answer.entry;
    const Job placed = entry != nullptr ? job.view(*entry->placement) : job.view();
    Json place = Json::object();
    place["position"] = position_json(answer.position);
    place["position_among_rivals"] = position_json(answer.position_among_rivals);
    place["id"] = job.job.id;
    place["label"] = job_label(job);
    place["name"] = job.name;
    place["user"] = job.user;
    place["account"] = job.account;
    place["partition"] = partition_name(cluster, placed.partition);
    if (!cluster.pools.empty())
        place["pool"] = cluster.pools[cluster.pool_of(placed.partition)].name;
    place["qos"] = qos_name(cluster, placed.qos);
    place["priority"] = entry != nullptr ? entry->placement->priority : job.priority;
    place["reason"] = job.reason;
    return place;
}

Json limit_json(const Snapshot& snapshot, const std::optional<Breach>& breach) {
    if (!breach) return nullptr;
    const Cluster& cluster = snapshot.cluster;
    const auto if_shared = [&](double amount) {
        return breach->kind->scope != LimitScope::job ? Json(amount) : Json();
    };
    return {{"owner", why::owner_of(cluster, breach->owner)},
            {"name", why::name_of(*breach)},
            {"tres", breach->tres == no_index ? "" : cluster.tres[breach->tres]},
            {"limit", breach->limit},
            {"used", if_shared(breach->spent + breach->held)},
            {"asked", breach->asked},
            {"spent", is_budget(*breach->kind) ? Json(breach->spent) : Json()},
            {"held", if_shared(breach->held)},
            {"left", if_shared(why::left_of(*breach))},
            {"refills", or_null(why::refills(snapshot, *breach))}};
}

Json obstacle_json(const Snapshot& snapshot, const why::Obstacle& obstacle) {
    const std::string_view partition = partition_name(snapshot.cluster, obstacle.partition);
    Json item{{"kind", why::name_of(obstacle.kind)},
              {"never", obstacle.never},
              {"text", obstacle.text},
              {"job", job_label(*obstacle.job)},
              {"partition", partition.empty() ? Json() : Json(partition)}};
    if (obstacle.limit) item["limit"] = limit_json(snapshot, obstacle.limit);
    if (!obstacle.setting.empty()) item["setting"] = obstacle.setting;
    if (!obstacle.reservation.empty()) item["reservation"] = obstacle.reservation;
    if (!obstacle.licence.empty()) item["licence"] = obstacle.licence;
    if (!obstacle.resource.empty()) item["resource"] = obstacle.resource;
    item["nodes"] = obstacle.nodes;
    item["jobs"] = labels_json(obstacle.jobs);
    for (const auto& [name, figure] : obstacle.figures) item[std::string{name}] = figure;
    return item;
}

void add_diagnosis(const Snapshot& snapshot, const why::JobAnswer& answer, Json& job) {
    const Cluster& cluster = snapshot.cluster;
    job["never"] = answer.never;
    for (const char* list : {"obstacles", "suggestions", "placements"}) job[list] = Json::array();
    for (const why::Obstacle& obstacle : answer.obstacles) {
        job["obstacles"].push_back(obstacle_json(snapshot, obstacle));
    }
    for (const auto& [text, command] : answer.suggestions) {
        job["suggestions"].push_back(
            {{"text", text}, {"command", command.empty() ? Json() : Json(command)}});
    }
    for (const why::PartialVerdict& each : answer.placements) {
        job["placements"].push_back(
            {{"partition", partition_name(cluster, each.placement->partition)},
             {"qos", qos_name(cluster, each.placement->qos)},
             {"never", each.never},
             {"verdict", each.verdict}});
    }
    for (const why::PartialVerdict& part : answer.parts) {
        job["parts"].push_back(
            {{"label", job_label(*part.job)}, {"never", part.never}, {"verdict", part.verdict}});
    }
}

Json job_json(const Snapshot& snapshot, const why::JobAnswer& answer) {
    Json job = place_json(snapshot.cluster, *answer.job, answer);
    job["waits_for"] = nullptr;
    if (answer.entry != nullptr) {
        job["waits_for"] =
            why::wait_word(*answer.entry, answer.obstacles.front().kind, answer.never);
    }
    job["jobs_ahead"] = answer.ahead;
    job["first_after_seconds"] = or_null(answer.first_after);
    job["tasks_before"] = answer.tasks_before;
    job["starts_after_seconds"] =
        answer.start.is_known() ? Json((answer.start.likely - snapshot.taken).count()) : Json();
    job["start"] = answer.entry != nullptr ? start_json(answer.start) : Json();
    job["limit"] = limit_json(snapshot, answer.limit);
    add_diagnosis(snapshot, answer, job);
    job["terms"] = terms_json(answer.breakdown.terms, Causes::wanted);
    for (const auto& [name, figure] : answer.breakdown.figures) job[name] = figure;
    job["notes"] = answer.breakdown.notes;
    return job;
}

}  // namespace
}  // namespace why_json

void print_as_json(const when::Estimator& estimator, const why::JobAnswer& answer) {
    const why::Inquiry& inquiry = estimator.inquiry();
    Json report = heading(inquiry, answer);
    add_estimator_json(estimator, report);
    report["job"] = why_json::job_json(inquiry.snapshot, answer);
    print_json(std::move(report));
}

void print_as_json(const when::Estimator& estimator, const why::ComparisonAnswer& answer) {
    const why::Inquiry& inquiry = estimator.inquiry();
    // In the order of `Decider`.
    constexpr std::array deciders{"expedited", "preemption",  "reservation", "tier",
                                  "priority",  "submit_time", "job_id"};
    Json report = heading(inquiry, answer);
    add_estimator_json(estimator, report);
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
    report["job"] = why_json::job_json(inquiry.snapshot, answer.first);
    report["other"] = why_json::job_json(inquiry.snapshot, answer.second);
    print_json(std::move(report));
}

void print_as_json(const why::Inquiry& inquiry, const why::QueueListing& listing,
                   const when::Estimator* estimator) {
    Json report = heading(inquiry);
    if (estimator != nullptr) add_estimator_json(*estimator, report);
    report["notes"] = why::queue_notes(inquiry);
    report["length"] = listing.length;
    Json& jobs = report["jobs"] = Json::array();
    for (const why::QueueRow& row : listing.rows) {
        Json& job = jobs.emplace_back(why_json::place_json(inquiry.cluster, *row.entry->job, row));
        job["waits_for"] = why::wait_word(*row.entry, row.cause.kind, row.cause.never);
        job["kind"] = why::name_of(row.cause.kind);
        job["cause"] = row.cause.heading;
        job["never"] = row.cause.never;
        job["before_priority"] = row.advantages;
        if (row.start) job["start"] = start_json(*row.start);
        if (row.limit) job["limit"] = why_json::limit_json(inquiry.snapshot, row.limit);
        job["terms"] = terms_json(row.terms, Causes::left_out);
    }
    print_json(std::move(report));
}

Json pending_json(const std::vector<why::PendingGroup>& groups) {
    Json list = Json::array();
    for (const why::PendingGroup& group : groups) {
        list.push_back({{"kind", why::name_of(group.cause.kind)},
                        {"cause", group.cause.heading},
                        {"never", group.cause.never},
                        {"count", group.count},
                        {"jobs", why_json::labels_json(group.jobs)}});
    }
    return list;
}

}  // namespace fairway::cli
