// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/runner.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <optional>
#include <thread>

#include "base/text.hpp"
#include "config/assignments.hpp"
#include "core/levels.hpp"
#include "engine/policy.hpp"
#include "sweep/differences.hpp"
#include "sweep/setup.hpp"

namespace fairway::sweep {
namespace {

unsigned usable_cpus() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return std::max(std::thread::hardware_concurrency(), 1U);
    }
    return static_cast<unsigned>(CPU_COUNT(&allowed));
}

/// The pools of the first run that has any. Runs without are judged by them too, since fairness
/// across pools and fairness within them cannot be compared.
std::vector<UsagePool> pools_to_judge_by(const Experiment& experiment) {
    const auto names_pool = [](std::string_view text) {
        return lower_case(text).find("pool") != std::string::npos;
    };
    const Inputs& inputs = experiment.inputs;
    for (const std::size_t position : experiment.sweep.samples()) {
        const Variant variant = experiment.sweep[position];
        const Written* const written =
            inputs.configs.empty()
                ? nullptr
                : last_written(inputs.configs[variant.config].settings, "PriorityParameters");
        const Settings& saved = inputs.accounts[variant.accounts].snapshot.cluster.settings;
        if (!names_pool(variant.name) && saved.parameters.pools.empty() &&
            (written == nullptr || !names_pool(written->value)))
            continue;
        Setup setup = set_up(inputs, variant);
        std::vector<UsagePool>& pools = setup.scenario.site.cluster.pools;
        if (!pools.empty()) return std::move(pools);
    }
    return {};
}

void judge_by(const std::vector<UsagePool>& pools, simulator::Replay& replay) {
    if (pools.empty() || !replay.cluster.pools.empty()) return;
    replay.cluster.pools = pools;
    for (Partition& partition : replay.cluster.partitions)
        partition.pool = pool_of_partition(pools, partition.name);
    replay.notes.emplace_back(
        "It has no pools, but its fairness is judged within those of the first run that has.");
}

/// Adds the trace's jobs to `jobs_done` as they end.
RunResult run_one(const Experiment& experiment, const Differences& differences,
                  const std::vector<UsagePool>& pools, std::size_t position,
                  std::atomic<std::size_t>& jobs_done) {
    const Trace& trace = experiment.inputs.trace;
    const Variant variant = experiment.sweep[position];
    Setup setup = set_up(experiment.inputs, variant);
    RunResult result{.number = position + 1,
                     .name = variant.name,
                     .config = std::move(setup.config),
                     .settings = differences.of(variant)};
    for (const auto& [key, value] : variant.changes) result.varied[key.text()] = value;
    std::optional<OutputFile> jobs_file;
    if (!experiment.jobs_out.empty()) {
        jobs_file.emplace(jobs_path(experiment.jobs_out, result.number, experiment.sweep.size()));
    }

    constexpr std::size_t batch = 256;
    std::size_t ended = 0;
    simulator::Replay replay =
        simulator::replay(trace, std::move(setup.scenario), [&](Index, std::span<const Index>) {
            if (++ended % batch == 0) jobs_done += batch;
        });
    jobs_done += trace.jobs.size() - ended / batch * batch;

    judge_by(pools, replay);
    if (jobs_file) experiment.write_jobs(*jobs_file, trace, replay);
    result.policy = std::move(setup.policy);
    result.skipped = replay.skipped;
    result.not_modelled = std::move(setup.not_modelled);
    result.notes = std::move(setup.notes);
    result.notes.insert(result.notes.end(), replay.notes.begin(), replay.notes.end());
    result.summary = simulator::summarise(trace, replay);
    return result;
}

}  // namespace

std::string jobs_path(const std::string& path, std::size_t number, std::size_t runs) {
    if (runs == 1) return path;
    std::filesystem::path numbered{path};
    return numbered.replace_filename(
        fmt::format("{}-{}{}", numbered.stem().string(), number, numbered.extension().string()));
}

void check_sweep(const Experiment& experiment) {
    for (const std::size_t position : experiment.sweep.samples()) {
        const Setup setup = set_up(experiment.inputs, experiment.sweep[position]);
        static_cast<void>(make_policy(setup.scenario.site.cluster));
    }
}

Results run_sweep(const Experiment& experiment, std::size_t first, std::size_t step,
                  unsigned threads, const std::function<void(double)>& show_progress) {
    const Trace& trace = experiment.inputs.trace;
    const Differences differences{experiment.inputs, experiment.sweep};
    const std::vector<UsagePool> pools = pools_to_judge_by(experiment);
    std::vector<std::size_t> positions;
    for (std::size_t at = first; at < experiment.sweep.size(); at += step) positions.push_back(at);
    std::vector<RunResult> results(positions.size());
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> jobs_done = 0;
    const auto work = [&] {
        try {
            for (std::size_t at = next++; at < positions.size(); at = next++) {
                results[at] = run_one(experiment, differences, pools, positions[at], jobs_done);
            }
        } catch (...) {
            next = positions.size();
            throw;
        }
    };
    std::vector<std::future<void>> workers(
        std::min<std::size_t>(threads > 0 ? threads : usable_cpus(), positions.size()));
    for (auto& worker : workers) worker = std::async(std::launch::async, work);

    const auto all_jobs = static_cast<double>(trace.jobs.size() * positions.size());
    for (auto& worker : workers) {
        while (worker.wait_for(std::chrono::milliseconds{500}) != std::future_status::ready) {
            show_progress(fraction(static_cast<double>(jobs_done), all_jobs));
        }
        worker.get();
    }
    return {{experiment.inputs.trace_file, trace.jobs.size(), trace.skipped}, std::move(results)};
}

}  // namespace fairway::sweep
