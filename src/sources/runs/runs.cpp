// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/runs/runs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <thread>
#include <tuple>
#include <utility>

#include "base/closest_name.hpp"
#include "base/duration.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "base/usage_error.hpp"
#include "base/wording.hpp"
#include "formats/command_output/fields.hpp"
#include "formats/runs/table.hpp"
#include "formats/trace/trace_file.hpp"
#include "model/trace.hpp"
#include "rules/in_force.hpp"
#include "sources/commands/process.hpp"
#include "sources/commands/runs.hpp"
#include "sources/runs/controllers_jobs.hpp"
#include "sources/runs/sieve.hpp"

namespace fairway {
namespace {

void read_saved_records(const RunSource& source, const Snapshot& snapshot,
                        const commands::UseRecords& use) {
    constexpr std::size_t batch_size = 50'000;
    std::vector<RunRecord> batch;
    runs::parse_runs(unpacked_bytes(source.file), input_name(source.file), snapshot.cluster.name,
                     [&](RunRecord record) {
                         batch.push_back(std::move(record));
                         if (batch.size() == batch_size) use(std::exchange(batch, {}));
                     });
    use(std::move(batch));
}

/// Runs `read`, which asks slurmdbd.
void ask_database(const RunSource& source, const Snapshot& snapshot,
                  const std::function<void()>& read) {
    if (!source.cluster.from.empty()) {
        throw UsageError("--from has no records of past jobs; give sacct's with --sacct FILE");
    }
    if (!has_database(snapshot)) {
        throw ControllerError("this cluster has no slurmdbd, and so no records of jobs");
    }
    try {
        read();
    } catch (const commands::CommandError& failure) {
        if (failure.cause != commands::CommandError::Cause::failed) throw;
        throw ControllerError(std::string{"slurmdbd is down, out of reach or refuses ("} +
                              failure.what() + "). 'sacctmgr show cluster' shows when it is back");
    }
}

std::vector<std::string> as_job_names(const std::vector<std::uint32_t>& ids) {
    std::vector<std::string> names;
    names.reserve(ids.size());
    for (const std::uint32_t id : ids) names.push_back(std::to_string(id));
    return names;
}

/// False if `patience` runs out first.
bool look_again_until(const std::function<bool()>& is_done, const std::function<void()>& look,
                      Seconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (; !is_done(); look()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds{500});
    }
    return true;
}

/// Returns the jobs that are still missing.
std::vector<std::uint32_t> await_records(const Snapshot& snapshot, Seconds patience,
                                         RunSieve& sieve) {
    const auto look = [&] {
        commands::read_records_of(
            snapshot.cluster.name, as_job_names(sieve.missing(snapshot.taken)),
            [&](std::vector<RunRecord> records) { sieve.add_late(std::move(records)); });
    };
    look_again_until([&] { return sieve.missing(snapshot.taken).empty(); }, look, patience);
    return sieve.missing(snapshot.taken);
}

RunCoverage read_live_runs(const Snapshot& snapshot, const RunQuery& query, RunSieve& sieve) {
    const std::string& cluster = snapshot.cluster.name;
    const auto database = commands::read_database_settings(snapshot);
    const Time since = commands::read_records_between(
        cluster, query, snapshot.taken, database,
        [&](std::vector<RunRecord> records) { sieve.add(std::move(records)); });

    RunCoverage coverage{.hides_jobs = database.hides_jobs,
                         .purge_after = database.purge_after,
                         .purged_before = database.purged_before};
    if (query.patience > Seconds{0} && !database.hides_jobs) {
        coverage.missing = await_records(snapshot, query.patience, sieve);
    }
    const auto look_up = [&](const std::vector<std::uint32_t>& ids) {
        commands::read_records_of(
            cluster, as_job_names(ids),
            [&](const std::vector<RunRecord>& records) { sieve.take_looked_up(records); });
    };
    look_up(sieve.to_look_up());
    constexpr Seconds between_starts{7};
    look_again_until([&] { return sieve.sketches().empty(); }, [&] { look_up(sieve.sketches()); },
                     std::max(query.patience, between_starts));
    if (database.hides_jobs) {
        coverage.unseen.emplace_back(
            "slurmdbd's PrivateData hides the jobs of other people, except in accounts that you "
            "coordinate.");
    }
    if (since > query.since) {
        coverage.unseen.push_back(
            "slurmdbd's MaxQueryTimeRange is short, so only the jobs of the last " +
            in_words(snapshot.taken - since) + " were read.");
    }
    return coverage;
}

}  // namespace

