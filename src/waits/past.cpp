// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/past.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "rules/job_names.hpp"

namespace fairway::waits {
namespace {

constexpr std::size_t days_of_peaks = 28;

Amounts amounts_of(const Resources& resources) {
    return {1.0 * resources.cpus, 1.0 * resources.gpus, static_cast<double>(resources.memory_mb)};
}

void raise_to(Amounts& most, const Amounts& amounts) {
    for (std::size_t kind = 0; kind < most.size(); ++kind) {
        most[kind] = std::max(most[kind], amounts[kind]);
    }
}

}  // namespace

double tasks_in_queue(const TraceJob& job) {
    const std::size_t bracket = job.id.find('[');
    if (bracket == std::string::npos) return 1;
    const auto parts = words_of(std::string_view{job.id}.substr(bracket), "[]%");
    if (parts.empty()) return 1;
    const std::uint32_t tasks = task_count({.array_id = 1, .array_tasks = std::string{parts[0]}});
    const auto throttle = parse_number<std::uint32_t>(parts.size() > 1 ? parts[1] : "").value_or(0);
    return std::max(throttle > 0 ? std::min(tasks, throttle) : tasks, 1U);
}

SeenJob Past::pending_view(Index job) const {
    const TraceJob& row = trace_.jobs[job];
    const Index asked = row.requested != no_index ? row.requested : row.resources;
    return {.user = row.user,
            .account = row.account,
            .qos = row.qos,
            .amounts = amounts_of(trace_.resources[asked]),
            .time_limit = row.time_limit,
            .eligible = row.eligible};
}

void Past::count(Partition& partition, const SeenJob& job, double tasks) {
    partition.load.add(job, tasks);
    load_.add(job, tasks);
}

void Past::count_waiting(Index job, int change) {
    Partition& partition = partitions_[trace_.jobs[job].partition];
    partition.waiting_jobs += static_cast<std::size_t>(change);
    count(partition, pending_view(job), change * tasks_in_queue(trace_.jobs[job]));
}

void Past::enqueue(Index job) {
    const TraceJob& row = trace_.jobs[job];
    partitions_[row.partition].queue.push_back(job);
    count_waiting(job, 1);
    if (row.progress == Progress::pending) return;
    events_.push({row.eligible + row.recorded_wait, Event::exit, job});
}

void Past::start(Index job, Time time) {
    const TraceJob& row = trace_.jobs[job];
    Partition& partition = partitions_[row.partition];
    SeenJob seen = pending_view(job);
    seen.start = time;
    waits_.add(trace_.names[row.partition], seen);
    seen.amounts = amounts_of(trace_.resources[row.resources]);
    places_[job] = partition.running.size();
    partition.running.push_back(seen);
    partition.running_jobs.push_back(job);
    add_amounts(partition.held, seen.amounts);
    count(partition, seen, 1);
    if (row.progress == Progress::ended) events_.push({time + row.run_time, Event::end, job});

    auto& peaks = partition.peaks;
    const auto day = std::chrono::floor<std::chrono::days>(time);
    if (peaks.empty() || peaks.back().first != day) peaks.emplace_back(day, Amounts{});
    if (peaks.size() > days_of_peaks) peaks.pop_front();
    raise_to(peaks.back().second, partition.held);
}

void Past::end(Index job) {
    const TraceJob& row = trace_.jobs[job];
    Partition& partition = partitions_[row.partition];
    const std::size_t place = places_[job];
    add_amounts(partition.held, partition.running[place].amounts, -1);
    count(partition, partition.running[place], -1);
    partition.running[place] = partition.running.back();
    partition.running_jobs[place] = partition.running_jobs.back();
    places_[partition.running_jobs.back()] = place;
    partition.running.pop_back();
    partition.running_jobs.pop_back();
    places_.erase(job);
    run_times_.add(row.time_limit, row.run_time);
}

void Past::advance(Time now, const std::function<void(const Exit&)>& on_exit) {
    now_ = now;
    while (!events_.empty() && events_.top().time < now) {
        const auto [time, kind, job] = events_.top();
        events_.pop();
        if (kind == Event::end) {
            end(job);
            continue;
        }
        has_left_[job] = true;
        count_waiting(job, -1);
        const bool started = has_started(trace_.jobs[job]);
        if (started) start(job, time);
        on_exit({job, time, started});
    }
}

std::optional<Past::Exit> Past::exit_of(Index job) const {
    if (!has_left_[job]) return std::nullopt;
    const TraceJob& row = trace_.jobs[job];
    return Exit{job, row.eligible + row.recorded_wait, has_started(row)};
}

const std::vector<Index>& Past::queue_of(Index partition) {
    std::vector<Index>& queue = partitions_[partition].queue;
    std::erase_if(queue, [&](Index job) { return has_left_[job]; });
    return queue;
}

Moment Past::moment_of(Index partition) {
    const Partition& state = partitions_[partition];
    return {.now = now_, .running = state.running, .pending = state.load.waiting()};
}

void Past::describe_elsewhere(Index job, Inputs& inputs) {
    const Load& own = partitions_[trace_.jobs[job].partition].load;
    load_.describe_beside(own, pending_view(job), now_, inputs);
}

std::size_t Past::jobs_in(Index partition) {
    const Partition& state = partitions_[partition];
    return state.waiting_jobs + state.running.size();
}

std::map<std::string, Amounts, std::less<>> Past::capacities() const {
    std::map<std::string, Amounts, std::less<>> all;
    for (const auto& [name, partition] : partitions_) {
        if (partition.peaks.empty()) continue;
        Amounts& most = all[trace_.names[name]];
        for (const auto& [day, peak] : partition.peaks) raise_to(most, peak);
        // Records can overlap, and so add up to more than there is.
        if (trace_.machine_cpus > 0) most[0] = std::min<double>(most[0], trace_.machine_cpus);
    }
    return all;
}

}  // namespace fairway::waits
