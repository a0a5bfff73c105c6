// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/sacctmgr/events.hpp"

#include "target.hpp"

FUZZ_TARGET(events) {
    const std::vector<std::string> clusters{"orion"};
    const sacctmgr::Events events = sacctmgr::parse_events(text_of(bytes), "input", clusters);
    for (const Outage& outage : events.outages) {
        require(!outage.node.empty() && outage.start != no_time, "a node and a start");
        require(outage.end == no_time || outage.end > outage.start, "an end after the start");
    }
}
