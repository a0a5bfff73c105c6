// SPDX-License-Identifier: GPL-2.0-or-later
#include "waits/predictor.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>
#include <unordered_map>

#include "rules/eligibility.hpp"
#include "rules/time_limit.hpp"
#include "waits/load.hpp"
#include "waits/queue_walk.hpp"

namespace fairway::waits {
namespace {

/// A job that stands in a partition's queue, or a question about one.
struct Stop {
    Time eligible = no_time;
    /// The job's id and position; `no_index` for one that is not in the queue.
    std::uint32_t id = 0;
    Index record = 0;
    /// The tasks that have gone before. Those that the queue has of the record come last.
    std::uint32_t task = 0;
    /// `no_index` for the job itself.
    Index question = no_index;

    auto operator<=>(const Stop&) const = default;
};

class SnapshotReader {
public:
    SnapshotReader(const Model& model, const Snapshot& snapshot,
                   std::span<const Question> questions)
        : model_(model), snapshot_(snapshot), questions_(questions) {
        const std::vector<std::string>& tres = snapshot.cluster.tres;
        gpu_ = static_cast<std::size_t>(std::ranges::find(tres, "gres/gpu") - tres.begin());
        for (Index at = 0; at < snapshot.jobs.size(); ++at) add_job(at);
        for (Index at = 0; at < questions.size(); ++at) add_question(at);
    }

    void walk(const InputSink& sink) {
        for (auto& [name, pool] : pools_) {
            const auto known = model_.capacities.find(name);
            if (!pool.is_asked_about || known == model_.capacities.end()) continue;
            std::ranges::sort(pool.stops);
            walk_pool(name, pool, known->second, sink);
        }
    }

private:
    struct Pool {
        std::vector<SeenJob> running;
        std::vector<Stop> stops;
        Load load;
        bool is_asked_about = false;
    };

    /// A history without partitions makes the cluster one pool.
    Pool& pool_of(Index partition) {
        const std::vector<Partition>& all = snapshot_.cluster.partitions;
        const bool is_one = model_.capacities.size() == 1 && model_.capacities.contains("");
        return pools_[is_one || partition >= all.size() ? std::string_view{}
                                                        : std::string_view{all[partition].name}];
    }

    /// As sacct has it: a job that a limit stops is eligible, and one that a throttle stops is not.
    [[nodiscard]] bool is_queued(const JobRecord& job) const {
        return job.pending() && scheduler_considers(wait_kind(job, snapshot_.taken));
    }

    [[nodiscard]] Amounts amounts_of(const JobRecord& job) const {
        const auto amount = [&](std::size_t tres) {
            return tres < job.tres.size() ? static_cast<double>(job.tres[tres]) : 0;
        };
        const double cpus = amount(tres_index::cpu);
        return {cpus > 0 ? cpus : job.job.cpus, amount(gpu_), amount(tres_index::memory)};
    }

    [[nodiscard]] Index number_of(std::string_view name) {
        return numbers_.try_emplace(name, static_cast<Index>(numbers_.size())).first->second;
    }

    [[nodiscard]] SeenJob seen(const JobRecord& record, Time eligible) {
        const Job& job = record.job;
        Seconds limit = job.time_limit;
        if (job.partition < snapshot_.cluster.partitions.size()) {
            const Partition& partition = snapshot_.cluster.partitions[job.partition];
            limit = time_limit_of(limit, partition.default_time, partition.max_time);
        }
        return {.user = number_of(record.user),
                .account = number_of(record.account),
                .qos = job.qos,
                .amounts = amounts_of(record),
                .time_limit = limit,
                .eligible = eligible,
                .start = record.pending() ? no_time : job.start};
    }

    [[nodiscard]] static Time eligible_of(const Job& job) {
        return std::max(job.eligible, job.submit);
    }

    void add_job(Index at) {
        const JobRecord& record = snapshot_.jobs[at];
        const Job& job = record.job;
        if (record.pending() && !is_queued(record)) return;
        Pool& pool = pool_of(job.partition);
        const SeenJob view = seen(record, eligible_of(job));
        const std::uint32_t tasks = record.pending() ? job.tasks : 1;
        pool.load.add(view, tasks);
        load_.add(view, tasks);
        if (record.pending()) {
            pool.stops.push_back({view.eligible, job.id, at, tasks});
        } else {
            pool.running.push_back(view);
        }
    }

    void add_question(Index at) {
        const auto [record, task] = questions_[at];
        Stop stop{snapshot_.taken, no_index, no_index, task, at};
        const JobRecord* const first = snapshot_.jobs.data();
        const bool is_listed =
            !std::less{}(record, first) && std::less{}(record, first + snapshot_.jobs.size());
        if (is_listed && is_queued(*record)) {
            stop = {eligible_of(record->job), record->job.id, static_cast<Index>(record - first),
                    task, at};
        }
        const auto ask_in = [&](Index partition) {
            Pool& pool = pool_of(partition);
            if (!pool.stops.empty() && pool.stops.back().question == at) return;
            pool.stops.push_back(stop);
            pool.is_asked_about = true;
        };
        ask_in(record->job.partition);
        for (const Placement& placement : record->placements) ask_in(placement.partition);
    }

    void walk_pool(std::string_view name, const Pool& pool, const Amounts& capacity,
                   const InputSink& sink) {
        QueueWalk walk{{.now = snapshot_.taken,
                        .capacity = capacity,
                        .running = pool.running,
                        .pending = pool.load.waiting()},
                       model_.run_times};
        Index last_passed = no_index;
        for (const Stop& stop : pool.stops) {
            if (stop.question == no_index) {
                walk.pass(seen(snapshot_.jobs[stop.record], stop.eligible), stop.task);
                last_passed = stop.record;
                continue;
            }
            const JobRecord& record = *questions_[stop.question].job;
            const SeenJob job = seen(record, stop.eligible);
            const bool is_passed = stop.record != no_index && stop.record == last_passed;
            const std::uint32_t before = stop.task - (is_passed ? record.job.tasks : 0);
            Inputs inputs = before == 0 ? walk.inputs_of(job) : walk.inputs_after(job, before);
            load_.describe_beside(pool.load, job, snapshot_.taken, inputs);
            model_.usual_waits.describe(name, job, inputs);
            sink(stop.question, inputs);
        }
    }

    const Model& model_;
    const Snapshot& snapshot_;
    std::span<const Question> questions_;
    std::size_t gpu_ = 0;
    std::map<std::string_view, Pool> pools_;
    std::unordered_map<std::string_view, Index> numbers_;
    Load load_;
};

}  // namespace

void for_each_inputs(const Model& model, const Snapshot& snapshot,
                     std::span<const Question> questions, const InputSink& sink) {
    SnapshotReader{model, snapshot, questions}.walk(sink);
}

std::vector<std::optional<Estimate>> predict(const Model& model, const Snapshot& snapshot,
                                             std::span<const Question> questions) {
    std::vector<std::optional<Estimate>> answers(questions.size());
    for_each_inputs(model, snapshot, questions, [&](Index question, const Inputs& inputs) {
        Estimate estimate = model.estimate(inputs);
        if (!model.has_bound) estimate.bound.reset();
        // A job of several partitions starts in the first that has room.
        std::optional<Estimate>& best = answers[question];
        best = !best ? estimate
                     : Estimate{std::min(best->median, estimate.median),
                                std::min(best->bound, estimate.bound)};
    });
    return answers;
}

}  // namespace fairway::waits
