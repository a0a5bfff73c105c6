// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/changes/timeline.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/decay.hpp"

namespace fairway::state {
namespace {

/// Slurm's fixed id for energy, which counts towards no limit.
constexpr std::uint32_t energy_tres = 3;

const Charging& in_force_at(const std::vector<Charging>& chargings, Time time) {
    return *std::find_if(chargings.rbegin(), std::prev(chargings.rend()),
                         [&](const Charging& it) { return it.from <= time; });
}

/// Calls `visit(payer, from, until)` for each price of a run.
template <typename Visit>
void for_each_price(const EndedRun& run, Visit visit) {
    Time from = run.start;
    for (const auto& [until, payer] : run.earlier) {
        const Time end = std::min(until, run.end);
        if (end > from) visit(payer, std::exchange(from, end), end);
    }
    if (run.end > from) visit(run.payer, from, run.end);
}

Posting& posting_for(std::vector<Posting>& postings, Table table, std::uint32_t id) {
    const auto found = std::find_if(postings.begin(), postings.end(), [&](const Posting& it) {
        return it.table == table && it.id == id;
    });
    if (found != postings.end()) return *found;
    postings.push_back({.table = table, .id = id});
    return postings.back();
}

void add_tres_usage(Posting& posting, std::uint32_t id, double usage) {
    const auto found = std::find_if(posting.tres.begin(), posting.tres.end(),
                                    [&](const TresUsage& it) { return it.id == id; });
    if (found == posting.tres.end()) return posting.tres.push_back({.id = id, .usage = usage});
    found->usage += usage;
}

void add_running_time(Posting& posting, const Payer& payer, const Charging& charging,
                      double seconds) {
    seconds *= payer.usage_factor;
    posting.usage += seconds * payer.rate;
    posting.wall += seconds;
    for (const auto [id, count] : payer.tres) {
        if (charging.counts_tres && id != energy_tres)
            add_tres_usage(posting, id, seconds * static_cast<double>(count));
    }
    if (posting.table != Table::associations) return;
    for (const auto& [partition, tres] : charging.pools) {
        if (partition == payer.partition) add_tres_usage(posting, tres, seconds * payer.rate);
    }
}

}  // namespace

void Timeline::add(const Charging& charging) {
    if (charging.policy_counts != (policy_turns_.size() % 2 == 1)) {
        policy_turns_.push_back(has_charging_ ? charging.from : no_time);
    }
    for (Book* const book : {&books_.associations, &books_.qos}) {
        std::vector<Charging>& all = book->chargings;
        if (!has_charging_) {
            // The earliest terms are the best guess for the time before, which had no pools.
            all.front() = charging;
            all.front().pools.clear();
        }
        while (all.size() > 1 && all.back().from >= charging.from) all.pop_back();
        all.push_back(charging);
    }
    has_charging_ = true;
}

void Timeline::add(const Reset& reset, std::size_t entry) {
    Book& book = of_table(books_, reset.table);
    const Cut cut{reset.cause, reset.boundary, reset.at, reset.last_end, entry};
    for (const std::uint32_t id : reset.ids) book.by_id[id].push_back(cut);
    if (!reset.ids.empty()) return;
    if (reset.cause == ResetCause::backup) {
        // The file has brought back what later resets had dropped.
        const auto is_later = [&](const Cut& it) {
            return it.cause != ResetCause::backup && it.at > cut.boundary && it.at <= cut.at;
        };
        std::erase_if(book.of_all, is_later);
        for (auto& [id, cuts] : book.by_id) std::erase_if(cuts, is_later);
    } else {
        std::erase_if(book.of_all,
                      [&](const Cut& it) { return it.cause == cut.cause && it.at <= cut.at; });
    }
    book.of_all.push_back(cut);
}

void Timeline::add(const Departures& departures, std::size_t entry) {
    for (const auto [child, parent] : departures.heirs) {
        heirs_[child].push_back({.account = parent, .at = departures.at, .entry = entry});
    }
}

void Timeline::recount(Table table, const RecountBasis& basis) {
    Book& book = of_table(books_, table);
    Charging then = in_force_at(book.chargings, basis.as_of);
    std::erase_if(book.chargings, [&](const Charging& it) { return it.from <= basis.as_of; });
    then.from = no_time;
    book.chargings.insert(book.chargings.begin(), std::move(then));

    const auto is_mended = [&](const Cut& it) {
        const bool was_meant = it.cause == ResetCause::period || it.cause == ResetCause::command;
        return it.entry < std::max<std::uint64_t>(basis.entries, 1) &&
               !(was_meant && basis.keeps_resets);
    };
    std::erase_if(book.of_all, is_mended);
    for (auto& [id, cuts] : book.by_id) std::erase_if(cuts, is_mended);
    if (basis.since != no_time) {
        book.of_all.push_back(
            {.cause = ResetCause::loss, .boundary = basis.since, .at = basis.since});
    }
    book.recounted_at = basis.as_of;
}

const Charging& Timeline::charging_at(Time time) const {
    return in_force_at(books_.associations.chargings, time);
}

template <typename Visit>
std::uint32_t Timeline::follow(Table table, std::uint32_t id, Time end, std::size_t entry,
                               Visit visit) const {
    const Book& book = of_table(books_, table);
    for (const Cut& cut : book.of_all) {
        if (cut.entry >= entry) visit(cut);
    }
    for (;;) {
        // A user who is added again gets the old id, but not the old usage.
        const Heir* heir = nullptr;
        if (const auto all = heirs_.find(id); table == Table::associations && all != heirs_.end()) {
            const auto next =
                std::find_if(all->second.begin(), all->second.end(),
                             [&](const Heir& it) { return it.entry >= entry && it.at >= end; });
            if (next != all->second.end()) heir = &*next;
        }
        if (const auto cuts = book.by_id.find(id); cuts != book.by_id.end()) {
            for (const Cut& cut : cuts->second) {
                if (cut.entry >= entry && (heir == nullptr || cut.entry < heir->entry)) visit(cut);
            }
        }
        if (heir == nullptr) return id;
        id = heir->account;
        entry = heir->entry + 1;
    }
}

std::uint32_t Timeline::holder(std::uint32_t association, Time end) const {
    return follow(Table::associations, association, end, 0, [](const Cut&) {});
}

Timeline::Span Timeline::left_of(Table table, std::uint32_t id, Span part, Time end) const {
    follow(table, id, end, 0, [&](const Cut& cut) {
        if (cut.cause != ResetCause::backup) {
            part.from = std::max(part.from, end <= cut.last_end ? end : cut.boundary);
        } else if (end <= cut.at) {
            part.until = std::min(part.until, cut.boundary);
        }
    });
    return part;
}

template <typename Visit>
double Timeline::integrate(Table table, std::uint32_t id, Span span, Time as_of,
                           Visit visit) const {
    const std::vector<Charging>& chargings = of_table(books_, table).chargings;
    double kept = 1;
    Time until = as_of;
    for (std::size_t at = chargings.size(); at-- > 0 && until > span.from;) {
        const Charging& charging = chargings[at];
        const Time from = at == 0 ? span.from : std::max(charging.from, span.from);
        if (from >= until) continue;
        const auto& exempt = charging.decay.exempt_qos;
        const bool decays =
            table == Table::associations || !std::binary_search(exempt.begin(), exempt.end(), id);
        const HalfLife half_life{decays ? charging.decay.half_life : Seconds{0}};
        if (const Time ran_until = std::min(until, span.until); ran_until > from) {
            visit(charging, kept * accrued(1, from, ran_until, until, half_life));
        }
        kept *= remaining_after(until - from, half_life);
        until = from;
    }
    return kept;
}

double Timeline::counted(Table table, std::uint32_t id, Time start, Time end, Time as_of) const {
    double sum = 0;
    integrate(table, id, left_of(table, id, {start, end}, end), as_of,
              [&](const Charging&, double seconds) { sum += seconds; });
    return sum;
}

std::vector<Posting> Timeline::weigh(const EndedRun& run, Time as_of) const {
    std::vector<Posting> postings;
    for_each_price(run, [&](const Payer& payer, Time from, Time until) {
        const auto post = [&](Table table, std::uint32_t id) {
            if (id == 0 || payer.usage_factor == 0) return;
            const std::uint32_t owner = table == Table::associations ? holder(id, run.end) : id;
            integrate(table, id, left_of(table, id, {from, until}, run.end), as_of,
                      [&](const Charging& charging, double seconds) {
                          add_running_time(posting_for(postings, table, owner), payer, charging,
                                           seconds);
                      });
        };
        post(Table::associations, payer.association);
        post(Table::qos, payer.qos);
        if (payer.partition_qos != payer.qos) post(Table::qos, payer.partition_qos);
    });
    return postings;
}

std::vector<Stretch> Timeline::policy_stretches(const EndedRun& run) const {
    std::vector<Stretch> stretches;
    for_each_price(run, [&](const Payer& payer, Time start, Time end) {
        for (std::size_t at = 0; at < policy_turns_.size(); at += 2) {
            const Time from = std::max(start, policy_turns_[at]);
            const Time until =
                at + 1 < policy_turns_.size() ? std::min(end, policy_turns_[at + 1]) : end;
            if (until <= from) continue;
            stretches.push_back(
                {.mark = {run.job, run.start, until}, .from = from, .payer = payer});
        }
    });
    return stretches;
}

Posting Timeline::carried(Posting posting, const Origin& origin, Time now) const {
    double left = 1;
    posting.id = follow(posting.table, posting.id, no_time, origin.entry, [&](const Cut& cut) {
        if (cut.cause != ResetCause::backup || cut.boundary < origin.start) {
            left = 0;
        } else if (cut.boundary < origin.end) {
            left = std::min(left, in_seconds(cut.boundary - origin.start) /
                                      in_seconds(origin.end - origin.start));
        }
    });
    posting.scale(left * integrate(posting.table, posting.id, {origin.as_of, origin.as_of}, now,
                                   [](const Charging&, double) {}));
    return posting;
}

}  // namespace fairway::state
