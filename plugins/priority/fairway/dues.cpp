// SPDX-License-Identifier: GPL-2.0-or-later

#include "dues.hpp"

#include <algorithm>
#include <unordered_map>

#include "prefetch.hpp"
#include "runs.hpp"

namespace fairway::plugin {
namespace {

/// What many jobs add to one account or QOS, under the names of Slurm's usage records. Adding to
/// those for each job would mean a climb of the tree in long doubles.
struct Subtotal {
    double usage_raw = 0;
    double grp_used_wall = 0;
    std::uint32_t tres_cnt = g_tres_count;
    std::vector<double> usage_tres_raw = std::vector<double>(tres_cnt);
    std::vector<std::uint64_t> running = std::vector<std::uint64_t>(tres_cnt);

    template <typename Record>
    void add_to(Record& record) const {
        add_usage_record(record, *this);
        for (std::uint32_t at = 0; at < tres_cnt; ++at) {
            record.grp_used_tres_run_secs[at] += running[at];
        }
    }
};

struct QosSubtotal : Subtotal {
    explicit QosSubtotal(slurmdb_qos_rec_t& qos) : payers(qos) {}

    slurm::PayerCounters payers;
};

}  // namespace

Dues::Dues(std::size_t expected) : width_(slurm::enforces_limits() ? slurm::tres_count() : 0) {
    dues_.reserve(expected);
    tres_.reserve(expected * width_);
}

void Dues::add(const job_record_t& job, BillingRate rate, Time from, Seconds remaining) {
    // Nothing is charged while its nodes power up.
    if (IS_JOB_POWER_UP_NODE((&job))) from = Time::max();
    dues_.push_back({bill_of(job, rate, {}), from, remaining});
    if (width_ > 0) append_limited_tres(job, tres_);
}

void Dues::settle(Time since, Time now, HalfLife half_life) const {
    std::unordered_map<slurmdb_assoc_rec_t*, Subtotal> accounts;
    std::unordered_map<slurmdb_qos_rec_t*, QosSubtotal> all_qos;
    // Nearly all runs were last charged at the same moment.
    Seconds span{0};
    double decayed = 0;

    for (std::size_t at = 0; at < dues_.size(); ++at) {
        prefetch_ahead(at, dues_.size(), [&](auto next) { return dues_[next].bill.association; });
        const Due& due = dues_[at];
        const Seconds own_span = now - std::min(std::max(due.from, since), now);
        if (own_span != span) decayed = accrued(1, span = own_span, half_life);
        Bill bill = due.bill;
        bill.tres = std::span{tres_}.subspan(at * width_, width_);
        const std::uint64_t seconds = running_seconds(bill, due.remaining);
        const auto reserve = [&](std::uint64_t* counters) {
            for (std::size_t tres = 0; tres < std::min<std::size_t>(width_, g_tres_count); ++tres) {
                counters[tres] += bill.tres[tres] * seconds;
            }
        };

        if (bill.association != nullptr) {
            slurmdb_assoc_usage_t& own = *bill.association->usage;
            charge_record(own, bill, decayed);
            reserve(own.grp_used_tres_run_secs);
            Subtotal& account = accounts[own.parent_assoc_ptr];
            charge_record(account, bill, decayed);
            reserve(account.running.data());
        }
        for (slurmdb_qos_rec_t* const qos : {bill.qos, bill.partition_qos}) {
            if (qos == nullptr) continue;
            QosSubtotal& sum = all_qos.try_emplace(qos, *qos).first->second;
            charge_record(sum, bill, never_decays(*qos) ? in_seconds(span) : decayed);
            if (seconds == 0) continue;
            reserve(sum.running.data());
            sum.payers.visit(*bill.association, bill.user_id, reserve);
        }
    }

    for (const auto& [account, sum] : accounts) {
        for (auto* at = account; at != nullptr; at = at->usage->parent_assoc_ptr) {
            sum.add_to(*at->usage);
        }
    }
    for (const auto& [qos, sum] : all_qos) sum.add_to(*qos->usage);
}

}  // namespace fairway::plugin
