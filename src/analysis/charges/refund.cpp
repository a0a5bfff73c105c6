// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/charges/refund.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "core/decay.hpp"

namespace fairway::charges {
namespace {

void set_mean_price(const std::vector<Piece>& pieces, HalfLife half_life, state::Payer& payer) {
    payer.rate = pieces.back().rate;
    payer.usage_factor = pieces.back().usage_factor;
    if (pieces.size() == 1) return;
    double seconds = 0;
    double wall = 0;
    Usage usage = 0;
    for (const Piece& piece : pieces) {
        const double counted = accrued(1, piece.from, piece.until, pieces.back().until, half_life);
        seconds += counted;
        wall += counted * piece.usage_factor;
        usage += counted * piece.usage_factor * piece.rate;
    }
    if (seconds > 0) payer.usage_factor = wall / seconds;
    if (wall > 0) payer.rate = usage / wall;
}

std::uint32_t as_count(std::uint64_t count) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, no_index));
}

}  // namespace

std::vector<std::uint32_t> tres_ids_of(const std::vector<std::string>& tres,
                                       const state::Reading& reading) {
    std::vector<std::uint32_t> ids(tres.size());
    for (std::size_t at = 0; at < tres.size(); ++at) {
        for (const auto& [id, name] : reading.tres) {
            if (equal_ignoring_case(name, tres[at])) ids[at] = id;
        }
    }
    return ids;
}

RunWriter::RunWriter(const Pricer& pricer, const state::Reading& reading)
    : pricer_(pricer), tres_ids_(tres_ids_of(pricer.snapshot().cluster.tres, reading)) {}

state::EndedRun RunWriter::operator()(const RunRecord& run, const Charge& charge) const {
    const Cluster& cluster = pricer_.snapshot().cluster;
    const auto qos_id = [&](Index qos) { return qos != no_index ? pricer_.qos_id(qos) : 0; };
    Index account = charge.association;
    if (account != no_index && cluster.tree[account].is_user)
        account = cluster.tree[account].parent;
    state::Payer payer{
        .association = run.association.value_or(pricer_.association_id(charge.association)),
        .qos = qos_id(charge.qos),
        .partition_qos = qos_id(charge.partition_qos),
        .user_id = run.user_id,
        .group_id = run.group_id,
        .cpus = as_count(charge.tres[tres_index::cpu]),
        .nodes = as_count(charge.tres[tres_index::node]),
        .memory_mb = charge.tres[tres_index::memory],
        .partition = run.partition,
        .account = pricer_.association_id(account)};
    set_mean_price(charge.pieces, {cluster.settings.half_life}, payer);
    for (std::size_t at = 0; at < tres_ids_.size(); ++at) {
        if (tres_ids_[at] != 0 && charge.tres[at] != 0)
            payer.tres.push_back({tres_ids_[at], charge.tres[at]});
    }
    return {.job = run.job,
            .submit = run.submit,
            .start = run.start,
            .end = run.end,
            .state = run.state,
            .name = run.label,
            .user = run.user,
            .account = run.account,
            .payer = std::move(payer),
            .noted = charge.refunded};
}

state::RunChange estimate_refund(state::EndedRun run, const Charge& charge, double fraction) {
    const double more = std::max(fraction - charge.refunded, 0.0);
    const state::Posting posting{.id = run.payer.association,
                                 .usage = -more * charge.weight,
                                 .wall = -more * charge.seconds};
    return {
        .run = std::move(run), .before = charge.refunded, .fraction = more, .postings = {posting}};
}

Usage billed_for(const state::EndedRun& run) {
    Usage sum = 0;
    Time from = run.start;
    const auto add = [&](const state::Payer& payer, Time until) {
        until = std::clamp(until, from, std::max(from, run.end));
        sum += payer.rate * payer.usage_factor * in_seconds(until - std::exchange(from, until));
    };
    for (const auto& [until, payer] : run.earlier) add(payer, until);
    add(run.payer, run.end);
    return sum;
}

}  // namespace fairway::charges
