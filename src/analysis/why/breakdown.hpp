// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/why/inquiry.hpp"

namespace fairway::why {

/// A job's real priority, taken apart.
struct Breakdown {
    std::uint32_t priority = 0;
    /// Their points add up to `priority` and a fraction, which Slurm drops. None for a held job.
    std::vector<Term> terms;
    /// The priority that Maui itself would show.
    std::optional<std::int64_t> maui_figure;
    std::vector<std::string> notes;
};

/// Writing the causes takes longer than all the rest.
enum class Causes : std::uint8_t { left_out, wanted };

/// Uses the controller's own terms where it gave them, and otherwise runs the policy. Whatever
/// part of the priority neither accounts for becomes a term that says so.
[[nodiscard]] Breakdown break_down(const Inquiry& inquiry, const QueueEntry& entry, Causes causes);

}  // namespace fairway::why
