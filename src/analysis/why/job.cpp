// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "analysis/when/task_room.hpp"
#include "analysis/when/words.hpp"
#include "analysis/why/obstacles/limit.hpp"
#include "analysis/why/obstacles/waiting.hpp"
#include "analysis/why/suggestions/suggestions.hpp"
#include "base/duration.hpp"
#include "base/wording.hpp"

namespace fairway::why {
namespace {

/// What stops one entry of the queue, with the jobs ahead of it.
struct Diagnosis {
    const QueueEntry* entry = nullptr;
    /// Never empty.
    std::vector<Obstacle> obstacles;
    /// Unset if it is stuck.
    std::optional<Turn> turn;
    /// It is about a task that others of its array go before.
    bool follows_tasks = false;

    [[nodiscard]] const Obstacle& first() const { return obstacles.front(); }
};

const QueueEntry& entry_at(const Inquiry& inquiry, const Placement& placement) {
    return *std::ranges::find(inquiry.queue.entries(), &placement, &QueueEntry::placement);
}

Diagnosis diagnose(const Inquiry& inquiry, Rivals& rivals, const QueueEntry& entry) {
    const JobRecord& job = *entry.job;
    Diagnosis result{&entry, inquiry.finder.obstacles(job, *entry.placement)};
    std::vector<Obstacle>& found = result.obstacles;
    const auto add = [&](auto where, Obstacle obstacle) {
        obstacle.job = &job;
        obstacle.partition = entry.placement->partition;
        found.insert(where, std::move(obstacle));
    };
    const bool stuck = inquiry.finder.is_stuck(job, *entry.placement);
    if (entry.position > 0 && !stuck) result.turn = explain_turn(inquiry, rivals, entry);
    if (result.turn && !result.turn->ahead.entries.empty()) {
        Obstacle behind{.kind = ObstacleKind::priority, .text = result.turn->clause};
        for (const QueueEntry* other : result.turn->ahead.entries)
            behind.jobs.push_back(other->job);
        // What could not be judged of its nodes tells less than who is ahead.
        add(std::ranges::find(found, ObstacleKind::unknown, &Obstacle::kind), std::move(behind));
    }
    if (!found.empty()) return result;
    add(found.end(),
        stuck ? Obstacle{.kind = ObstacleKind::none, .text = "it waits only for its other parts"}
              : last_resort(inquiry.snapshot, job));
    return result;
}

/// "waits its turn behind 2 jobs, and waits for resources: …".
std::string predicate_of(const Diagnosis& diagnosis) {
    const Obstacle& first = diagnosis.first();
    std::string text = predicate_of(first);
    if (first.kind != ObstacleKind::resources || !diagnosis.turn) return text;
    if (diagnosis.turn->ahead.entries.empty()) {
        return diagnosis.follows_tasks ? text : "is next in line, and " + text;
    }
    return text + "; " + diagnosis.turn->clause;
}

/// "partition gpu", with the QOS if the job has several.
std::string placement_name(const Cluster& cluster, const JobRecord& job, const Placement& place) {
    const bool several_qos = std::ranges::any_of(
        job.placements, [&](const Placement& other) { return other.qos != place.qos; });
    return fmt::format("partition {}{}{}", partition_name(cluster, place.partition),
                       several_qos ? " with QOS " : "",
                       several_qos ? qos_name(cluster, place.qos) : "");
}

std::string never_sentence(bool never) {
    return never ? " It can never start as it is." : "";
}

/// `more` is a further clause, or empty.
PartialVerdict verdict_of(const Inquiry& inquiry, const Diagnosis& diagnosis,
                          const std::string& label, const std::string& more = {}) {
    const JobRecord& job = *diagnosis.entry->job;
    const Placement& place = *diagnosis.entry->placement;
    const bool never = diagnosis.first().never &&
                       inquiry.finder.cause(job, inquiry.finder.best_placement(job, place)).never;
    const bool is_placed = job.placements.size() > 1 && diagnosis.first().partition != no_index;
    return {&job, &place, never,
            fmt::format(
                "Job {}{} {}{}{}.{}", label,
                is_placed ? " (in " + placement_name(inquiry.cluster, job, place) + ")" : "",
                predicate_of(diagnosis), more.empty() ? "" : "; ", more, never_sentence(never))};
}

class JobExplainer {
public:
    JobExplainer(const Inquiry& inquiry, const QueueEntry& entry, JobAnswer& answer)
        : inquiry_(inquiry),
          finder_(inquiry.finder),
          entry_(entry),
          job_(*entry.job),
          answer_(answer),
          rivals_(inquiry),
          own_(diagnose(inquiry, rivals_, entry)) {}

