// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/when/words.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <array>
#include <ctime>

#include "base/duration.hpp"
#include "base/wording.hpp"
#include "rules/job_names.hpp"

namespace fairway::when {
namespace {

/// To the smallest unit that `in_words` shows.
Seconds rounded_span(Seconds span) {
    using std::chrono::round;
    if (span < std::chrono::minutes{2}) return span;
    if (span < std::chrono::days{1}) return round<std::chrono::minutes>(span);
    return round<std::chrono::hours>(span);
}

std::string now_or_moment(Time time, Time now) {
    if (time <= now) return "now";
    return fmt::format("at {}, in {}", clock_time(time), in_words(rounded_span(time - now)));
}

/// "job 12 (ana)", or one task of a record that stands for several.
std::string job_in_plan(const JobRecord& other, const JobRecord& job) {
    if (other.array_id != 0 && other.array_id == job.array_id) return "a task of its array";
    if (task_count(other) > 1)
        return fmt::format("a task of array {} ({})", other.array_id, other.user);
    return fmt::format("job {} ({})", job_label(other), other.user);
}

std::string cause_clause(const JobRecord& job, const simulator::Cause& cause) {
    using enum simulator::CauseKind;
    const std::string other = cause.job != nullptr ? job_in_plan(*cause.job, job) : "";
    std::string ends = other.empty() ? "" : "when " + other + " ends";
    const auto ends_and = [&](const std::string& deed, const std::string& otherwise) {
        return ends.empty() ? otherwise : ends + " and " + deed;
    };
    switch (cause.kind) {
        case job_end: return ends;
        case turn: return other.empty() ? "" : "once " + other + " has started";
        case reservation:
            return fmt::format("when reservation {} {}", cause.name,
                               job.reservation == cause.name ? "begins" : "is out of its way");
        case licence:
            return ends_and("gives back licence " + cause.name,
                            "when licence " + cause.name + " comes free");
        case limit:
            return ends_and("makes room under " + cause.name,
                            "when there is room under " + cause.name);
        case dependency: return other.empty() ? "" : "once its dependency on " + other + " is met";
        case throttle: return ends_and("makes room under the throttle", "");
        case begin_time: return "at its begin time";
        case preemption: return other.empty() ? "" : "by preempting " + other;
        case none: break;
    }
    return {};
}

}  // namespace

std::string clock_time(Time time) {
    const std::time_t epoch = to_epoch(time);
    std::tm local{};
    localtime_r(&epoch, &local);
    return fmt::format("{:%Y-%m-%d %H:%M}", local);
}

std::string roughly(Seconds span) {
    const Seconds near = rounded_span(span);
    if (near < std::chrono::days{1}) return in_words(near);
    return fmt::format("{} ({})", counted(in_seconds(near) / 3600, "hour"), in_words(near));
}

std::string start_predicate(const Start& start, Time now) {
    if (!start.is_known()) {
        std::string text = "has no start time: " + start.why_no_time;
        if (start.not_before > now)
            text += ", and it has not started in the plan by " + clock_time(start.not_before);
        return text;
    }
    constexpr std::array verbs{"", "is planned to start", "will likely start",
                               "is expected by Slurm to start"};
    std::string text = fmt::format("{} {}", verbs.at(static_cast<std::size_t>(start.basis)),
                                   now_or_moment(start.likely, now));
    if (start.bound != no_time) text += ", and 9 times in 10 by " + clock_time(start.bound);
    return text;
}

std::string basis_sentence(const Start& start, Time now) {
    std::string text;
    switch (start.basis) {
        case Basis::none: return {};
        case Basis::plan:
            text = start.likely <= now
                       ? "That is a plan from the jobs that are there now."
                       : "That is a plan in which every job runs to its time limit, and no other "
                         "is submitted.";
            if (start.bound != no_time) text += " The bound is learned from this site's waits.";
            break;
        case Basis::learned:
            text = "That is learned from this site's waits.";
            if (start.planned != no_time) {
                text += fmt::format(" If every job ran to its time limit, it would start {}.",
                                    now_or_moment(start.planned, now));
            }
            break;
        case Basis::slurm: text = "Fairway's own plan has no time for it."; break;
    }
    if (start.bound != no_time) return text;
    return fmt::format("{} No bound is claimed, as {}.", text, start.why_no_bound);
}

std::string cause_sentence(const JobRecord& job, const Start& start) {
    const std::string clause = start.planned != no_time ? cause_clause(job, start.cause) : "";
    return clause.empty() ? "" : fmt::format("In the plan it starts {}.", clause);
}

std::string_view name_of(Basis basis) {
    constexpr std::array names{"", "plan", "learned", "slurm"};
    return names.at(static_cast<std::size_t>(basis));
}

}  // namespace fairway::when
