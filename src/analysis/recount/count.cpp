// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/recount/count.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <unordered_map>
#include <utility>

#include "analysis/charges/refund.hpp"

namespace fairway::recount {
namespace {

using state::Table;

/// `columns` are positions in `Cluster::tres`. Whoever has no usage gets no row.
state::UsageTable table_of_book(const UsageBook& book, std::size_t rows,
                                const std::function<std::uint32_t(Index)>& id_of,
                                const std::vector<Index>& columns,
                                const std::vector<std::uint32_t>& tres_ids) {
    state::UsageTable table;
    for (const Index tres : columns) table.tres_ids.push_back(tres_ids[tres]);
    for (Index at = 0; at < rows; ++at) {
        const std::span<const double> row = book.row(at);
        if (std::ranges::all_of(row, std::logical_not{})) continue;
        table.ids.push_back(id_of(at));
        table.values.push_back(row[UsageBook::usage_column]);
        table.values.push_back(row[UsageBook::wall_column]);
        for (const Index tres : columns)
            table.values.push_back(row[UsageBook::first_tres_column + tres]);
    }
    return table;
}

/// One column of own usage, indexed like the tree, with that of all descendants.
std::vector<Usage> column_summed_up(const state::UsageTable& table, std::size_t column,
                                    const Cluster& cluster) {
    std::unordered_map<std::uint32_t, Usage> own;
    for (std::size_t row = 0; row < table.ids.size(); ++row) {
        own[table.ids[row]] = table.values[row * table.columns() + column];
    }
    std::vector<Usage> sums(cluster.tree.size());
    for (auto at = static_cast<Index>(sums.size()); at-- > 0;) {
        sums[at] += own[cluster.names[at].id];
        if (cluster.tree[at].parent != no_index) sums[cluster.tree[at].parent] += sums[at];
    }
    return sums;
}

}  // namespace

Count::Count(const charges::Pricer& pricer, Time since)
    : pricer_(pricer),
      since_(std::max(since, pricer.period_began())),
      timeline_(pricer.timeline()),
      counts_tres_(pricer.charging().counts_tres),
      own_(snapshot().cluster.tree.size()),
      associations_(own_.size(), snapshot().cluster.tres.size()),
      qos_(snapshot().cluster.qos.size(), snapshot().cluster.tres.size()),
      pool_row_(UsageBook::first_tres_column + snapshot().cluster.tres.size()),
      oldest_(snapshot().taken) {
    const state::RecountBasis basis{
        .as_of = snapshot().taken,
        .entries = pricer.log() != nullptr ? pricer.log()->entries().size() : 0,
        .since = since_};
    for (const Table table : {Table::associations, Table::qos}) timeline_.recount(table, basis);
}

Time Count::since_decay_left(int half_lives, bool has_undecayed) const {
    return std::max(since_,
                    has_undecayed ? no_time : charges::half_lives_ago(half_lives, snapshot()));
}

Time Count::horizon() const {
    const bool has_undecayed = std::ranges::any_of(snapshot().cluster.qos, &Qos::no_decay);
    return std::min(pricer_.horizon(),
                    since_decay_left(charges::half_lives_to_nothing, has_undecayed));
}

Time Count::counts_from() const {
    constexpr int to_a_thousandth = 10;
    const auto is_lasting_budget = [](const Qos& qos) {
        return qos.no_decay && (qos.limits.grp_wall || !qos.limits.grp_tres_mins.empty());
    };
    return since_decay_left(to_a_thousandth,
                            std::ranges::any_of(snapshot().cluster.qos, is_lasting_budget));
}

void Count::add(const RunRecord& run) {
    const Cluster& cluster = snapshot().cluster;
    if (run.start >= snapshot().taken) return;
    ++runs_;
    oldest_ = std::min(oldest_, run.start);

    const charges::Charge then = pricer_.charge(run);
    charges::Charge anew = pricer_.charge_anew(run, timeline_);
    // An automatic refund of a run that was still going at the moment comes after the recount.
    if (run.end > snapshot().taken) anew.refunded = 0;
    assumed_.add(anew.assumed, run.label);
    const double kept = 1 - anew.refunded;
    const Tariff tariff{anew.pieces.front().rate, kept, anew.tres};
    for (const Index qos : {anew.qos, anew.partition_qos}) {
        if (qos != no_index)
            qos_.charge(qos, tariff, pricer_.weight_for_qos(anew, qos, timeline_).seconds);
    }
    if (anew.association == no_index) return;

    associations_.charge(anew.association, tariff, anew.seconds);
    refunded_ += anew.weight * anew.refunded;
    if (const Index pool = pool_of_partition(cluster.pools, run.partition); pool != default_pool) {
        double& in_pool = pool_row_[UsageBook::first_tres_column + cluster.pools[pool].tres];
        in_pool = anew.counts();
        associations_.add(anew.association, pool_row_);
        in_pool = 0;
    }
    Own& own = own_[anew.association];
    own.has_runs = true;
    own.explained += then.weight * kept;
    if (then.pieces.back().until >= snapshot().taken) {
        own.rate += then.pieces.back().rate * then.pieces.back().usage_factor;
    }
}

state::Recount Count::as_request(const state::Reading& reading) const {
    const Cluster& cluster = snapshot().cluster;
    const std::vector<std::uint32_t> ids = charges::tres_ids_of(cluster.tres, reading);
    std::vector<Index> columns;
    for (Index at = 0; at < ids.size(); ++at) {
        // A pool that is no longer set has no usage, as if it never had been.
        const bool is_kept = counts_tres_ || !pool_carried_by(cluster.tres[at]).empty();
        if (ids[at] != 0 && is_kept) columns.push_back(at);
    }
    const auto association_id = [&](Index at) { return pricer_.association_id(at); };
    const auto qos_id = [&](Index at) { return pricer_.qos_id(at); };
    return {.reading = reading.token,
            .usage = {table_of_book(associations_, own_.size(), association_id, columns, ids),
                      table_of_book(qos_, cluster.qos.size(), qos_id, columns, ids)},
            .since = since_};
}

void take_reading(const state::Reading& reading, Snapshot& snapshot) {
    Cluster& cluster = snapshot.cluster;
    const state::UsageTable& table = reading.usage.associations;
    snapshot.taken = reading.at;
    const std::vector<Usage> usage = column_summed_up(table, 0, cluster);
    for (Index at = 0; at < usage.size(); ++at) cluster.tree[at].usage = usage[at];
    cluster.pool_usage = {};
    for (const auto& [id, name] : reading.tres) {
        const auto column = std::ranges::find(table.tres_ids, id);
        if (pool_carried_by(name).empty() || column == table.tres_ids.end()) continue;
        cluster.pool_usage.by_pool[pool_carried_by(name)] =
            column_summed_up(table,
                             state::UsageTable::columns_before_tres +
                                 static_cast<std::size_t>(column - table.tres_ids.begin()),
                             cluster);
    }
}

}  // namespace fairway::recount
