// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <span>
#include <unordered_map>

#include "base/text.hpp"
#include "slurm/client/connection.hpp"
#include "slurm/client/snapshot/parts.hpp"
#include "slurm/compat/job_replies.hpp"
#include "slurm/compat/list.hpp"

namespace fairway::client {
namespace {

/// Slurm stores nice and the site factor shifted by NICE_OFFSET.
std::int32_t unshifted(std::uint32_t stored) {
    return static_cast<std::int32_t>(std::int64_t{stored} - NICE_OFFSET);
}

bool is_pending(const slurm_job_info_t& info) {
    return (info.job_state & JOB_STATE_BASE) == JOB_PENDING;
}

bool is_active(const slurm_job_info_t& info) {
    return (info.job_state & JOB_STATE_BASE) <= JOB_SUSPENDED &&
           (info.job_state & JOB_REVOKED) == 0;
}

ReportedTerms as_terms(const auto& factors, std::size_t tres) {
    ReportedTerms terms{factors.priority_age, factors.priority_assoc, factors.priority_fs,
                        factors.priority_js,  factors.priority_part,  factors.priority_qos};
    if (factors.priority_tres != nullptr && factors.tres_cnt > 0) {
        terms.tres.assign(factors.priority_tres, factors.priority_tres + factors.tres_cnt);
        terms.tres.resize(tres);
    }
    return terms;
}

/// 0 for Slurm's marks of "not given" and "any".
std::uint32_t given(std::uint16_t count) {
    return count < NO_VAL16 ? count : 0;
}

Sharing sharing_of(const slurm_job_info_t& info) {
    switch (info.shared) {
        case NO_VAL16: return Sharing::usual;
        case JOB_SHARED_NONE: return Sharing::exclusive;
        case JOB_SHARED_OK: return Sharing::oversubscribe;
        case JOB_SHARED_USER: return Sharing::same_user;
        default: return Sharing::same_class;
    }
}

JobShape shape_of(const slurm_job_info_t& info, std::uint32_t nodes) {
    const bool gave_tasks = (info.bitflags & JOB_NTASKS_SET) != 0 && info.num_tasks < NO_VAL;
    JobShape shape{
        .min_nodes = nodes,
        .max_nodes = info.max_nodes < NO_VAL ? info.max_nodes : 0,
        .cpus = info.num_cpus,
        .tasks = gave_tasks ? info.num_tasks : 0,
        .cpus_per_task = std::max(1U, given(info.cpus_per_task)),
        .tasks_per_node = given(info.ntasks_per_node),
        .cpus_per_node = std::max(1U, given(info.pn_min_cpus)),
        .cpus_per_gpu = static_cast<std::uint32_t>(for_each_gpu(text_of(info.cpus_per_tres))),
        .tasks_per_core = given(info.ntasks_per_core),
        .threads_per_core = given(info.threads_per_core),
        .disk_mb = info.pn_min_tmp_disk,
        .sharing = sharing_of(info)};
    shape.max_nodes_may_be_estimate = slurm::estimates_max_nodes && shape.cpus_per_task == 1 &&
                                      shape.tasks_per_node == 0 && info.max_nodes == info.num_nodes;
    shape.has_other_options =
        given(info.contiguous) != 0 || info.req_switch != 0 || given(info.core_spec) != 0 ||
        given(info.sockets_per_node) != 0 || given(info.cores_per_socket) != 0 ||
        given(info.ntasks_per_socket) != 0 || (info.bitflags & GRES_ENFORCE_BIND) != 0;
    // Without the flag, `pn_min_memory` is the default of the partition that was tried last.
    if ((info.bitflags & JOB_MEM_SET) != 0) {
        shape.memory = memory_request(info.pn_min_memory);
    } else if (const std::uint64_t mb = for_each_gpu(text_of(info.mem_per_tres))) {
        shape.memory = MemoryRequest{mb, MemoryPer::gpu};
    }
    add_gres(text_of(info.tres_per_node), GresPer::node, shape);
    add_gres(text_of(info.tres_per_job), GresPer::job, shape);
    add_gres(text_of(info.tres_per_socket), GresPer::socket, shape);
    add_gres(text_of(info.tres_per_task), GresPer::task, shape);
    return shape;
}

class JobCopier {
public:
    explicit JobCopier(Snapshot& snapshot) : snapshot_(snapshot), tables_(snapshot.cluster) {}

