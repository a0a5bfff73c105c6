// SPDX-License-Identifier: GPL-2.0-or-later
#include <array>
#include <nlohmann/json.hpp>

#include "cli/terminal.hpp"
#include "cli/why/report.hpp"

namespace fairway::cli {
namespace why_json {
namespace {

template <typename Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

Json or_null(const std::optional<Seconds>& span) {
    return span ? Json(span->count()) : Json();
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

Json names_json(const Cluster& cluster, Index association) {
    const AssociationName& name = cluster.names[association];
    return {{"account", name.account}, {"user", name.user}, {"partition", name.partition}};
}

Json step_json(const why::Inquiry& inquiry, const why::PathStep& step) {
    const Standing& row = inquiry.standings.rows[step.association];
    const bool has_usage = why::usage_known(inquiry.snapshot, step.association);
    Json level = names_json(inquiry.cluster, step.association);
    level["usage"] = has_usage ? Json(inquiry.cluster.tree[step.association].usage) : Json();
    level["norm_shares"] = row.norm_shares;
    level["effective_usage"] = row.effective_usage;
    level["level_fs"] = inquiry.uses_fair_tree() ? Json(row.level_fs) : Json();
    level["users_ahead"] = or_null(step.users_ahead);
    level["decides"] = step.decides;
    return level;
}

Json standing_json(const why::Inquiry& inquiry, const why::StandingAnswer& answer) {
    Json standing = names_json(inquiry.cluster, answer.association);
    standing["verdict"] = answer.verdict;
    standing["details"] = answer.details;
    standing["fair_share"] = inquiry.standings.rows[answer.association].fair_share;
    const auto rank = rank_from_bottom(inquiry, answer.association);
    standing["rank_from_bottom"] = or_null(rank);
    standing["users"] = rank ? Json(inquiry.standings.users) : Json();
    standing["path"] = Json::array();
    standing["heaviest_users"] = Json::array();
    for (const auto& step : answer.path) standing["path"].push_back(step_json(inquiry, step));
    for (const why::Consumer& user : answer.heaviest) {
        Json& heavy =
            standing["heaviest_users"].emplace_back(names_json(inquiry.cluster, user.association));
        heavy["part"] = user.part;
        heavy["of_account"] = inquiry.cluster.names[answer.weighing_account].account;
    }
    if (answer.new_job) {
        standing["new_job"] = {{"priority", answer.new_job->priority},
                               {"terms", terms_json(answer.new_job->terms, Causes::wanted)}};
    }
    return standing;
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

}  // namespace
}  // namespace why_json

void print_as_json(const why::Inquiry& inquiry, const why::JobAnswer& answer) {
    Json report = why_json::heading(inquiry, answer);
    report["job"] = why_json::job_json(inquiry.cluster, answer);
    print_json(std::move(report));
}

void print_as_json(const why::Inquiry& inquiry, const why::ComparisonAnswer& answer) {
    // In the order of `Decider`.
    constexpr std::array deciders{"expedited", "preemption",  "reservation", "tier",
                                  "priority",  "submit_time", "job_id"};
    Json report = why_json::heading(inquiry, answer);
    report["leader"] = nullptr;
    report["decided_by"] = nullptr;
    if (const auto& precedence = answer.precedence) {
        report["leader"] = (precedence->first_leads ? answer.first : answer.second).job->job.id;
        report["decided_by"] = deciders.at(static_cast<std::size_t>(precedence->decider));
    }
    report["turns_after_seconds"] = why_json::or_null(answer.turns_after);
    report["differences"] = Json::array();
    for (const why::TermDifference& term : answer.differences) {
        report["differences"].push_back(
            {{"name", term.name}, {"job", term.first}, {"other", term.second}});
    }
    report["job"] = why_json::job_json(inquiry.cluster, answer.first);
    report["other"] = why_json::job_json(inquiry.cluster, answer.second);
    print_json(std::move(report));
}

void print_as_json(const why::Inquiry& inquiry, const why::UserAnswer& answer) {
    Json report = why_json::heading(inquiry, answer);
    for (const why::StandingAnswer& standing : answer.standings) {
        report["associations"].push_back(why_json::standing_json(inquiry, standing));
    }
    print_json(std::move(report));
}

void print_as_json(const why::Inquiry& inquiry, const why::VersusAnswer& answer) {
    Json report = why_json::heading(inquiry, answer);
    report["ranks_apart"] = why_json::or_null(answer.ranks_apart);
    report["points"] = why_json::or_null(answer.points);
    report["equal_wait_seconds"] = why_json::or_null(answer.equal_wait);
    report["user"] = why_json::standing_json(inquiry, answer.first);
    report["versus"] = why_json::standing_json(inquiry, answer.second);
    print_json(std::move(report));
}

void print_as_json(const why::Inquiry& inquiry, const std::vector<why::QueueRow>& rows) {
    Json report = why_json::heading(inquiry);
    report["notes"] = why::queue_notes(inquiry);
    report["length"] = inquiry.queue.length();
    Json& jobs = report["jobs"] = Json::array();
    for (const auto& [entry, advantages, terms, limit] : rows) {
        Json& job = jobs.emplace_back(why_json::place_json(inquiry.cluster, *entry->job, entry));
        job["before_priority"] = advantages;
        if (limit) job["limit"] = why_json::limit_json(inquiry.cluster, limit);
        job["terms"] = why_json::terms_json(terms, Causes::left_out);
    }
    print_json(std::move(report));
}

}  // namespace fairway::cli
