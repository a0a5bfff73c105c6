// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/inputs.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "config/assignments.hpp"
#include "formats/trace/trace_file.hpp"
#include "simulator/jobs/snapshot_jobs.hpp"

namespace fairway::sweep {
namespace {

/// The ClusterName of each slurm.conf that has one, or else the cluster of the accounts.
std::vector<std::string> cluster_names(const Inputs& inputs) {
    std::set<std::string> names;
    for (const SlurmConf& conf : inputs.configs) {
        const Written* const name = last_written(conf.settings, "ClusterName");
        if (name != nullptr) names.insert(lower_case(name->value));
    }
    names.erase("");
    if (names.empty()) names.insert(inputs.accounts.front().snapshot.cluster.name);
    names.erase("");
    return {names.begin(), names.end()};
}

void check_accounts(const SavedAccounts& accounts, const SavedAccounts& first,
                    const InputFiles& files) {
    if (accounts.is_dump && first.is_dump && (files.keep_usage || files.keep_jobs)) {
        throw InputError(accounts.file, 0,
                         fmt::format("a dump has no {} to keep; give a snapshot",
                                     files.keep_jobs ? "jobs" : "usage"));
    }
    const Snapshot& site = accounts.is_dump ? first.snapshot : accounts.snapshot;
    if (files.configs.empty() && !(site.has_settings && site.nodes)) {
        throw UsageError(fmt::format("{} has no {}; name the slurm.conf to try with --config",
                                     accounts.file, site.has_settings ? "nodes" : "settings"));
    }
}

Trace read_arrivals(const InputFiles& files, const std::vector<std::string>& clusters) {
    if (files.trace.empty()) return {};
    Trace trace = read_trace(files.trace, clusters);
    if (!trace.jobs.empty() || files.keep_jobs) return trace;
    std::string cause = "it has no job that ran and ended";
    for (const auto& [why, count] : trace.skipped) cause += fmt::format("; {} {}", why, count);
    throw InputError(input_name(files.trace), 0, cause + "; give sacct -a and an earlier -S");
}

void keep_jobs_of(const SavedAccounts& first, Inputs& inputs) {
    if (!first.snapshot.has_jobs || first.snapshot.taken == no_time) {
        throw InputError(first.file, 0,
                         "it was not taken of a running cluster, so it has no jobs to keep; run "
                         "'fairway snapshot' there");
    }
    inputs.trace = simulator::continued(first.snapshot, std::move(inputs.trace));
    if (!inputs.trace.jobs.empty()) return;
    throw InputError(first.file, 0,
                     "it has no job that runs or waits; add a trace of jobs that came after it");
}

void read_calendar(const InputFiles& files, const std::vector<std::string>& clusters,
                   Inputs& inputs) {
    SiteCalendar& calendar = inputs.calendar;
    const SavedAccounts& first = inputs.accounts.front();
    const auto& own = first.snapshot.reservations;
    if (files.keep_jobs || files.configs.empty()) {
        calendar.add_reservations_of(first.snapshot);
    } else if (own && !own->empty() && files.reservations.empty()) {
        calendar.notes.push_back(
            fmt::format("Beside --config, the snapshot's reservations count only with --keep-jobs "
                        "or --reservations {}.",
                        first.file));
    }
    for (const std::string& path : files.reservations) calendar.read_reservations(path, clusters);
    for (const std::string& path : files.events) calendar.read_events(path, clusters);
    calendar.drop_repeats();
}

}  // namespace

std::vector<std::string> InputFiles::all() const {
    std::vector<std::string> paths;
    if (!trace.empty()) paths.push_back(trace);
    for (const auto* const more : {&configs, &accounts, &events, &reservations}) {
        paths.insert(paths.end(), more->begin(), more->end());
    }
    return paths;
}

Inputs load_inputs(const InputFiles& files) {
    Inputs inputs{.keeps_jobs = files.keep_jobs, .has_events = !files.events.empty()};
    for (const std::string& path : files.configs) inputs.configs.push_back(read_slurm_conf(path));
    for (const std::string& path : files.accounts) {
        inputs.accounts.push_back(load_accounts(path));
        check_accounts(inputs.accounts.back(), inputs.accounts.front(), files);
    }
    if (inputs.accounts.empty()) inputs.accounts.emplace_back();
    const SavedAccounts& first = inputs.accounts.front();

    const std::vector<std::string> clusters = cluster_names(inputs);
    read_calendar(files, clusters, inputs);
    inputs.trace = read_arrivals(files, clusters);
    inputs.trace_file = files.trace.empty() ? first.file : input_name(files.trace);
    if (files.keep_jobs) keep_jobs_of(first, inputs);

    for (SavedAccounts& accounts : inputs.accounts) {
        if (accounts.is_dump && !first.is_dump) complete_dump(accounts.snapshot, first.snapshot);
        forget_jobs(accounts.snapshot);
        if (!files.keep_jobs && !files.configs.empty()) accounts.snapshot.whole_reservations = true;
        if (!files.keep_usage && !files.keep_jobs) forget_usage(accounts.snapshot);
    }
    return inputs;
}

}  // namespace fairway::sweep
