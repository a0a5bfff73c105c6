// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Hints that bring into the cache what a cycle is about to touch. They change no result.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "rated_associations.hpp"
#include "slurm/compat/job_priorities.hpp"

namespace fairway::plugin {

/// How many records ahead a loop fetches.
inline constexpr std::size_t prefetch_lead = 6;

/// `record` may be null or freed: a prefetch never faults.
template <std::size_t... offsets>
[[gnu::always_inline]] inline void prefetch_at(const void* record) {
    const auto address = reinterpret_cast<std::uintptr_t>(record);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): there may be no object to point into.
    (__builtin_prefetch(reinterpret_cast<const void*>(address + offsets)), ...);
    // GCC takes a function that only prefetches to have no effect, and drops calls of it.
    asm volatile("");
}

// These need no lock.

inline constexpr auto prefetch_state = [](const job_record_t* job) {
    prefetch_at<offsetof(job_record_t, job_state)>(job);
};

inline constexpr auto prefetch_record = [](const job_record_t* job) {
    using Job = job_record_t;
    prefetch_at<offsetof(Job, assoc_id), offsetof(Job, assoc_ptr), offsetof(Job, details),
                offsetof(Job, direct_set_prio), offsetof(Job, job_id), offsetof(Job, job_state),
                offsetof(Job, part_ptr_list), offsetof(Job, part_ptr), offsetof(Job, priority),
                offsetof(Job, prio_factors), offsetof(Job, qos_ptr), offsetof(Job, site_factor),
                offsetof(Job, time_limit), offsetof(Job, total_cpus), offsetof(Job, tres_req_cnt),
                offsetof(Job, user_id)>(job);
};

inline constexpr auto prefetch_queued_record = [](const job_record_t* job) {
    using Job = job_record_t;
    prefetch_record(job);
    prefetch_at<offsetof(Job, array_recs), offsetof(Job, group_id), offsetof(Job, state_reason)>(
        job);
};

[[gnu::always_inline]] inline void prefetch_running(const void* job, const void* tres) {
    using Job = job_record_t;
    prefetch_at<offsetof(Job, assoc_ptr), offsetof(Job, billable_tres), offsetof(Job, job_id),
                offsetof(Job, job_state), offsetof(Job, part_ptr), offsetof(Job, qos_ptr),
                offsetof(Job, resize_time), offsetof(Job, start_time), offsetof(Job, time_limit),
                offsetof(Job, total_cpus), offsetof(Job, tres_alloc_cnt), offsetof(Job, user_id)>(
        job);
    prefetch_at<0, 56>(tres);
}

[[gnu::always_inline]] inline void prefetch_association(const slurmdb_assoc_rec_t* association) {
    using Record = slurmdb_assoc_rec_t;
    prefetch_at<offsetof(Record, id), offsetof(Record, leaf_usage), offsetof(Record, priority),
                offsetof(Record, shares_raw), offsetof(Record, usage), offsetof(Record, user)>(
        association);
}

[[gnu::always_inline]] inline void prefetch_usage(const slurmdb_assoc_usage_t* usage) {
    using Record = slurmdb_assoc_usage_t;
    prefetch_at<offsetof(Record, grp_used_tres_run_secs), offsetof(Record, shares_norm),
                offsetof(Record, usage_raw), offsetof(Record, level_fs)>(usage);
}

[[gnu::always_inline]] inline void prefetch_arrays(const slurmdb_assoc_usage_t& usage) {
    prefetch_at<0, 56>(usage.grp_used_tres_run_secs);
    prefetch_at<0, 64, 112>(usage.usage_tres_raw);
}

/// For step `at` of a loop over `count` associations, which `association(step)` gives or leaves
/// null: their usage and its arrays, in three stages. Needs the association lock.
template <typename At>
[[gnu::always_inline]] inline void prefetch_ahead(std::size_t at, std::size_t count,
                                                  At association) {
    if (at + 3 * prefetch_lead >= count) return;
    using Record = slurmdb_assoc_rec_t;
    prefetch_at<offsetof(Record, leaf_usage), offsetof(Record, usage)>(
        association(at + 3 * prefetch_lead));
    if (const Record* const far = association(at + 2 * prefetch_lead)) prefetch_usage(far->usage);
    if (const Record* const near = association(at + prefetch_lead)) prefetch_arrays(*near->usage);
}

// These need the job lock.

using JobDetails = std::remove_pointer_t<decltype(job_record_t::details)>;

inline constexpr auto prefetch_factors = [](const job_record_t& job) {
    using Factors = slurm::Factors;
    prefetch_at<offsetof(Factors, priority_age), offsetof(Factors, priority_site)>(
        job.prio_factors);
};

[[nodiscard]] inline auto prefetch_parts(const RatedAssociations& associations) {
    return [&](const job_record_t& job) {
        prefetch_at<0>(associations.home_of(job.assoc_id));
        prefetch_at<offsetof(JobDetails, accrue_time), offsetof(JobDetails, max_cpus),
                    offsetof(JobDetails, min_nodes), offsetof(JobDetails, nice)>(job.details);
        prefetch_factors(job);
        prefetch_at<offsetof(slurm::Factors, nice)>(job.prio_factors);
        if (job.part_ptr_list == nullptr) return;
        // A list's nodes tend to be allocated right behind it.
        prefetch_at<0, 64, 128, 192, 256>(job.part_ptr_list);
        prefetch_at<0>(job.tres_req_cnt);
        prefetch_at<0>(slurm::choice_storage(job));
    };
}

[[nodiscard]] inline auto prefetch_queued_parts(const RatedAssociations& associations) {
    return [&](const job_record_t& job) {
        prefetch_at<0>(associations.home_of(job.assoc_id));
        prefetch_at<offsetof(JobDetails, accrue_time), offsetof(JobDetails, begin_time),
                    offsetof(JobDetails, max_cpus), offsetof(JobDetails, nice),
                    offsetof(JobDetails, pn_min_tmp_disk), offsetof(JobDetails, submit_time)>(
            job.details);
        prefetch_at<0>(job.tres_req_cnt);
    };
}

}  // namespace fairway::plugin
