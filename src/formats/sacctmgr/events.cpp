// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/sacctmgr/events.hpp"

#include <fmt/format.h>

#include <cstddef>

#include "base/text.hpp"
#include "formats/sacctmgr/table.hpp"

namespace fairway::sacctmgr {
namespace {

/// Such a node is powered up when a job needs it. `state` is in lower case.
bool only_saves_power(std::string_view state) {
    if (state.starts_with("pow") || state.starts_with("cloud")) return true;
    return state.starts_with("idle") && state.find_first_of("~%#!") != std::string_view::npos;
}

/// Slurm shows a node that is both down and drained as drained, and it then has no jobs to lose.
bool loses_its_jobs(std::string_view state) {
    return state.starts_with("down") || state.starts_with("futr");
}

}  // namespace

Events parse_events(std::string_view text, const std::string& file,
                    std::span<const std::string> clusters) {
    Table table{text, file, "sacctmgr -P show events start=DATE", clusters};
    Events events;
    if (!table.has("State")) {
        events.notes.emplace_back("The events have no State, so no job is lost with its node.");
    }
    std::size_t sizes = 0;
    std::size_t power_savings = 0;
    while (table.next()) {
        const std::string state = lower_case(table.cell("State"));
        Outage outage{.node = std::string{table.whole("NodeName")},
                      .start = table.time("TimeStart"),
                      .end = table.time("TimeEnd"),
                      .drained = !loses_its_jobs(state)};
        if (outage.start == no_time) table.fail("it has no TimeStart; correct or remove the line");
        if (outage.node.empty()) {
            ++sizes;
        } else if (only_saves_power(state)) {
            ++power_savings;
        } else if (outage.end == no_time || outage.end > outage.start) {
            events.outages.push_back(std::move(outage));
        }
    }
    if (sizes > 1) {
        events.notes.push_back(fmt::format(
            "Changes of the cluster's size among the events were left out: {}.", sizes - 1));
    }
    if (power_savings > 0) {
        events.notes.push_back(fmt::format(
            "Events in which a node was only powered down were left out: {}.", power_savings));
    }
    return events;
}

}  // namespace fairway::sacctmgr
