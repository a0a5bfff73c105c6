// SPDX-License-Identifier: GPL-2.0-or-later
#include <cmath>
#include <string>
#include <variant>

#include "state/changes/change_fields.hpp"
#include "state/changes/correction.hpp"
#include "state/changes/planning.hpp"
#include "target.hpp"

// The input is requests one after another, without the checksum that would stop every mutation.
FUZZ_TARGET(change_request) {
    using namespace state;
    const Reading reading{.at = from_epoch(2'000'000'000),
                          .entries = 1,
                          .usage = {{{1}, {7}, {900, 300, 900}}, {{1}, {1}, {900, 300, 900}}},
                          .tree = {{7, 1}},
                          .accounts = {{1, "root"}},
                          .qos = {{1, "normal"}},
                          .tres = {{1, "cpu"}}};
    ChangeLog log;
    log.add(Charging{.decay = {std::chrono::days{7}}});
    const PriceBook prices;
    const Grounds grounds{log, reading, prices};
    Reader reader{bytes};
    try {
        while (reader.left() > 0) {
            const auto request = reader.next<ChangeRequest>();
            if (!fault_of(request).empty()) return;
            PlannedChange plan;
            if (const auto* const it = std::get_if<Refund>(&request.asks))
                plan = plan_refund(*it, grounds);
            if (const auto* const it = std::get_if<Undo>(&request.asks))
                plan = plan_undo(*it, grounds);
            if (const auto* const it = std::get_if<Recount>(&request.asks))
                plan = plan_recount(*it, reading, log);
            if (!plan.has_effect) continue;
            const std::uint32_t number = plan.change.number = log.next_number();
            log.add(plan.change);
            for (const double value :
                 usage_rows(log, {log.find(number)}, Table::associations, reading.at).values) {
                require(std::isfinite(value), "usage is a number");
            }
        }
    } catch (const Damaged&) {
    } catch (const Refusal&) {
    }
}
