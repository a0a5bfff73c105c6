// SPDX-License-Identifier: GPL-2.0-or-later
#include <string_view>

#include "sources/commands/parts.hpp"

namespace fairway::commands {
namespace {

/// Of a line such as "Job states ts:  Thu Dec 31 07:20:04 2026 (1798701604)".
Time moment_after(std::string_view label, std::string_view text) {
    const std::size_t at = text.find(label);
    if (at == std::string_view::npos) return no_time;
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    return command_output::time_in(command_output::Bracketed{line}.bracketed);
}

}  // namespace

void TimersCall::read(Snapshot& snapshot) const {
    ControllerTimers timers{.started = command_output::time_in(snapshot.setting("BOOT_TIME"))};
    try {
        sdiag_.read([&](std::string_view text) {
            timers.counted_jobs = moment_after("Job states ts:", text);
            timers.backfilled = moment_after("Last cycle when:", text);
        });
    } catch (const CommandError&) {
        // The controller's start tells a plan nearly as much.
    }
    snapshot.timers = timers;
}

}  // namespace fairway::commands
