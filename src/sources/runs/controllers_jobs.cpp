// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/runs/controllers_jobs.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "config/slurm_values.hpp"
#include "model/end_state.hpp"
#include "sources/runs/runs.hpp"

namespace fairway {

ControllersJobs::ControllersJobs(const Source& source, const Snapshot& snapshot) {
    if (source.from.empty()) {
        for (commands::KnownJob& job : commands::read_known_jobs(source.cluster))
            add(std::move(job));
        const bool is_private = list_has(snapshot.setting("PrivateData"), "jobs") ||
                                list_has(snapshot.setting("MCSParameters"), "privatedata");
        is_whole_ = !is_private || is_administrator(snapshot);
        return;
    }
    for (const JobRecord& job : snapshot.jobs) {
        add({.job = job.job.id,
             .submit = job.job.submit,
             .start = job.job.start,
             .state = job.pending() ? "PENDING" : "RUNNING",
             .had_nodes = !job.pending()});
    }
    is_whole_ = snapshot.has_jobs && snapshot.whole_queue;
}

void ControllersJobs::add(commands::KnownJob known) {
    // A job that is being requeued has lost the times of its run, and is COMPLETING or PENDING.
    const bool is_over =
        end_state_named(known.state) || known.state == "COMPLETING" || known.state == "STAGE_OUT";
    const bool waits = !known.had_nodes || known.start == no_time || known.start < known.submit ||
                       list_has("PENDING,REQUEUED,REQUEUE_HOLD,SPECIAL_EXIT", known.state);
    const Stage stage = waits ? Stage::waiting : is_over ? Stage::ended : Stage::running;
    const std::uint32_t id = known.job;
    jobs_[id] = {std::move(known), stage};
}

const ControllersJobs::Entry* ControllersJobs::find(std::uint32_t job) const {
    const auto found = jobs_.find(job);
    return found != jobs_.end() ? &found->second : nullptr;
}

bool ControllersJobs::runs_on(const RunRecord& run) const {
    // The record of a resized job begins at the change.
    const Entry* const job = find(run.job);
    return job != nullptr && job->stage == Stage::running && run.start >= job->known.start;
}

bool ControllersJobs::may_wait(std::uint32_t job) const {
    const Entry* const found = find(job);
    return found != nullptr ? found->stage == Stage::waiting : !is_whole_;
}

bool ControllersJobs::settle(RunRecord& run, Time now) const {
    const Entry* const job = find(run.job);
    if (job == nullptr) return !is_whole_;
    const commands::KnownJob& known = job->known;
    if (job->stage == Stage::waiting || (run.start < known.start && run.submit != known.submit)) {
        // A requeue dates the new submission, but so does another job that has been given the id.
        // Only the first can be news that is still on its way.
        constexpr Seconds longest_lag{30};
        if (known.submit < run.start || now - known.submit > longest_lag) return false;
        run.end = known.submit;
        run.state = "REQUEUED";
    } else if (job->stage == Stage::ended) {
        run.end = std::max(known.end, run.start);
        run.state = known.state;
    }
    return true;
}

bool ControllersJobs::is_ahead_of(const std::vector<RunRecord>& records,
                                  const std::vector<std::uint32_t>& ids) const {
    std::unordered_set<std::uint32_t> recorded;
    for (const RunRecord& run : records) {
        const Entry* const job = find(run.job);
        if (job == nullptr) continue;
        if (is_sketch(run)) return true;
        // An earlier job's record must not stand in for that of the latest with the id.
        const bool is_latest = run.submit >= job->known.submit;
        if (is_latest && (run.has_started() || job->stage == Stage::waiting))
            recorded.insert(run.job);
        if (!run.has_started()) continue;
        if (run.is_open() && !runs_on(run) && run.submit != job->known.submit) return true;
        if (run.is_open() && job->stage != Stage::running) return true;
    }
    return std::ranges::any_of(
        ids, [&](std::uint32_t id) { return jobs_.contains(id) && !recorded.contains(id); });
}

bool ControllersJobs::is_awaited(const RunRecord& run) const {
    const Entry* const job = find(run.job);
    return job != nullptr && !job->has_record &&
           (job->stage == Stage::ended || run.is_open() || run.start >= job->known.start);
}

void ControllersJobs::tick_off(const RunRecord& run) {
    if (is_awaited(run)) jobs_[run.job].has_record = true;
}

std::vector<std::uint32_t> ControllersJobs::without_record(Time from, Time until) const {
    std::vector<std::uint32_t> ids;
    for (const auto& [id, job] : jobs_) {
        if (job.has_record || job.stage == Stage::waiting || job.known.start >= until) continue;
        const bool ran =
            job.stage == Stage::running || job.known.end > std::max(from, job.known.start);
        if (ran) ids.push_back(id);
    }
    std::ranges::sort(ids);
    return ids;
}

}  // namespace fairway
