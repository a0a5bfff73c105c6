// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>

#include "analysis/when/prerequisites.hpp"
#include "waits/model.hpp"

namespace fairway::when {

/// Puts the model's time in place of the plan's where it has a basis, and says why not elsewhere.
/// The model knows only how long jobs wait once they are eligible, and nothing of limits or
/// reservations. The first `depended_on` of `waiters` are those of `Prerequisites::of`.
void add_learned_starts(const why::Inquiry& inquiry, const waits::Model& model,
                        Prerequisites& prerequisites, std::span<Waiter> waiters,
                        std::size_t depended_on);

}  // namespace fairway::when