    void explain(std::optional<std::uint32_t> task) {
        const std::string among_tasks = place_in_array(task);
        const std::vector<const JobRecord*> parts = finder_.parts_of(job_);
        const Diagnosis lead = diagnose_part(*parts.front());
        answer_.stuck = finder_.is_stuck(job_, *entry_.placement);
        answer_.obstacles = lead.obstacles;
        add_start_figure(answer_.obstacles.front());
        const std::string label =
            task ? fmt::format("{}_{}", job_.array_id, *task) : job_label(*parts.front());
        const PartialVerdict verdict = verdict_of(inquiry_, lead, label, among_tasks);
        answer_.verdict = verdict.verdict;
        answer_.never = verdict.never;
        back_up(lead);
        if (job_.het_id != 0) explain_parts(parts);
        explain_placements();
        explain_place_in_queue();
        explain_start();
        explain_history(lead);
        find_limit();
        gather_suggestions(lead);
    }

private:
    /// "198 pending tasks of its array go before it, at most 1 at a time, so it starts in about 199
    /// hours (8 days 7 hours)". Empty unless it is a task that waits only for room.
    std::string place_in_array(std::optional<std::uint32_t> task) {
        const auto is_paced = [](const Obstacle& each) {
            return !each.never &&
                   (each.kind == ObstacleKind::array_throttle || each.kind == ObstacleKind::limit ||
                    each.kind == ObstacleKind::resources);
        };
        const std::vector<TaskRange> ranges = task_ranges(job_);
        if (job_.array_id == 0 || ranges.empty()) return {};
        if (!own_.turn && !std::ranges::all_of(own_.obstacles, is_paced)) return {};
        const std::uint32_t number = task.value_or(ranges.front().first);
        const std::uint32_t before =
            when::tasks_before(*finder_.related().array(job_.array_id), number);
        answer_.tasks_before = before;
        own_.follows_tasks = before > 0;
        Obstacle& first = own_.obstacles.front();
        if (own_.follows_tasks &&
            (first.kind == ObstacleKind::none || first.kind == ObstacleKind::unknown)) {
            first = {.kind = ObstacleKind::priority,
                     .text = "it waits its turn",
                     .job = &job_,
                     .partition = first.partition};
        }
        return tasks_clause(before, when::is_listed(job_, number));
    }

    [[nodiscard]] std::string tasks_clause(std::uint32_t before, bool is_exact) const {
        std::string clause;
        if (before > 0) {
            clause = fmt::format("{}{} of its array {} before it", is_exact ? "" : "at least ",
                                 counted(before, "pending task"), before == 1 ? "goes" : "go");
            const auto places = when::tasks_at_once(inquiry_, job_, *entry_.placement);
            if (places && *places > 0 && before >= *places)
                clause += fmt::format(", at most {} at a time", grouped(*places));
        }
        const Seconds wait = answer_.start.likely - inquiry_.snapshot.taken;
        if (!answer_.start.is_known() || wait <= Seconds{0}) return clause;
        return fmt::format("{}{}it starts in about {}", clause, before > 0 ? ", so " : "",
                           when::roughly(wait));
    }

    /// The `start` of a reservation or a window is that reservation's own.
    void add_start_figure(Obstacle& first) const {
        if (answer_.start.is_known() && first.kind != ObstacleKind::reservation &&
            first.kind != ObstacleKind::window) {
            first.figures.emplace_back("start", to_epoch(answer_.start.likely));
        }
    }

    Diagnosis diagnose_part(const JobRecord& part) {
        return &part == &job_ ? own_ : diagnose(inquiry_, rivals_, *best_entry(inquiry_, part));
    }

    /// The obstacles after the first, and what each has to add.
    void back_up(const Diagnosis& diagnosis) {
        const JobRecord* const job = diagnosis.entry->job;
        for (const Obstacle& obstacle : diagnosis.obstacles) {
            const bool is_named = &obstacle == &diagnosis.first() || obstacle.job != job ||
                                  obstacle.kind == ObstacleKind::priority;
            if (!is_named) {
                answer_.add(fmt::format("Besides, it {}.{}", predicate_of(obstacle),
                                        obstacle.never ? " Waiting does not help with that." : ""));
            }
            for (const std::string& sentence : obstacle.details) {
                if (std::ranges::count(answer_.details, sentence) == 0) answer_.add(sentence);
            }
        }
    }