    void copy_jobs(std::span<const slurm_job_info_t> jobs) {
        snapshot_.jobs.reserve(jobs.size());
        pending_.reserve(jobs.size());
        for (const slurm_job_info_t& info : jobs) {
            if (is_active(info)) copy_job(info, snapshot_.jobs.emplace_back());
            if (snapshot_.timers && (info.job_state & JOB_STATE_BASE) == JOB_TIMEOUT) {
                Time& last = snapshot_.timers->timed_out;
                last = std::max(last, from_epoch(info.end_time));
            }
        }
    }

    void copy_factors(const priority_factors_object_t& row) {
        const auto found = pending_.find(slurm::reply_job_id(row));
        if (found == pending_.end()) return;
        JobRecord& job = *found->second;
        const auto* const factors = slurm::reply_factors(row);
        job.fixed_priority = factors == nullptr;
        if (factors == nullptr) return;
        for (Placement& placement : job.placements) {
            if (tables_.matches(placement, text_of(row.partition),
                                text_of(slurm::reply_qos(row)))) {
                placement.terms = as_terms(*factors, snapshot_.cluster.tres.size());
            }
        }
    }

    [[nodiscard]] bool has_pending() const { return !pending_.empty(); }

private:
    void copy_job(const slurm_job_info_t& info, JobRecord& record) {
        Job& job = record.job;
        job.id = slurm::reply_job_id(info);
        job.state = is_pending(info) ? JobState::eligible : JobState::running;
        job.nice = unshifted(info.nice);
        job.site = unshifted(info.site_factor);
        job.submit = from_epoch(info.submit_time);
        job.eligible = from_epoch(info.eligible_time);
        job.accrue = from_epoch(info.accrue_time);
        job.time_limit = from_minutes(info.time_limit);
        (is_pending(info) ? record.expected_start : job.start) = from_epoch(info.start_time);
        record.name = text_of(info.name);
        record.priority = info.priority;
        record.reservation = text_of(info.resv_name);
        record.licences = text_of(info.licenses);
        record.features = text_of(info.features);
        // A requeued job still names the nodes of its last run.
        if (!is_pending(info)) record.nodes = text_of(info.nodes);
        record.required_nodes = text_of(info.req_nodes);
        record.excluded_nodes = text_of(info.exc_nodes);
        record.least_time = std::chrono::minutes{info.time_min < NO_VAL ? info.time_min : 0};
        record.array_throttle = info.array_max_tasks;
        record.array_id = info.array_job_id;
        record.array_tasks = info.array_task_id != NO_VAL ? std::to_string(info.array_task_id)
                                                          : text_of(info.array_task_str);
        record.het_id = info.het_job_id;
        record.het_offset = info.het_job_id != 0 ? info.het_job_offset : 0;
        copy_owner(info, record);
        copy_size(info, record);
        tables_.set_placements(record, text_of(info.partition), text_of(info.qos));
        record.restarts = info.restart_cnt;
        record.requeues = info.requeue != 0 && info.batch_flag != 0;
        is_pending(info) ? copy_waiting(info, record) : copy_running(info, record);
    }

    void copy_owner(const slurm_job_info_t& info, JobRecord& record) {
        record.job.user_id = info.user_id;
        record.job.group_id = info.group_id;
        record.account = text_of(info.account);
        tables_.set_owner(record, info.assoc_id, [&] { return user_name(info.user_id); });
    }