bool RunQuery::matches(const RunRecord& run) const {
    const auto allows = [](const std::vector<std::string>& names, const std::string& name) {
        return names.empty() || is_among(name, names);
    };
    if (!run.is_open() && run.end < since) return false;
    if (until && (states.empty() ? run.start >= *until : run.end > *until)) return false;
    return allows(users, run.user) && allows(accounts, run.account) && allows(states, run.state);
}

RunCoverage read_runs(const RunSource& source, const Snapshot& snapshot, const RunQuery& query,
                      const std::function<void(const RunRecord&)>& use) {
    RunSieve sieve{query, use, ControllersJobs{source.cluster, snapshot}};
    RunCoverage coverage;
    if (source.file.empty()) {
        ask_database(source, snapshot, [&] { coverage = read_live_runs(snapshot, query, sieve); });
    } else {
        read_saved_records(source, snapshot,
                           [&](std::vector<RunRecord> records) { sieve.add(std::move(records)); });
    }
    sieve.finish(snapshot.taken, coverage);
    return coverage;
}

std::vector<RunRecord> read_job_records(const RunSource& source, const Snapshot& snapshot,
                                        const std::vector<std::string>& jobs, Seconds patience) {
    std::vector<RunRecord> all;
    const auto keep = [&](std::vector<RunRecord> records) {
        for (RunRecord& record : records) all.push_back(std::move(record));
    };
    const auto read = [&] {
        all.clear();
        ask_database(source, snapshot,
                     [&] { commands::read_records_of(snapshot.cluster.name, jobs, keep); });
    };
    if (!source.file.empty()) {
        read_saved_records(source, snapshot, keep);
    } else if (read(); patience > Seconds{0}) {
        const ControllersJobs known{source.cluster, snapshot};
        std::vector<std::uint32_t> ids;
        ids.reserve(jobs.size());
        for (const std::string& job : jobs)
            ids.push_back(parse_number<std::uint32_t>(job).value_or(0));
        look_again_until([&] { return !known.is_ahead_of(all, ids); }, read, patience);
    }
    const auto order = [](const RunRecord& run) {
        return std::tie(run.submit, run.start, run.job);
    };
    std::ranges::stable_sort(all, {}, order);
    const auto is_same = [&](const auto& one, const auto& other) {
        return order(one) == order(other);
    };
    all.erase(std::unique(all.begin(), all.end(), is_same), all.end());
    RefundNotes notes;
    notes.take(all);
    for (RunRecord& record : all) notes.complete(record);
    return all;
}

void require_database(const RunSource& source, const Snapshot& snapshot) {
    ask_database(source, snapshot, [] { static_cast<void>(commands::read_qos_ids()); });
}

void await_unsent_records(const RunSource& source, Seconds patience) {
    std::uint32_t unsent = 0;
    const auto look = [&] { unsent = commands::read_unsent_records(source.cluster.cluster); };
    look();
    if (look_again_until([&] { return unsent == 0; }, look, patience)) return;
    throw ControllerError(fmt::format(
        "slurmctld has yet to send {} to slurmdbd, so the records are not whole; try again when "
        "sdiag shows an empty DBD agent queue",
        counted(unsent, "message")));
}

ChargeHistory read_charge_history(const RunSource& source, const Snapshot& snapshot) {
    ChargeHistory history;
    if (!source.cluster.from.empty() || !has_database(snapshot)) return history;
    try {
        history.qos_ids = commands::read_qos_ids();
        history.factors = commands::read_factor_changes();
    } catch (const commands::CommandError&) {
        // The price says what it then assumes.
    }
    using Parents = std::map<std::string, std::string>;
    history.former_parent = [cluster = snapshot.cluster.name, parents = std::optional<Parents>{}](
                                const std::string& account) mutable {
        if (!parents) parents = commands::read_account_parents(cluster);
        const auto found = parents->find(account);
        return found != parents->end() ? found->second : std::string{};
    };
    return history;
}

bool is_administrator(const Snapshot& snapshot) {
    // Slurm prints it as "slurm(64030)".
    const std::string_view id = command_output::Bracketed{snapshot.setting("SlurmUser")}.bracketed;
    return geteuid() == 0 || parse_number<uid_t>(id) == geteuid();
}

std::string first_labels(const std::vector<RunRecord>& runs) {
    std::vector<std::string> labels;
    labels.reserve(runs.size());
    for (const RunRecord& run : runs) labels.push_back(run.label);
    return first_few(labels);
}

}  // namespace fairway
