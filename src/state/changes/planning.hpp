// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What a request comes to. Nothing here changes anything.

#include <cstdint>
#include <stdexcept>
#include <string>
#include <unordered_set>
#include <vector>

#include "state/changes/change_log.hpp"
#include "state/changes/prices.hpp"
#include "state/changes/request.hpp"

namespace fairway::state {

/// A request that does not fit the cluster's state. The message has the cause and the cure.
class Refusal : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Grounds {
    const ChangeLog& log;
    /// Just taken.
    const Reading& reading;
    const PriceBook& prices;
};

/// A change without its number, time, author and reason.
struct PlannedChange {
    Change change;
    /// False if all that was asked for is so already.
    bool has_effect = false;
    std::vector<std::string> notes;
};

// Each throws `Refusal`.
[[nodiscard]] PlannedChange plan_refund(const Refund& refund, const Grounds& grounds);
[[nodiscard]] PlannedChange plan_undo(const Undo& undo, const Grounds& grounds);
/// `then` is the reading that it names.
[[nodiscard]] PlannedChange plan_recount(const Recount& recount, const Reading& then,
                                         const ChangeLog& log);

/// For the ends of runs that refund themselves, which `grounds.prices` must have. It leaves out
/// running time that has ever had a refund.
[[nodiscard]] PlannedChange plan_automatic_refund(const std::vector<Stretch>& ends,
                                                  const Grounds& grounds);

/// The jobs whose prices `plan_undo` looks up.
[[nodiscard]] std::unordered_set<std::uint32_t> jobs_behind(const Undo& undo, const ChangeLog& log);

}  // namespace fairway::state
