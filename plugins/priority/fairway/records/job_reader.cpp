// SPDX-License-Identifier: GPL-2.0-or-later
#include "records/job_reader.hpp"

#include <array>
#include <string_view>
#include <utility>

#include "core/billing.hpp"
#include "ledger/runs.hpp"
#include "records/associations.hpp"
#include "rules/eligibility.hpp"
#include "slurm/compat/job_replies.hpp"
#include "slurm/compat/record_size.hpp"

namespace fairway::plugin {
namespace {

/// Slurm stores nice values and site factors around the middle of 32 bits.
std::int32_t without_offset(std::uint32_t stored) {
    return static_cast<std::int32_t>(std::int64_t{stored} - NICE_OFFSET);
}

WaitKind kind_of_code(std::uint32_t reason) {
    static const auto known = [] {
        std::array<WaitKind, 256> kinds{};
        for (std::uint32_t code = 0; code < kinds.size(); ++code) {
            kinds[code] = kind_of_reason(slurm::reason_word(code));
        }
        return kinds;
    }();
    return reason < known.size() ? known[reason] : kind_of_reason(slurm::reason_word(reason));
}

/// Sets the job's state and tasks.
void read_state(const job_record_t& record, Time now, Job& job) {
    job.state = JobState::running;
    job.tasks = 1;
    if (is_running(record)) return;
    const auto& details = *record.details;
    // To a policy, a priority that an administrator has set is as good as a hold.
    const WaitKind wait = wait_kind(
        WaitFacts{.held = record.priority == 0 || record.direct_set_prio != 0,
                  .dependent = details.dependency != nullptr && *details.dependency != '\0',
                  .begin = from_epoch(details.begin_time),
                  .reason = kind_of_code(record.state_reason)},
        now);
    const auto* const array = record.array_recs;
    slurm::check_size("job array", array);
    if (array == nullptr || array->task_cnt == 0) return set_eligibility(job, wait);
    job.tasks = array->task_cnt;
    set_eligibility(job, wait, array->max_run_tasks, array->tot_run_tasks);
}

}  // namespace

JobReader::JobReader(const PriorityBasis& basis, Time now)
    : settings_(basis.settings),
      associations_(*basis.associations),
      copy_(basis.copy.get()),
      pools_(basis.pools.get()),
      now_(now),
      context_{.cluster_nodes = slurm::node_count(), .cluster_cpus = cluster_cpus} {}

void JobReader::read(job_record_t& record) {
    read_without_association(record);
    const slurmdb_assoc_rec_t* const association = record.assoc_ptr;
    if (association == nullptr) return;
    if (job_.association == no_index) context_.fair_share = job_fair_share(*association, settings_);
    if (settings_.weights.association > 0) {
        context_.association = {association->priority, association->usage->priority_norm};
    }
}

void JobReader::read_without_association(job_record_t& record) {
    const auto& details = *record.details;
    job_.nodes = details.min_nodes;
    if (record.total_cpus != 0) {
        job_.cpus = record.total_cpus;
    } else {
        job_.cpus = details.max_cpus != NO_VAL ? details.max_cpus : details.min_cpus;
    }
    job_.nice = without_offset(details.nice);
    job_.site = without_offset(record.site_factor);
    job_.accrue = from_epoch(details.accrue_time);
    job_.time_limit = std::chrono::minutes{record.time_limit != NO_VAL ? record.time_limit : 0};
    if (copy_ != nullptr || !settings_.weights.tres.empty()) read_tres(record);

    const auto& rated = associations_.find(record.assoc_ptr != nullptr ? record.assoc_id : 0);
    job_.association = rated.position;
    context_.fair_share = rated.job_factor;
    if (pools_ != nullptr) {
        pool_factors_ = rated.position != no_index ? associations_.pool_factors(&rated)
                                                   : std::span<const double>{};
    }
    context_.association = {};
    choose(record.part_ptr);
    choose(record.qos_ptr);
    context_.partition_max_time = record.part_ptr != nullptr
                                      ? std::chrono::minutes{record.part_ptr->max_time}
                                      : unlimited_time;
    if (copy_ != nullptr) read_for_queue(record);
}

void JobReader::read_tres(const job_record_t& record) {
    const std::size_t count = slurm::tres_count();
    if (record.tres_alloc_cnt == nullptr) {
        job_.tres = {record.tres_req_cnt, record.tres_req_cnt != nullptr ? count : 0};
        return;
    }
    tres_.assign(record.tres_alloc_cnt, record.tres_alloc_cnt + count);
    for (std::size_t at = 0; at < count; ++at) {
        if (tres_[at] != NO_CONSUME_VAL64) continue;
        tres_[at] = record.tres_req_cnt != nullptr ? record.tres_req_cnt[at] : 0;
    }
    job_.tres = tres_;
}

void JobReader::read_for_queue(job_record_t& record) {
    const auto& details = *record.details;
    job_.id = record.job_id;
    job_.user_id = record.user_id;
    job_.group_id = record.group_id;
    read_state(record, now_, job_);
    job_.nodes_requested =
        details.max_nodes != 0 && (record.bit_flags & slurm::implied_max_nodes) == 0;
    job_.submit = from_epoch(details.submit_time);
    job_.eligible = from_epoch(details.begin_time);
    job_.memory_mb = job_.tres.empty() ? 0 : job_.tres[tres_index::memory];
    job_.disk_mb = std::uint64_t{details.pn_min_tmp_disk} * job_.nodes;
    const bool running = job_.state == JobState::running;
    job_.start = running ? from_epoch(record.start_time) : no_time;
    job_.billing = running && record.billable_tres != NO_VAL
                       ? record.billable_tres * usage_factor(record)
                       : billing_rate(copy_->cluster, job_.partition, job_.qos, job_.tres);
}

void JobReader::choose_pool(const part_record_t* partition) {
    const std::uint64_t hash = reinterpret_cast<std::uintptr_t>(partition) * 0x9e3779b97f4a7c15;
    auto& [known, pool] = known_pools_[(hash >> 32) % known_pools_.size()];
    if (known != partition) {
        const auto found =
            partition != nullptr ? pools_->find(std::string_view{partition->name}) : pools_->end();
        known = partition;
        pool = found != pools_->end() ? found->second : default_pool;
    }
    context_.pool = pool;
    if (is_rated_by_pool()) context_.fair_share = pool_factors_[pool];
}

void JobReader::move_to(const part_record_t& partition) {
    choose(&partition);
    job_.billing = billing_rate(copy_->cluster, job_.partition, job_.qos, job_.tres);
}

void JobReader::choose(const part_record_t* partition) {
    if (pools_ != nullptr) choose_pool(partition);
    context_.partition = {};
    context_.partition_tres = {};
    job_.partition = no_index;
    if (partition == nullptr) return;
    context_.partition = rating_of(*partition);
    if (partition->tres_cnt != nullptr)
        context_.partition_tres = {partition->tres_cnt, slurm::tres_count()};
    if (copy_ == nullptr) return;
    if (std::exchange(last_partition_, partition) != partition) {
        last_partition_at_ = copy_->partition_at(partition->name);
    }
    job_.partition = last_partition_at_;
}

void JobReader::choose(const slurmdb_qos_rec_t* qos) {
    context_.qos = qos != nullptr ? rating_of(*qos) : Rating{};
    job_.qos = qos != nullptr && copy_ != nullptr ? copy_->qos.find(qos->id) : no_index;
}

}  // namespace fairway::plugin
