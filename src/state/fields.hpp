// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The order of these lists is the file format. To change one, raise `format_version`, and add the
// new fields under a test of the archive's format.

#include "state/bytes.hpp"
#include "state/saved.hpp"

namespace fairway::state {

template <typename Value, typename Plain>
concept Either = std::same_as<std::remove_const_t<Value>, Plain>;

template <typename Value>
void fields(auto& archive, PerTable<Value>& it) {
    archive(it.associations, it.qos);
}
template <typename Value>
void fields(auto& archive, const PerTable<Value>& it) {
    archive(it.associations, it.qos);
}
void fields(auto& archive, Either<TresCount> auto& it) {
    archive(it.id, it.count);
}
void fields(auto& archive, Either<Payer> auto& it) {
    archive(it.association, it.qos, it.partition_qos, it.user_id, it.group_id, it.cpus, it.nodes,
            it.memory_mb, it.disk_mb, it.rate, it.usage_factor, it.partition, it.account, it.tres);
    if (archive.format() >= 3) archive(it.pool);
}
void fields(auto& archive, Either<Mark> auto& it) {
    archive(it.job, it.start, it.charged_until);
}
void fields(auto& archive, Either<Stretch> auto& it) {
    archive(it.mark, it.from, it.payer, it.goes_on, it.totals);
    if (archive.format() >= 3) archive(it.refund_state, it.submit, it.was_forgotten);
}
void fields(auto& archive, Either<DecayStamp> auto& it) {
    archive(it.last_ran, it.last_reset);
}
void fields(auto& archive, Either<UsageFile> auto& it) {
    archive(it.written, it.checksum, it.total, it.rows);
}
void fields(auto& archive, Either<Decay> auto& it) {
    archive(it.half_life, it.exempt_qos);
}
void fields(auto& archive, Either<CycleRecord> auto& it) {
    archive(it.stamp, it.previous_stamp, it.files, it.previous_totals, it.totals, it.decay,
            it.reset_at);
}
void fields(auto& archive, Either<Heartbeat> auto& it) {
    archive(it.at, it.decay);
}
void fields(auto& archive, Either<UsageTable> auto& it) {
    archive(it.tres_ids, it.ids, it.values);
}
void fields(auto& archive, Either<Link> auto& it) {
    archive(it.child, it.parent);
}
void fields(auto& archive, Either<GoodPolicy> auto& it) {
    archive(it.id, it.tables, it.usage);
}
void fields(auto& archive, Either<Checkpoint> auto& it) {
    archive(it.cycle, it.at_shutdown, it.usage, it.tree, it.runs.running, it.runs.marks, it.policy);
    if (archive.format() >= 3) archive(it.entries, it.unrecorded, it.refunds_due);
}

}  // namespace fairway::state
