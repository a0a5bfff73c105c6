// SPDX-License-Identifier: GPL-2.0-or-later

#include "ledger/dues.hpp"

#include <algorithm>
#include <map>

#include "hints/prefetch.hpp"

namespace fairway::plugin {
namespace {

void apply(std::uint64_t& counter, std::uint64_t amount, Counting counting) {
    counter = counting == Counting::afresh ? counter + amount : counter - std::min(counter, amount);
}

bool has_same_payer(const Bill& a, const Bill& b) {
    return a.association == b.association && a.qos == b.qos && a.partition_qos == b.partition_qos &&
           a.user_id == b.user_id && a.usage_factor == b.usage_factor;
}

}  // namespace

Dues::Dues(std::size_t expected, Counting counting)
    : counting_(counting),
      width_(slurm::enforces_limits() ? std::min<std::size_t>(slurm::tres_count(), g_tres_count)
                                      : 0),
      row_width_(counting == Counting::afresh ? 2 * width_ : width_),
      latest_(expected / 2) {
    dues_.reserve(expected);
    counts_.reserve(expected * row_width_);
}

bool Dues::prefetch(std::uint32_t association) const {
    const Index due = dues_.empty() ? no_index : latest_.find(association);
    if (due == no_index) return false;
    prefetch_at<0, sizeof(Due) / 2, sizeof(Due) - 1>(&dues_[due]);
    prefetch_at<0, 56>(counts_.data() + due * row_width_);
    return true;
}

void Dues::add(std::uint32_t association, const Bill& bill, const Owed& owed, Reserved reserved) {
    const std::uint64_t spent = reserved.before - std::min(reserved.before, reserved.after);
    Index at = latest_.find(association);
    if (at != no_index && dues_[at].owed == owed && dues_[at].spent == spent &&
        has_same_payer(dues_[at].bill, bill)) {
        dues_[at].bill.rate += bill.rate;
        dues_[at].bill.jobs += bill.jobs;
    } else {
        dues_.push_back({bill, owed, spent, at});
        counts_.resize(counts_.size() + row_width_);
        at = static_cast<Index>(dues_.size() - 1);
        latest_.set(association, at);
    }

    std::uint64_t* const sums = counts_.data() + at * row_width_;
    const std::size_t width = std::min(width_, bill.tres.size());
    for (std::size_t tres = 0; tres < width; ++tres) sums[tres] += limited_count(bill.tres, tres);
    for (std::size_t tres = 0; tres < width && counting_ == Counting::afresh; ++tres) {
        sums[width_ + tres] += limited_count(bill.tres, tres) * reserved.after;
    }
    if (width > 0)
        reserved_cpu_seconds_ += limited_count(bill.tres, TRES_ARRAY_CPU) * reserved.before;
}

bool Dues::explains_counters() const {
    return width_ == 0 || assoc_mgr_root_assoc == nullptr ||
           assoc_mgr_root_assoc->usage->grp_used_tres_run_secs[TRES_ARRAY_CPU] ==
               reserved_cpu_seconds_;
}

Bill Dues::bill_at(Index due) const {
    Bill bill = dues_[due].bill;
    bill.tres = std::span{counts_}.subspan(due * row_width_, width_);
    return bill;
}

std::uint64_t Dues::amount(Index due, std::size_t tres) const {
    const std::uint64_t* const sums = counts_.data() + due * row_width_;
    return counting_ == Counting::afresh ? sums[width_ + tres] : sums[tres] * dues_[due].spent;
}

void Dues::add_amounts(Index due, std::uint64_t* amounts) const {
    for (std::size_t tres = 0; tres < width_; ++tres) amounts[tres] += amount(due, tres);
}

void Dues::count(Index due, std::uint64_t* counters) const {
    for (std::size_t tres = 0; tres < width_; ++tres) {
        apply(counters[tres], amount(due, tres), counting_);
    }
}

void Dues::settle(Index due) {
    const Bill bill = bill_at(due);
    dues_[due].is_settled = true;
    if (bill.association == nullptr) return;
    slurmdb_assoc_usage_t& own = *bill.association->usage;
    charge_record(own, bill, dues_[due].owed.decayed);
    if (bill.association->user == nullptr) {
        charge_record(own_usage(*bill.association), bill, dues_[due].owed.decayed);
    }
    count(due, own.grp_used_tres_run_secs);
    if (last_account_ == nullptr || last_account_->first != own.parent_assoc_ptr) {
        last_account_ = &*accounts_.try_emplace(own.parent_assoc_ptr).first;
    }
    Subtotal& account = last_account_->second;
    charge_record(account, bill, dues_[due].owed.decayed);
    add_amounts(due, account.running.data());
}

void Dues::settle_own(const slurmdb_assoc_rec_t& association) {
    if (dues_.empty()) return;
    for (Index due = latest_.find(association.id); due != no_index; due = dues_[due].earlier) {
        settle(due);
    }
}

void Dues::settle_shared() {
    struct QosSubtotal : Subtotal {
        explicit QosSubtotal(slurmdb_qos_rec_t& qos) : payers(qos) {}

        slurm::PayerCounters payers;
    };
    std::map<slurmdb_qos_rec_t*, QosSubtotal> all_qos;
    for (Index due = 0; due < dues_.size(); ++due) {
        // Its association may just have left the list.
        if (!dues_[due].is_settled) settle(due);
        const Bill bill = bill_at(due);
        const Owed owed = dues_[due].owed;
        for (slurmdb_qos_rec_t* const qos : {bill.qos, bill.partition_qos}) {
            if (qos == nullptr) continue;
            QosSubtotal& sum = all_qos.try_emplace(qos, *qos).first->second;
            charge_record(sum, bill, never_decays(*qos) ? owed.plain : owed.decayed);
            if (width_ == 0 || bill.association == nullptr) continue;
            add_amounts(due, sum.running.data());
            sum.payers.visit(*bill.association, bill.user_id,
                             [&](std::uint64_t* counters) { count(due, counters); });
        }
    }

    const auto add_to = [&](auto& record, const Subtotal& sum) {
        add_usage_record(record, sum);
        for (std::size_t tres = 0; tres < width_; ++tres) {
            apply(record.grp_used_tres_run_secs[tres], sum.running[tres], counting_);
        }
    };
    for (const auto& [account, sum] : accounts_) {
        for (auto* at = account; at != nullptr; at = at->usage->parent_assoc_ptr) {
            add_to(*at->usage, sum);
        }
    }
    for (const auto& [qos, sum] : all_qos) add_to(*qos->usage, sum);
}

}  // namespace fairway::plugin
