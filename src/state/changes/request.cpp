// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/changes/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace fairway::state {
namespace {

// Far beyond any cluster, and far from overflowing whatever is worked out from them.
constexpr double highest_price = 1e18;
constexpr double highest_usage = 1e60;
constexpr Time latest_time = from_epoch(std::int64_t{1} << 40);
constexpr std::size_t most_tres = 1000;

bool is_within(double value, double highest) {
    return value >= 0 && value <= highest;
}

bool is_sane_time(Time time) {
    return time >= no_time && time <= latest_time;
}

/// It goes into slurmctld's log as it is.
bool is_plain_text(const std::string& text) {
    return text.size() <= longest_reason && std::none_of(text.begin(), text.end(), is_control);
}

bool is_sane(const EndedRun& run) {
    const Payer& payer = run.payer;
    return run.job != 0 && is_sane_time(run.submit) && run.start > no_time &&
           run.start <= run.end && is_sane_time(run.end) && run.earlier.empty() &&
           is_within(run.noted, 1) && is_within(payer.rate, highest_price) &&
           is_within(payer.usage_factor, highest_price) && payer.tres.size() <= most_tres &&
           is_plain_text(run.state) && is_plain_text(run.name) && is_plain_text(run.user) &&
           is_plain_text(run.account) && is_plain_text(payer.partition);
}

std::string fault_in(const std::vector<EndedRun>& runs) {
    if (runs.size() > most_runs_in_request) {
        return fmt::format("it has {} runs; ask for at most {} at a time", runs.size(),
                           most_runs_in_request);
    }
    const auto bad = std::find_if_not(runs.begin(), runs.end(), is_sane);
    return bad == runs.end() ? "" : fmt::format("job {} has an impossible value", bad->job);
}

bool has_repeats(const std::vector<std::uint32_t>& ids) {
    return std::unordered_set(ids.begin(), ids.end()).size() != ids.size();
}

std::string fault_in(const Read& /*read*/) {
    return {};
}

std::string fault_in(const Refund& refund) {
    if (!is_within(refund.fraction, 1) || refund.fraction == 0) {
        return "a refund must be of more than 0% and at most 100%";
    }
    return fault_in(refund.runs);
}

std::string fault_in(const Recount& recount) {
    for (const UsageTable* const table : {&recount.usage.associations, &recount.usage.qos}) {
        if (table->tres_ids.size() > most_tres ||
            table->values.size() != table->ids.size() * table->columns() ||
            has_repeats(table->ids) || has_repeats(table->tres_ids)) {
            return "a table of usage has the wrong shape";
        }
        if (!std::all_of(table->values.begin(), table->values.end(),
                         [](double value) { return is_within(value, highest_usage); })) {
            return "it has usage that is negative, too large or not a number";
        }
    }
    return is_sane_time(recount.since) ? "" : "it counts from an impossible time";
}

std::string fault_in(const Undo& undo) {
    return fault_in(undo.runs);
}

}  // namespace

std::string fault_of(const ChangeRequest& request) {
    if (!is_plain_text(request.reason)) {
        return fmt::format("the reason must be one line of at most {} bytes", longest_reason);
    }
    if (!is_plain_text(request.who) || !is_plain_text(request.cluster)) {
        return "it has a name that is no plain text";
    }
    return std::visit([](const auto& asks) { return fault_in(asks); }, request.asks);
}

}  // namespace fairway::state
