// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/runs/refund_note.hpp"
#include "formats/runs/table.hpp"
#include "trace_target.hpp"

FUZZ_TARGET(runs) {
    runs::parse_runs(source_of(bytes), "input", "orion", [](const RunRecord& run) {
        require(run.is_open() || run.end >= run.start, "no end before the start");
        const runs::RefundNote note = runs::refund_note_in(run.comment);
        for (const auto& [start, part] : note) require(part >= 0 && part <= 1, "a part of a run");
        const auto again = runs::with_refund_note(run.comment, note);
        require(!again || again->find_first_of("'\"\\\n") == std::string::npos,
                "nothing to escape");
    });
}
