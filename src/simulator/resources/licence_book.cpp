// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/resources/licence_book.hpp"

#include <algorithm>

#include "rules/nodes/reservations.hpp"
#include "simulator/resources/calendar.hpp"

namespace fairway::simulator {

std::vector<LicenceCount> licences_named(const Snapshot& site, std::string_view list) {
    std::vector<LicenceCount> counts;
    for (Index at = 0; !list.empty() && site.licences && at < site.licences->size(); ++at) {
        const std::uint64_t count = licences_in(list, (*site.licences)[at].name);
        if (count > 0) counts.push_back({at, count});
    }
    return counts;
}

LicenceBook::LicenceBook(const Snapshot& site, const Calendar& calendar)
    : site_(site), calendar_(calendar) {
    if (!site.licences) return;
    for (const Licence& licence : *site.licences) stocks_.push_back({.total = licence.total});
}

std::uint64_t LicenceBook::peak(const Stock& stock, Tick from, Tick length) const {
    const auto held_at = [&](Tick time) {
        std::uint64_t count = 0;
        if (time == calendar_.now()) {
            count = stock.used;
        } else {
            for (const Hold& hold : stock.running) count += hold.until > time ? hold.count : 0;
        }
        for (const Hold& hold : stock.planned) {
            count += hold.from <= time && time < hold.until ? hold.count : 0;
        }
        return count;
    };
    std::uint64_t most = held_at(from);
    for (const Hold& hold : stock.planned) {
        if (from < hold.from && hold.from < from + length)
            most = std::max(most, held_at(hold.from));
    }
    return most;
}

bool LicenceBook::allows(std::span<const LicenceCount> wanted, Index reservation, Tick from,
                         Tick length) const {
    // As in Slurm, a reservation's licences count in full beside those that its jobs hold.
    return std::ranges::all_of(wanted, [&](const LicenceCount& each) {
        const Stock& stock = stocks_[each.licence];
        return each.count + peak(stock, from, length) +
                   calendar_.licences_kept(each.licence, reservation, from, length) <=
               stock.total;
    });
}

Tick LicenceBook::earliest(std::span<const LicenceCount> wanted, Index reservation, Tick from,
                           Tick length) const {
    while (from != never && !allows(wanted, reservation, from, length)) {
        Tick next = calendar_.next_end(from);
        for (const LicenceCount& each : wanted) {
            for (const auto* holds :
                 {&stocks_[each.licence].running, &stocks_[each.licence].planned}) {
                for (const Hold& hold : *holds) {
                    if (hold.until > from) next = std::min(next, hold.until);
                }
            }
        }
        from = next;
    }
    return from;
}

void LicenceBook::take(Index job, std::span<const LicenceCount> counts, Tick until) {
    for (const LicenceCount& each : counts) {
        stocks_[each.licence].running.push_back({job, 0, until, each.count});
        stocks_[each.licence].used += each.count;
    }
}

void LicenceBook::move_limit(Index job, std::span<const LicenceCount> counts, Tick until) {
    release(job, counts);
    take(job, counts, until);
}

void LicenceBook::release(Index job, std::span<const LicenceCount> counts) {
    for (const LicenceCount& each : counts) {
        Stock& stock = stocks_[each.licence];
        stock.running.erase(std::ranges::find(stock.running, job, &Hold::job));
        stock.used -= each.count;
    }
}

bool LicenceBook::hold_unseen(Tick until) {
    for (Index at = 0; site_.licences && at < stocks_.size(); ++at) {
        const std::uint64_t shown = (*site_.licences)[at].used;
        if (shown > stocks_[at].used) unseen_.push_back({at, shown - stocks_[at].used});
    }
    take(no_index, unseen_, until);
    return !unseen_.empty();
}

void LicenceBook::release_unseen() {
    release(no_index, unseen_);
    unseen_.clear();
}

void LicenceBook::plan(std::span<const LicenceCount> counts, Tick from, Tick until) {
    for (const LicenceCount& each : counts) {
        stocks_[each.licence].planned.push_back({no_index, from, until, each.count});
    }
}

void LicenceBook::forget_plans() {
    for (Stock& stock : stocks_) stock.planned.clear();
}

}  // namespace fairway::simulator
