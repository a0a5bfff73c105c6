// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/charges/selection.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <set>
#include <stdexcept>
#include <unordered_map>

#include "base/wording.hpp"

namespace fairway::charges {
namespace {

using Records = std::vector<const RunRecord*>;

/// Slurm dates a requeued job's submission when its nodes have cleaned up.
bool continues(const RunRecord& earlier, const RunRecord& later) {
    return earlier.may_go_on() && earlier.user_id == later.user_id && earlier.user == later.user &&
           later.submit - earlier.end <= std::chrono::hours{1};
}

/// The jobs that have had one name, oldest first.
std::vector<Records> jobs_among(const Records& records, const RunName& name) {
    // An array and a heterogeneous job each have one member whose own id is that of the whole.
    const bool is_whole = !name.job.task && !name.job.het_offset;
    std::vector<Time> submissions;
    const RunRecord* previous = nullptr;
    for (const RunRecord* const record : records) {
        if (is_whole && record->job != name.job.id) continue;
        if (previous == nullptr || !continues(*previous, *record))
            submissions.push_back(record->submit);
        previous = record;
    }
    std::vector<Records> jobs(std::max<std::size_t>(submissions.size(), 1));
    for (const RunRecord* const record : records) {
        const auto later =
            std::ranges::upper_bound(submissions, record->submit) - submissions.begin();
        if (name.matches(record->job, record->label)) {
            jobs[static_cast<std::size_t>(std::max<std::ptrdiff_t>(later - 1, 0))].push_back(
                record);
        }
    }
    std::erase_if(jobs, [](const Records& job) { return job.empty(); });
    return jobs;
}

class Selector {
public:
    explicit Selector(const RunFilter& filter) : filter_(filter) {}

    void add(const RunName& name, const Records& records) {
        const std::vector<Records> jobs = jobs_among(records, name);
        if (jobs.empty()) {
            throw std::runtime_error(fmt::format(
                "there is no record of job {}; see 'sacct -D -j {}'", name.text, name.for_sacct()));
        }
        std::size_t chosen = jobs.size() - 1;
        if (name.start || filter_.tells_jobs_apart) {
            while (chosen > 0 && runs_of(jobs[chosen], name).empty()) --chosen;
        }
        const Records runs = runs_of(jobs[chosen], name);
        if (runs.empty()) refuse(name, jobs);
        for (const RunRecord* const run : runs) {
            if (seen_.insert(run->key()).second) selection_.runs.push_back(run);
        }
        if (name.start) return;
        explain(name, jobs[chosen], runs);
        if (jobs.size() > 1) selection_.notes.push_back(on_other_jobs(name, jobs, chosen));
    }

    [[nodiscard]] Selection finish() && { return std::move(selection_); }

private:
    [[nodiscard]] Records runs_of(const Records& job, const RunName& name) const {
        Records runs;
        for (const RunRecord* const run : job) {
            if (!run->has_started() || run->is_open() || !filter_.admits(*run)) continue;
            if (!name.start || name.start == run->start) runs.push_back(run);
        }
        return runs;
    }

    static bool still_runs(const RunRecord* run) { return run->has_started() && run->is_open(); }

    /// Names a run of another job with that id, if one has run.
    static std::string on_other_jobs(const RunName& name, const std::vector<Records>& jobs,
                                     std::size_t chosen) {
        std::string text = fmt::format(
            "The id {} has been that of {} jobs, and is taken to mean the one submitted at {}.",
            name.text, jobs.size(), sacct_time(jobs[chosen].front()->submit));
        for (std::size_t at = jobs.size(); at-- > 0;) {
            const auto run = std::ranges::find_if(jobs[at], &RunRecord::has_started);
            if (at == chosen || run == jobs[at].end()) continue;
            return text + fmt::format(" Name a run of another by its start, as in {}@{}.",
                                      (*run)->label, sacct_time((*run)->start));
        }
        return text;
    }

