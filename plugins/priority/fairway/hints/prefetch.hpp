// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Hints that bring into the cache what a cycle is about to touch. They change no result.
// doc/speed.md gives what each group of them gains.

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "priorities/basis.hpp"
#include "slurm/compat/job_priorities.hpp"

namespace fairway::plugin {

/// How many pending jobs a loop fetches before it works on them. Misses in the TLB overlap only
/// when the hints come close together.
inline constexpr std::size_t prefetch_batch = 16;

/// How far hints run ahead of the work on running jobs and associations. Those take many hints
/// each, and AMD's cores drop some of a burst, so one record's go out at each step.
inline constexpr std::size_t prefetch_distance = 8;

/// `record` may be null or freed: a prefetch never faults.
template <std::ptrdiff_t... offsets>
[[gnu::always_inline]] inline void prefetch_at(const void* record) {
    const auto address = reinterpret_cast<std::intptr_t>(record);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): there may be no object to point into.
    (__builtin_prefetch(reinterpret_cast<const void*>(address + offsets)), ...);
    // GCC takes a function that only prefetches to have no effect, and drops calls of it.
    asm volatile("");
}

/// Goes between hints that nothing else spaces out. AMD's cores drop hints that come faster than
/// memory answers, and the misses would then fall under the lock.
[[gnu::always_inline]] inline void pace_hints() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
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
                offsetof(Job, start_time), offsetof(Job, time_limit), offsetof(Job, total_cpus),
                offsetof(Job, tres_alloc_cnt), offsetof(Job, user_id)>(job);
    prefetch_at<0, 56>(tres);
}

inline constexpr auto prefetch_association = [](const slurmdb_assoc_rec_t* association) {
    using Record = slurmdb_assoc_rec_t;
    prefetch_at<offsetof(Record, id), offsetof(Record, leaf_usage), offsetof(Record, priority),
                offsetof(Record, user)>(association);
};

[[gnu::always_inline]] inline void prefetch_usage(const slurmdb_assoc_usage_t* usage) {
    using Record = slurmdb_assoc_usage_t;
    prefetch_at<offsetof(Record, grp_used_tres_run_secs), offsetof(Record, tres_cnt),
                offsetof(Record, usage_tres_raw)>(usage);
}

[[gnu::always_inline]] inline void prefetch_figures(const slurmdb_assoc_usage_t* usage) {
    using Record = slurmdb_assoc_usage_t;
    prefetch_at<offsetof(Record, fs_factor), offsetof(Record, usage_efctv),
                offsetof(Record, level_fs)>(usage);
}

// These need the association lock.

[[gnu::always_inline]] inline void prefetch_counters(const slurmdb_assoc_usage_t& usage) {
    prefetch_at<0, 56>(usage.grp_used_tres_run_secs);
}

[[gnu::always_inline]] inline void prefetch_tres_usage(const slurmdb_assoc_usage_t& usage) {
    prefetch_at<0, 64, 112>(usage.usage_tres_raw);
}

/// Where the rest of a job is. Only `of` needs the job lock.
struct JobParts {
    const void* details;
    const void* factors;
    const void* tres;
    const void* partitions;
    const void* choices;
    std::uint32_t association;

    [[nodiscard]] static JobParts of(const job_record_t& job) {
        return {job.details,       job.prio_factors,           job.tres_req_cnt,
                job.part_ptr_list, slurm::choice_storage(job), job.assoc_id};
    }
};

using JobDetails = std::remove_pointer_t<decltype(job_record_t::details)>;

inline constexpr auto prefetch_factors = [](const JobParts& job) {
    using Factors = slurm::Factors;
    prefetch_at<offsetof(Factors, priority_age), offsetof(Factors, priority_site)>(job.factors);
};

[[nodiscard]] inline auto prefetch_parts(const PriorityBasis& basis) {
    return [&associations = *basis.associations,
            has_tres = !basis.settings.weights.tres.empty()](const JobParts& job) {
        const auto* const rated = associations.home_of(job.association);
        prefetch_at<0>(rated);
        if (const auto factors = associations.pool_factors(rated); !factors.empty()) {
            prefetch_at<0>(&factors.front());
            prefetch_at<0>(&factors.back());
            pace_hints();
        }
        prefetch_at<offsetof(JobDetails, accrue_time), offsetof(JobDetails, max_cpus),
                    offsetof(JobDetails, min_nodes), offsetof(JobDetails, nice)>(job.details);
        prefetch_factors(job);
        prefetch_at<offsetof(slurm::Factors, nice)>(job.factors);
        if (has_tres) {
            pace_hints();
            prefetch_at<0, 32>(job.tres);
        }
        if (job.partitions == nullptr) return;
        pace_hints();
        // A list's nodes tend to be allocated right behind it.
        prefetch_at<0, 64, 128, 192, 256>(job.partitions);
        prefetch_at<-16, 0>(job.choices);
    };
}

[[nodiscard]] inline auto prefetch_queued_parts(const PriorityBasis& basis) {
    return [&associations = *basis.associations](const JobParts& job) {
        prefetch_at<0>(associations.home_of(job.association));
        prefetch_at<offsetof(JobDetails, accrue_time), offsetof(JobDetails, begin_time),
                    offsetof(JobDetails, dependency), offsetof(JobDetails, max_cpus),
                    offsetof(JobDetails, max_nodes), offsetof(JobDetails, nice),
                    offsetof(JobDetails, pn_min_tmp_disk), offsetof(JobDetails, submit_time)>(
            job.details);
        prefetch_at<0>(job.tres);
    };
}

}  // namespace fairway::plugin
