// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/refund/plugin.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "base/usage_error.hpp"
#include "cli/refund/books.hpp"
#include "rules/in_force.hpp"
#include "sources/commands/runs.hpp"
#include "state/changes/hand_in.hpp"

namespace fairway::cli {

Snapshot load_snapshot_quickly(const RunSource& source) {
    if (source.cluster.from.empty() && source.cluster.cluster.empty())
        commands::require_controller();
    // The reply about jobs has the time on the controller's clock.
    return load_snapshot(source.cluster, {.jobs = true});
}

std::string hindrance_to_changes(const RunSource& source, const Snapshot& snapshot) {
    if (!source.cluster.from.empty() || !source.file.empty()) return "these are saved files";
    StandIn stand_in = StandIn::unknown;
    if (snapshot.shows_fairway)
        stand_in = *snapshot.shows_fairway ? StandIn::present : StandIn::absent;
    if (!runs_fairway(snapshot, stand_in)) {
        return fmt::format(
            "slurmctld runs the stock plugin {}, which can only set usage to zero. Changing it "
            "needs PriorityType=priority/fairway",
            snapshot.plugin);
    }
    if (!is_administrator(snapshot)) return "only root and SlurmUser may change usage";
    if (local_state_folder(source, snapshot).empty()) {
        return fmt::format(
            "this host does not have the StateSaveLocation of cluster {} ({}). Run the command on "
            "its controller",
            snapshot.cluster.name, snapshot.setting("StateSaveLocation"));
    }
    // Slurm's commands do not show whether Fairway stands in for the stock plugin.
    std::error_code ignored;
    if (stand_in == StandIn::unknown && snapshot.plugin != "priority/fairway" &&
        !std::filesystem::exists(
            std::filesystem::path{local_state_folder(source, snapshot)} / state::change_log_name,
            ignored)) {
        return "slurmctld runs the stock plugin, as it has never loaded Fairway in its place";
    }
    return "";
}

PluginLine::PluginLine(const RunSource& source, const Snapshot& snapshot)
    : cluster_(snapshot.cluster.name), folder_(local_state_folder(source, snapshot)) {
    const std::string hindrance = hindrance_to_changes(source, snapshot);
    if (!hindrance.empty()) throw std::runtime_error("nothing was changed: " + hindrance);
    require_database(source, snapshot);
}

state::Answer PluginLine::ask(state::ChangeRequest request) const {
    request.cluster = cluster_;
    state::Answer answer = state::hand_in(folder_, std::move(request));
    if (answer.outcome != state::Outcome::done) throw std::runtime_error(answer.problem);
    return answer;
}

std::shared_ptr<const state::ChangeLog> PluginLine::log() const {
    return std::make_shared<const state::ChangeLog>(state::read_change_log(folder_));
}

void require_live(const RunSource& source, const std::string& instead) {
    if (source.cluster.from.empty() && source.file.empty()) return;
    throw UsageError("--from and --sacct are for trying things out, and change nothing; " +
                     instead);
}

}  // namespace fairway::cli