    [[noreturn]] static void refuse(const RunName& name, const std::vector<Records>& jobs) {
        const Records& job = jobs.back();
        const auto has_ended = [](const RunRecord* run) {
            return run->has_started() && !run->is_open();
        };
        std::string cause = "never started, and so was not charged.";
        if (name.start || std::ranges::any_of(job, has_ended)) {
            cause = fmt::format("has no ended run that fits; see 'sacct -X -D -j {}'.",
                                name.for_sacct());
        } else if (std::ranges::any_of(job, still_runs)) {
            cause = "has no end in the records; a run can be refunded once it has ended.";
        } else if (job.back()->is_open()) {
            cause = "has not started yet.";
        }
        const bool is_ambiguous = jobs.size() > 1 && !name.start;
        throw std::runtime_error(
            fmt::format("job {} {}{}", name.text, cause,
                        is_ambiguous ? " " + on_other_jobs(name, jobs, jobs.size() - 1) : ""));
    }

    void explain(const RunName& name, const Records& job, const Records& runs) {
        std::map<std::string_view, std::size_t> by_label;
        for (const RunRecord* const run : runs) ++by_label[run->label];
        const auto again =
            std::ranges::find_if(runs, [&](const auto* run) { return by_label[run->label] > 1; });
        if (again != runs.end()) {
            selection_.notes.push_back(fmt::format(
                "Job {} was requeued or resized, and all {} of its runs are meant. --state chooses "
                "among them, and so does a start, as in {}@{}.",
                name.text, runs.size(), (*again)->label, sacct_time((*again)->start)));
        }
        if (const auto open = std::ranges::count_if(job, still_runs); open > 0) {
            selection_.notes.push_back(
                fmt::format("Of job {}, {} that {} not ended {} left out.", name.text,
                            counted(static_cast<double>(open), "run"), open == 1 ? "has" : "have",
                            open == 1 ? "is" : "are"));
        }
    }

    const RunFilter& filter_;
    Selection selection_;
    std::set<RunKey> seen_;
};

}  // namespace

std::optional<RunName> RunName::parse(std::string_view text) {
    const auto job = JobName::parse(text);
    if (!job) return std::nullopt;
    RunName name{.text = std::string{text}, .job = *job};
    if (!job->rest_of_array) return name;
    const std::string_view list = text.substr(text.find('[') + 1);
    if (!list.ends_with(']') || list.find_first_not_of("0123456789,-:%") != list.size() - 1) {
        return std::nullopt;
    }
    name.tasks = task_ranges(
        {.array_id = job->id, .array_tasks = std::string{list.substr(0, list.size() - 1)}});
    return name;
}

std::string RunName::for_sacct() const {
    if (job.task) return fmt::format("{}_{}", job.id, *job.task);
    return job.het_offset ? fmt::format("{}+{}", job.id, *job.het_offset) : fmt::to_string(job.id);
}

bool RunName::matches(std::uint32_t raw_id, std::string_view label) const {
    const JobName other = JobName::parse(label).value_or(JobName{.id = raw_id});
    if (job.task || job.het_offset) {
        return other.id == job.id && other.task == job.task && other.het_offset == job.het_offset;
    }
    if (!job.rest_of_array) return other.id == job.id || raw_id == job.id;
    const auto holds_it = [&, task = other.task.value_or(0)](const TaskRange& range) {
        return range.first <= task && task <= range.last &&
               (task - range.first) % std::max(range.step, 1U) == 0;
    };
    return other.id == job.id && other.task && std::ranges::any_of(tasks, holds_it);
}

Selection select_runs(const std::vector<RunRecord>& records, const std::vector<RunName>& names,
                      const RunFilter& filter) {
    std::unordered_map<std::uint32_t, Records> by_id;
    for (const RunRecord& record : records) {
        const std::uint32_t whole = JobName::parse(record.label).value_or(JobName{}).id;
        by_id[record.job].push_back(&record);
        if (whole != record.job) by_id[whole].push_back(&record);
    }
    Selector selector{filter};
    for (const RunName& name : names) {
        Records own = by_id[name.job.id];
        if (name.job.task || name.job.het_offset) {
            std::erase_if(
                own, [&](const RunRecord* run) { return !name.matches(run->job, run->label); });
        }
        selector.add(name, own);
    }
    return std::move(selector).finish();
}

std::string sacct_time(Time time) {
    const std::time_t epoch = to_epoch(time);
    std::tm local{};
    localtime_r(&epoch, &local);
    return fmt::format("{:%Y-%m-%dT%H:%M:%S}", local);
}

}  // namespace fairway::charges
