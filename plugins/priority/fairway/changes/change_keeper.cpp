// SPDX-License-Identifier: GPL-2.0-or-later
#include "changes/change_keeper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "log.hpp"

namespace fairway::plugin {

ChangeKeeper::ChangeKeeper(state::ChangeFile file, state::ChangeLog log,
                           std::vector<state::Stretch> ended,
                           std::vector<state::Stretch> refunds_due)
    : file_(std::move(file)),
      log_(std::move(log)),
      prices_(file_.folder()),
      unpriced_(std::move(ended)),
      refunds_due_(std::move(refunds_due)) {}

void ChangeKeeper::move_to(const std::string& folder) {
    if (folder == file_.folder()) return;
    file_ = state::ChangeFile{folder};
    prices_ = state::PriceFile{folder};
}

void ChangeKeeper::note_charging(const state::Charging& charging) {
    state::Charging last = log_.timeline().charging_at(Time::max());
    last.from = charging.from;
    if (!log_.timeline().has_charging() || last != charging) log_.add(charging);
}

void ChangeKeeper::note_cycle(UsageResult& usage) {
    decayed_to_ = usage.now;
    for (state::Entry& event : usage.events) {
        if (const auto* const charging = std::get_if<state::Charging>(&event)) {
            note_charging(*charging);
        } else {
            log_.add(std::move(event));
        }
    }
    for (const state::Stretch& stretch : usage.ended) {
        if (!stretch.refund_state.empty() && fault().empty()) refunds_due_.push_back(stretch);
    }
    if (usage.reading) usage.reading->entries = log_.entries().size();
    if (usage.checkpoint) {
        usage.checkpoint->entries = log_.entries().size();
        usage.checkpoint->unrecorded = state::encode_entries(log_, file_.written());
        usage.checkpoint->refunds_due = refunds_due_;
    }
    try {
        prices_.append(std::exchange(unpriced_, {}));
        prices_.append(usage.ended);
    } catch (const std::system_error&) {
        // Refunds will assume these prices. A disk that fails is logged for the other files.
    }
}

void ChangeKeeper::save() {
    if (!fault().empty()) return;
    try {
        file_.write(log_);
        has_failed_ = false;
    } catch (const std::system_error& failure) {
        if (std::exchange(has_failed_, true)) return;
        log_error(fmt::format("cannot save the record of changes: {}", failure.what()));
    }
}

state::Correction ChangeKeeper::commit(state::Change& change) {
    change.number = log_.next_number();
    change.at = std::max(wall_time(), decayed_to_);
    state::Entry entry{change};
    std::erase_if(std::get<state::Change>(entry).runs,
                  [](const state::RunChange& part) { return part.fraction == 0; });
    file_.write(log_, &entry);
    log_.add(std::move(entry));

    const std::vector changes{log_.find(change.number)};
    return {.usage = {usage_rows(log_, changes, state::Table::associations, decayed_to_),
                      usage_rows(log_, changes, state::Table::qos, decayed_to_)},
            .policy = policy_refunds(log_, changes)};
}

}  // namespace fairway::plugin