    void copy_size(const slurm_job_info_t& info, JobRecord& record) {
        const bool allocated = !is_pending(info) && info.tres_alloc_str != nullptr;
        const auto most = [](std::uint32_t count) { return count < NO_VAL ? count : 0; };
        tables_.set_size(record, {text_of(allocated ? info.tres_alloc_str : info.tres_req_str),
                                  info.num_cpus, most(info.max_cpus), info.num_nodes,
                                  most(info.max_nodes), info.pn_min_tmp_disk});
        if ((info.bitflags & slurm::implied_max_nodes) != 0) record.job.nodes_requested = false;
    }

    void copy_running(const slurm_job_info_t& info, JobRecord& record) const {
        record.suspended = (info.job_state & JOB_STATE_BASE) == JOB_SUSPENDED;
        record.end = from_epoch(info.end_time);
        record.preemptable = from_epoch(info.preemptable_time);
        if (record.preemptable == no_time || !record.requeues) return;
        record.shape = shape_of(info, record.job.nodes);
        // The other fields now have the nodes and CPUs that it was given.
        const auto asked = tres_counts(text_of(info.tres_req_str), snapshot_.cluster.tres);
        if (asked[tres_index::cpu] == 0 || asked[tres_index::node] == 0) return;
        record.shape->cpus = static_cast<std::uint32_t>(asked[tres_index::cpu]);
        record.shape->min_nodes = static_cast<std::uint32_t>(asked[tres_index::node]);
    }

    void copy_waiting(const slurm_job_info_t& info, JobRecord& record) {
        pending_.emplace(record.job.id, &record);
        record.reason_text = text_of(info.state_desc);
        // The two schedulers can leave a word and a text that disagree. Users see the text.
        const std::string_view word = reason_in_text(record.reason_text);
        record.reason = word.empty() ? slurm::reason_word(info.state_reason) : word;
        record.dependency = text_of(info.dependency);
        record.expedited = slurm::is_expedited(info);
        record.shape = shape_of(info, record.job.nodes);
        record.deadline = from_epoch(info.deadline);
        record.completing = (info.job_state & JOB_COMPLETING) != 0;
        record.requeued_held = (info.job_state & (JOB_REQUEUE_HOLD | JOB_SPECIAL_EXIT)) != 0;
        if (info.preempt_time != 0) record.last_run = RunEnd::preempted;
        if (info.priority == 0) {
            record.hold = info.state_reason == WAIT_HELD_USER ? Hold::user : Hold::administrator;
        }
        if (info.array_bitmap != nullptr) {
            record.job.tasks = static_cast<std::uint32_t>(bit_set_count(info.array_bitmap));
        }
    }

    Snapshot& snapshot_;
    /// `set_size` keeps text of the reply, so it may be called only while `copy_jobs` runs.
    JobTables tables_;
    std::unordered_map<std::uint32_t, JobRecord*> pending_;
};

}  // namespace

void read_jobs(Snapshot& snapshot) {
    JobCopier copier{snapshot};
    {
        job_info_msg_t* info = nullptr;
        if (slurm_load_jobs(0, &info, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS) {
            throw_controller_error("the jobs");
        }
        const auto reply = owned(info, slurm_free_job_info_msg);
        // The controller's clock, which is the one that the jobs' times were read from.
        snapshot.taken = from_epoch(info->last_update);
        copier.copy_jobs({info->job_array, info->record_count});
    }
    snapshot.has_jobs = true;
    if (!copier.has_pending() || snapshot.plugin == "priority/basic") return;

    priority_factors_response_msg_t* factors = nullptr;
    if (slurm::load_priority_factors(&factors) != SLURM_SUCCESS) {
        throw_controller_error("the jobs' priorities");
    }
    const auto reply = owned(factors, slurm_free_priority_factors_response_msg);
    if (factors == nullptr) return;
    slurm::for_each<priority_factors_object_t>(factors->priority_factors_list,
                                               [&](const auto& row) { copier.copy_factors(row); });
}

}  // namespace fairway::client
