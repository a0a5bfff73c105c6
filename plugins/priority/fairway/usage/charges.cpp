// SPDX-License-Identifier: GPL-2.0-or-later
#include "usage/charges.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "hints/prefetch.hpp"
#include "slurm/compat/qos_counters.hpp"
#include "usage/figures.hpp"

namespace fairway::plugin {
namespace {

void clear(std::uint64_t* counters, std::uint32_t count) {
    // Most are 0 already, and a write would send them back to memory.
    std::uint64_t any = 0;
    for (std::uint32_t at = 0; at < count; ++at) any |= counters[at];
    if (any != 0) std::fill_n(counters, count, 0);
}

void clear_counters(slurmdb_assoc_rec_t& association) {
    clear(association.usage->grp_used_tres_run_secs, g_tres_count);
    if (auto* const deleted = usage_of_deleted(association)) {
        clear(deleted->grp_used_tres_run_secs, deleted->tres_cnt);
    }
}

}  // namespace

Charges::Charges(Counting counting, std::size_t expected)
    : counting_(counting),
      width_(slurm::enforces_limits() ? std::min<std::size_t>(slurm::tres_count(), g_tres_count)
                                      : 0),
      decayed_(0, width_),
      plain_(0, width_),
      limited_tres_(width_),
      latest_(expected / 2) {
    entries_.reserve(expected);
    decayed_.reserve(expected);
    counts_.reserve(expected * width_);
}

bool Charges::prefetch(std::uint32_t association) const {
    const Index entry = entries_.empty() ? no_index : latest_.find(association);
    if (entry == no_index) return false;
    prefetch_at<0, sizeof(Entry) - 1>(&entries_[entry]);
    prefetch_at<0, 64>(decayed_.row(entry).data());
    prefetch_at<0, 56>(counts_of(entry).data());
    return true;
}

void Charges::add(std::uint32_t association, const PayerRecords& payer, Tariff tariff, RunTime time,
                  Reserved reserved) {
    Index entry = latest_.find(association);
    if (entry == no_index || entries_[entry].payer != payer) {
        entries_.push_back({payer, entry});
        decayed_.resize(entries_.size());
        counts_.resize(entries_.size() * width_);
        entry = static_cast<Index>(entries_.size() - 1);
        latest_.set(association, entry);
    }

    const std::uint64_t seconds = counting_ == Counting::afresh
                                      ? reserved.after
                                      : reserved.before - std::min(reserved.before, reserved.after);
    const std::size_t width = std::min(width_, tariff.tres.size());
    for (std::size_t tres = 0; tres < width; ++tres) {
        limited_tres_[tres] = limited_count(tariff.tres, tres);
        counts_[entry * width_ + tres] += limited_tres_[tres] * seconds;
    }
    if (width > 0) reserved_cpu_seconds_ += limited_tres_[TRES_ARRAY_CPU] * reserved.before;

    tariff.tres = std::span{limited_tres_}.first(width);
    decayed_.charge(entry, tariff, time.decayed);
    if (never_decays(payer.qos) || never_decays(payer.partition_qos)) {
        plain_.resize(entries_.size());
        plain_.charge(entry, tariff, time.plain);
    }
}

bool Charges::explains_counters() const {
    return width_ == 0 || assoc_mgr_root_assoc == nullptr ||
           assoc_mgr_root_assoc->usage->grp_used_tres_run_secs[TRES_ARRAY_CPU] ==
               reserved_cpu_seconds_;
}

std::span<const std::uint64_t> Charges::counts_of(Index entry) const {
    return std::span{counts_}.subspan(entry * width_, width_);
}

Charges::Subtotal Charges::empty_subtotal() const {
    return {UsageBook{1, width_}, std::vector<std::uint64_t>(width_)};
}

void Charges::add_to(Subtotal& sum, const UsageBook& book, Index entry) const {
    sum.usage.add(0, book.row(entry));
    const auto counts = counts_of(entry);
    for (std::size_t tres = 0; tres < width_; ++tres) sum.counts[tres] += counts[tres];
}

void Charges::count(std::span<const std::uint64_t> counts, std::uint64_t* counters) const {
    for (std::size_t tres = 0; tres < width_; ++tres) {
        std::uint64_t& counter = counters[tres];
        counter = counting_ == Counting::afresh ? counter + counts[tres]
                                                : counter - std::min(counter, counts[tres]);
    }
}

void Charges::settle_own(Index entry) {
    slurmdb_assoc_rec_t* const association = entries_[entry].payer.association;
    if (std::exchange(entries_[entry].is_settled, true) || association == nullptr) return;
    slurmdb_assoc_usage_t& usage = *association->usage;
    const Index pool = entries_[entry].payer.pool;
    const auto row = decayed_.row(entry);
    const auto add_row = [&](slurmdb_assoc_usage_t& to) {
        add_figures(to, row);
        add_pool_usage(to, pool, row[UsageBook::usage_column]);
    };
    add_row(usage);
    // An account pays in place of a deleted user, and keeps that apart from its children's usage.
    if (association->user == nullptr) add_row(own_usage(*association));
    count(counts_of(entry), usage.grp_used_tres_run_secs);

    if (last_account_ == nullptr || last_account_->first != usage.parent_assoc_ptr) {
        auto found = accounts_.find(usage.parent_assoc_ptr);
        if (found == accounts_.end()) {
            found = accounts_.emplace(usage.parent_assoc_ptr, empty_subtotal()).first;
        }
        last_account_ = &*found;
    }
    Subtotal& sum = last_account_->second;
    add_to(sum, decayed_, entry);
    if (pool == no_index) return;
    if (sum.pools.size() <= pool) sum.pools.resize(pool + 1);
    sum.pools[pool] += row[UsageBook::usage_column];
}

void Charges::settle_associations() {
    // After a cycle's pass, only those are left whose association has just left the list.
    for (Index entry = 0; entry < entries_.size(); ++entry) settle_own(entry);
    for (const auto& [account, sum] : accounts_) {
        for (auto* at = account; at != nullptr; at = at->usage->parent_assoc_ptr) {
            add_figures(*at->usage, sum.usage.row(0));
            for (Index pool = 0; pool < sum.pools.size(); ++pool) {
                if (sum.pools[pool] != 0) add_pool_usage(*at->usage, pool, sum.pools[pool]);
            }
            count(sum.counts, at->usage->grp_used_tres_run_secs);
        }
    }
}

void Charges::settle_qos() {
    std::map<slurmdb_qos_rec_t*, std::pair<Subtotal, slurm::PayerCounters>> all_qos;
    for (Index entry = 0; entry < entries_.size(); ++entry) {
        const PayerRecords& payer = entries_[entry].payer;
        for (slurmdb_qos_rec_t* const qos : {payer.qos, payer.partition_qos}) {
            if (qos == nullptr) continue;
            auto found = all_qos.find(qos);
            if (found == all_qos.end()) {
                found = all_qos.try_emplace(qos, empty_subtotal(), *qos).first;
            }
            auto& [sum, payer_counters] = found->second;
            add_to(sum, never_decays(qos) ? plain_ : decayed_, entry);
            if (counting_ == Counting::none || payer.association == nullptr) continue;
            payer_counters.visit(*payer.association, payer.user_id, [&](std::uint64_t* counters) {
                count(counts_of(entry), counters);
            });
        }
    }
    for (const auto& [qos, sums] : all_qos) {
        add_figures(*qos->usage, sums.first.usage.row(0));
        count(sums.first.counts, qos->usage->grp_used_tres_run_secs);
    }
}

Associations Charges::settle(const CycleSpan& span, const Associations::Visit& first) {
    const bool is_afresh = counting_ == Counting::afresh;
    const auto prefetch_one = [&](const slurmdb_assoc_rec_t& association) {
        prefetch_tres_usage(*association.usage);
        if (prefetch(association.id) || is_afresh) prefetch_counters(*association.usage);
    };
    const auto settle_one = [&](slurmdb_assoc_rec_t& association) {
        if (first) first(association);
        decay(association, span.kept());
        if (is_afresh) clear_counters(association);
        Index entry = entries_.empty() ? no_index : latest_.find(association.id);
        for (; entry != no_index; entry = entries_[entry].earlier) settle_own(entry);
    };
    Associations associations{prefetch_one, settle_one};
    settle_associations();

    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](auto& qos) {
        if (span.resets() || !never_decays(&qos)) scale_usage_record(*qos.usage, span.kept());
        if (!is_afresh) return;
        slurm::for_each_running_counter(
            qos, [](std::uint64_t* counters) { clear(counters, g_tres_count); });
    });
    settle_qos();
    return associations;
}

}  // namespace fairway::plugin