    void explain_parts(const std::vector<const JobRecord*>& parts) {
        for (const JobRecord* part : parts) {
            const Diagnosis diagnosis = diagnose_part(*part);
            answer_.parts.push_back(verdict_of(inquiry_, diagnosis, job_label(*part)));
            if (part == parts.front()) continue;
            answer_.add(answer_.parts.back().verdict);
            if (diagnosis.first().kind != ObstacleKind::none) keep(diagnosis);
        }
        answer_.add(
            "It is heterogeneous: only the backfill scheduler starts it, once all parts fit.");
    }

    void explain_placements() {
        for (const Placement& place : job_.placements) {
            const bool is_own = &place == entry_.placement;
            const Diagnosis diagnosis =
                is_own ? own_ : diagnose(inquiry_, rivals_, entry_at(inquiry_, place));
            const bool never = diagnosis.first().never;
            const std::string verdict =
                fmt::format("In {} it {}.{}", placement_name(inquiry_.cluster, job_, place),
                            predicate_of(diagnosis), never ? " It can never start there." : "");
            answer_.placements.push_back({&job_, &place, never, verdict});
            if (is_own || diagnosis.first().partition == no_index) continue;
            answer_.add(verdict);
            keep(diagnosis);
        }
    }

    /// Lists the obstacles of another part or placement too, but for those that are the same.
    void keep(const Diagnosis& diagnosis) {
        for (const Obstacle& obstacle : diagnosis.obstacles) {
            const bool is_listed = std::ranges::any_of(answer_.obstacles, [&](const Obstacle& old) {
                return old.job == obstacle.job && old.partition == obstacle.partition &&
                       old.text == obstacle.text;
            });
            if (!is_listed) answer_.obstacles.push_back(obstacle);
        }
    }

    void explain_place_in_queue() {
        if (entry_.position > 0 && !finder_.is_known_stuck(job_, *entry_.placement)) {
            answer_.position = static_cast<std::uint32_t>(std::ranges::count_if(
                inquiry_.queue.entries().first(entry_.position), [&](const QueueEntry& other) {
                    return !finder_.is_known_stuck(*other.job, *other.placement);
                }));
        }
        if (own_.turn) {
            answer_.ahead = static_cast<std::uint32_t>(own_.turn->ahead.entries.size());
            answer_.position_among_rivals = answer_.ahead + 1;
            answer_.first_after = own_.turn->first_after;
            for (const std::string& sentence : own_.turn->details) answer_.add(sentence);
        } else if (answer_.stuck && entry_.position > 0 &&
                   own_.first().kind != ObstacleKind::unknown) {
            answer_.add("A higher priority would not start it.");
        }
    }

    void explain_start() {
        const when::Start& start = answer_.start;
        if (!start.is_coming()) return;
        const Time now = inquiry_.snapshot.taken;
        answer_.add(fmt::format("It {}.", when::start_predicate(start, now)));
        answer_.add(when::basis_sentence(start, now));
    }

    void explain_history(const Diagnosis& lead) {
        const auto has = [&](ObstacleKind kind) {
            return std::ranges::count(lead.obstacles, kind, &Obstacle::kind) > 0;
        };
        if (job_.restarts > 0 && !has(ObstacleKind::preempted) && !has(ObstacleKind::begin_time)) {
            answer_.add(fmt::format("It has run before: {}.", requeue_clause(job_)));
        }
        if (!answer_.stuck && kind_of_reason(job_.reason) != WaitKind::turn &&
            job_.placements.size() == 1 && !has(ObstacleKind::unknown)) {
            answer_.add(reason_clause(job_) + ", which is only what a scheduler last recorded.");
        }
        if (job_.job.accrue != no_time || entry_.position == 0 ||
            inquiry_.settings.flags.accrue_always) {
            return;
        }
        const auto limits = finder_.breaches(job_, *entry_.placement, LimitStage::accruing);
        if (!limits.empty()) {
            answer_.add(fmt::format("Its age does not count yet: {}.",
                                    describe(inquiry_.cluster, limits.front())));
        }
    }

    void find_limit() {
        for (const Placement& place : job_.placements) {
            if (finder_.breaches(job_, place).empty()) return;
        }
        const auto first = std::ranges::find_if(
            own_.obstacles, [&](const Obstacle& each) { return each.limit && each.job == &job_; });
        if (first != own_.obstacles.end()) answer_.limit = first->limit;
    }

