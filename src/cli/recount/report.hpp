// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/recount/moves.hpp"

namespace fairway::cli {

/// Why the records cannot be applied.
struct RecordFlaw {
    /// "purge", "runaway", "missing" or "no_records".
    std::string kind;
    /// With the cure.
    std::string text;
};

struct RecountReport {
    const recount::Count& count;
    recount::Moves moves;
    std::vector<RecordFlaw> flaws;
    std::vector<std::string> notes;
    std::vector<std::string> unseen;
    /// The id of the change; 0 in a preview.
    std::uint32_t applied = 0;
    /// What stops the caller from applying it; empty if nothing is known to.
    std::string hindrance;
};

void print_recount(const RecountReport& report, bool shows_all);
void print_recount_json(const RecountReport& report);

}  // namespace fairway::cli
