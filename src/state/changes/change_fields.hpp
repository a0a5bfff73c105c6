// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The formats of the record of changes, of a request and of an answer. The rule of
// state/fields.hpp holds for them, and the order of a variant's kinds is part of the format.

#include "state/changes/request.hpp"
#include "state/fields.hpp"

namespace fairway::state {

void fields(auto& archive, Either<EarlierPrice> auto& it) {
    archive(it.until, it.payer);
}
void fields(auto& archive, Either<EndedRun> auto& it) {
    archive(it.job, it.submit, it.start, it.end, it.state, it.name, it.user, it.account, it.payer,
            it.earlier, it.noted);
}
void fields(auto& archive, Either<TresUsage> auto& it) {
    archive(it.id, it.usage);
}
void fields(auto& archive, Either<Posting> auto& it) {
    archive(it.table, it.id, it.usage, it.wall, it.tres);
}
void fields(auto& archive, Either<RunChange> auto& it) {
    archive(it.run, it.before, it.fraction, it.price, it.postings);
}
void fields(auto& archive, Either<RecountBasis> auto& it) {
    archive(it.as_of, it.entries, it.since, it.keeps_resets);
}
void fields(auto& archive, Either<Change> auto& it) {
    archive(it.number, it.kind, it.at, it.who, it.reason, it.token, it.undoes, it.as_of, it.runs,
            it.postings, it.basis);
}
void fields(auto& archive, Either<PoolMember> auto& it) {
    archive(it.partition, it.tres);
}
void fields(auto& archive, Either<Charging> auto& it) {
    archive(it.from, it.decay, it.counts_tres, it.policy_counts, it.pools);
}
void fields(auto& archive, Either<Reset> auto& it) {
    archive(it.cause, it.table, it.ids, it.boundary, it.at, it.last_end);
}
void fields(auto& archive, Either<Departures> auto& it) {
    archive(it.at, it.heirs);
}

void fields(auto& archive, Either<NamedId> auto& it) {
    archive(it.id, it.name);
}
void fields(auto& archive, Either<Reading> auto& it) {
    archive(it.token, it.at, it.entries, it.usage, it.tree, it.accounts, it.qos, it.tres,
            it.running, it.ended);
}
void fields(auto& /*archive*/, Either<Read> auto& /*it*/) {}
void fields(auto& archive, Either<Refund> auto& it) {
    archive(it.runs, it.fraction);
}
void fields(auto& archive, Either<Recount> auto& it) {
    archive(it.reading, it.usage, it.since, it.keeps_resets);
}
void fields(auto& archive, Either<Undo> auto& it) {
    archive(it.number, it.jobs, it.runs);
}
void fields(auto& archive, Either<ChangeRequest> auto& it) {
    archive(it.cluster, it.reason, it.dry_run, it.asks, it.who, it.token, it.expires);
}
void fields(auto& archive, Either<Answer> auto& it) {
    archive(it.outcome, it.problem, it.change, it.notes, it.reading);
}

}  // namespace fairway::state