    void gather_suggestions(const Diagnosis& lead) {
        const auto gather = [&](const Placement& place, const Obstacle& obstacle) {
            for (Suggestion& each : suggest(inquiry_.snapshot, finder_, place, obstacle)) {
                const bool is_new = std::ranges::count(answer_.suggestions, each.command,
                                                       &Suggestion::command) == 0;
                if (is_new) answer_.suggestions.push_back(std::move(each));
            }
        };
        const JobRecord& job = *lead.entry->job;
        // Mending the job that it depends on keeps the order that its owner meant.
        if (lead.obstacles.size() > 1) {
            const Obstacle& cause = lead.obstacles[1];
            if (cause.job != &job && cause.job->user == job.user &&
                (cause.never || cause.kind == ObstacleKind::held)) {
                gather(*best_entry(inquiry_, *cause.job)->placement, cause);
            }
        }
        gather(*lead.entry->placement, lead.first());
    }

    const Inquiry& inquiry_;
    const ObstacleFinder& finder_;
    const QueueEntry& entry_;
    const JobRecord& job_;
    JobAnswer& answer_;
    Rivals rivals_;
    Diagnosis own_;
};

}  // namespace

const JobRecord& find_job(const Inquiry& inquiry, const JobName& name, std::string_view typed) {
    for (const QueueEntry& entry : inquiry.queue.entries()) {
        if (name.matches(*entry.job) && (!name.task || single_task(*entry.job))) return *entry.job;
    }
    const JobRecord* rest_of_array = nullptr;
    for (const JobRecord& job : inquiry.snapshot.jobs) {
        if (!name.matches(job)) continue;
        if (!job.pending()) return job;
        rest_of_array = &job;
    }
    if (rest_of_array != nullptr) return *rest_of_array;
    throw std::runtime_error(fmt::format(
        "no pending or running job {}{}; if it has ended, 'sacct -j {}' shows it", typed,
        inquiry.snapshot.whole_queue ? "" : " that PrivateData lets you see", name.id));
}

const QueueEntry* best_entry(const Inquiry& inquiry, const JobRecord& job) {
    const QueueEntry* const first = inquiry.queue.first_of(job);
    if (first == nullptr) return nullptr;
    return &entry_at(inquiry, inquiry.finder.best_placement(job, *first->placement));
}

JobAnswer explain_job(const Inquiry& inquiry, const JobRecord& job, const QueueEntry* entry,
                      std::optional<std::uint32_t> task, const when::Start* start) {
    JobAnswer answer;
    answer.job = &job;
    answer.entry = entry;
    if (entry == nullptr) {
        answer.verdict =
            fmt::format("Job {} is not waiting: it started {} ago{}.", job_label(job),
                        in_words(std::max(inquiry.snapshot.taken - job.job.start, Seconds{0})),
                        job.suspended ? ", and is suspended" : "");
        answer.breakdown.priority = job.priority;
        return answer;
    }
    if (start != nullptr) answer.start = *start;
    JobExplainer{inquiry, *entry, answer}.explain(task);
    answer.breakdown = break_down(inquiry, *entry, Causes::wanted);
    return answer;
}

Breakdown break_down(const Inquiry& inquiry, const QueueEntry& entry, Causes causes) {
    const std::uint32_t priority = entry.placement->priority;
    Breakdown result{.priority = priority};
    if (priority == 0) return result;
    if (entry.job->fixed_priority) {
        result.add_remainder(priority, "fixed", "set by an administrator");
    } else if (runs_basic(inquiry.snapshot)) {
        result.add_remainder(priority, "arrival", "priority/basic counts down by job");
    } else {
        result =
            report_of(inquiry.settings).break_down(inquiry, *entry.job, *entry.placement, causes);
        result.add_remainder(
            priority, "other",
            inquiry.snapshot.unseen.empty()
                ? "what has changed since the controller's last cycle, or was set by hand"
                : "what cannot be seen here, or has changed since the controller's last cycle");
    }
    return result;
}

std::string_view wait_word(const QueueEntry& entry, ObstacleKind kind, bool never) {
    constexpr std::array words{"held",  "dependency", "begin_time",   "array_throttle",
                               "limit", "request",    "circumstance", "turn"};
    const auto found = [&] {
        switch (kind) {
            case ObstacleKind::held: return WaitKind::held;
            case ObstacleKind::dependency: return WaitKind::dependency;
            case ObstacleKind::preempted:
            case ObstacleKind::begin_time: return WaitKind::begin_time;
            case ObstacleKind::array_throttle: return WaitKind::array_throttle;
            case ObstacleKind::limit: return WaitKind::limit;
            case ObstacleKind::unknown: return entry.wait;
            case ObstacleKind::resources:
            case ObstacleKind::priority:
            case ObstacleKind::none: return WaitKind::turn;
            default: return never ? WaitKind::request : WaitKind::circumstance;
        }
    };
    return words.at(
        static_cast<std::size_t>(scheduler_considers(entry.wait) ? found() : entry.wait));
}

}  // namespace fairway::why
