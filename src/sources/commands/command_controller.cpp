// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include <cstdio>

#include "config/slurm_values.hpp"
#include "rules/in_force.hpp"
#include "sources/commands/parts.hpp"
#include "sources/controller.hpp"
#include "sources/host_names.hpp"
#include "sources/live.hpp"

namespace fairway {
namespace commands {
namespace {

void pass_on(std::string_view text) {
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stdout));
}

/// What PrivateData keeps from the caller.
class Privacy {
public:
    Privacy(const std::string& cluster, const Snapshot& snapshot) {
        const command_output::Bracketed slurm_user{snapshot.setting("SlurmUser")};
        if (getuid() == 0 || slurm_user.bracketed == std::to_string(getuid())) return;
        const std::string_view kinds = snapshot.setting("PrivateData");
        if ((list_has(kinds, "jobs") || list_has(kinds, "reservations")) &&
            has_database(snapshot) && is_operator(cluster, snapshot.caller)) {
            return;
        }
        kinds_ = kinds;
    }

    [[nodiscard]] bool hides(std::string_view kind) const { return list_has(kinds_, kind); }

private:
    std::string kinds_;
};

/// Starts every command that the settings call for, and then reads them in turn.
Snapshot ask_commands(const std::string& cluster, Wanted wanted) {
    LiveReading reading;
    Snapshot& snapshot = reading.snapshot;
    read_settings(cluster, reading);
    const bool with_database = has_database(snapshot);
    const bool with_factors = !runs_basic(snapshot);
    const auto start = [&]<typename Calls>(std::optional<Calls>& calls, bool needed) {
        if (needed) calls.emplace(cluster);
    };
    std::optional<JobCalls> jobs;
    std::optional<TimersCall> timers;
    std::optional<PriorityCall> priorities;
    std::optional<FiguresCall> figures;
    std::optional<AccountingCalls> accounting;
    start(jobs, wanted.jobs);
    start(timers, wanted.jobs && wanted.resources);
    start(priorities, wanted.jobs && with_factors);
    start(figures, with_database && with_factors);
    if (with_database) accounting.emplace(cluster, snapshot);
    const ResourceCalls resources{cluster, wanted};

    snapshot.caller = name_of_user(getuid()).value_or(std::to_string(getuid()));
    const Privacy privacy{cluster, snapshot};
    snapshot.has_all_limits = true;
    if (accounting) accounting->read(snapshot, privacy.hides("usage") || privacy.hides("users"));
    resources.read(reading);
    if (wanted.resources) snapshot.whole_reservations = !privacy.hides("reservations");
    if (timers) timers->read(snapshot);
    if (jobs) {
        jobs->read(snapshot);
        snapshot.whole_queue = !privacy.hides("jobs");
        if (priorities) priorities->read(snapshot);
        if (with_database && wanted.resources) read_last_runs(cluster, snapshot);
    }
    return snapshot_of_controller(std::move(reading), wanted, [&](ShareSink& sink) {
        try {
            figures.value().read(sink);
        } catch (const CommandError& failure) {
            throw NoShareListing(failure.what());
        }
    });
}

class CommandController final : public Controller {
public:
    explicit CommandController(std::string reason) : reason_(std::move(reason)) {}

    void select_cluster(const std::string& name) override { cluster_ = name; }

    Snapshot snapshot(Wanted wanted) override { return ask_commands(cluster_, wanted); }

    void list_shares(const ShareQuery& query, ShareSink& sink) override {
        LiveReading reading;
        read_settings(cluster_, reading);
        const Cluster& cluster = reading.snapshot.cluster;
        try {
            commands::list_shares(
                cluster_, query,
                {.cluster = cluster.name,
                 .slurm_version = reading.snapshot.slurm_version,
                 .fair_tree = cluster.settings.flags.algorithm == Algorithm::fair_tree,
                 .factor = FactorSource::all_rows},
                sink);
        } catch (const CommandError& failure) {
            throw NoShareListing(failure.what());
        }
    }

    std::optional<int> serialise_shares(const ShareQuery& query,
                                        const Serialisation& how) override {
        if (release() < 2311) return std::nullopt;
        std::vector<std::string> options = share_options(query);
        options.push_back((how.yaml ? "--yaml" : "--json") + (how.parser ? "=" + *how.parser : ""));
        try {
            Call{cluster_, "sshare", options}.read(pass_on);
        } catch (const CommandError&) {
            if (how.yaml || how.parser) throw;
            return std::nullopt;
        }
        return 0;
    }

    bool trims_names() override { return release() >= 2505; }

    void print_slurm_version(bool verbose) override {
        Call{"", "scontrol", {verbose ? "-vV" : "-V"}}.read(pass_on);
    }

    bool complete_option(option* /*options*/, const char* word) override {
        if (release() < 2302) return false;
        Call{"", "sshare", {std::string{"--autocomplete="} + word}}.read(pass_on);
        return true;
    }

    [[nodiscard]] std::string description() const override { return "commands: " + reason_; }

private:
    std::vector<std::string> find_clusters(const Connection& connection) override {
        std::vector<std::string> names;
        if (!connection.clusters) return names;
        const Call call{"",
                        "sacctmgr show clusters",
                        {"--noheader", "--parsable2"},
                        {"format=ControlPort,Cluster"}};
        const bool all = equal_ignoring_case(*connection.clusters, "all");
        call.read([&](std::string_view text) {
            for (const auto& cells : command_output::parsable_rows(text, 2)) {
                const bool is_up = parse_number<std::uint16_t>(cells[0]).value_or(0) != 0;
                if (is_up && (all || list_has(*connection.clusters, cells[1]))) {
                    names.emplace_back(cells[1]);
                }
            }
        });
        return names;
    }

    /// That of the commands, which may be older than the controller's.
    int release() {
        check_slurm_conf();
        if (!release_) release_ = Call{"", "scontrol", {"-V"}}.read(release_of);
        return *release_;
    }

    std::string reason_;
    /// Empty for the cluster of slurm.conf.
    std::string cluster_;
    std::optional<int> release_;
};

}  // namespace
}  // namespace commands

std::unique_ptr<Controller> command_controller(std::string reason) {
    return std::make_unique<commands::CommandController>(std::move(reason));
}

}  // namespace fairway
