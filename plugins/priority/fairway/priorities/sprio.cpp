// SPDX-License-Identifier: GPL-2.0-or-later
#include "priorities/sprio.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <optional>
#include <string_view>
#include <unordered_set>

#include "base/text.hpp"
#include "ledger/clock.hpp"
#include "records/locks.hpp"
#include "records/row_list.hpp"
#include "slurm/compat/job_priorities.hpp"

namespace fairway::plugin {
namespace {

class IdFilter {
public:
    explicit IdFilter(slurm::RawList* ids) : all_(ids == nullptr) {
        slurm::for_each<std::uint32_t>(ids, [&](std::uint32_t id) { ids_.insert(id); });
    }

    [[nodiscard]] bool passes(std::uint32_t id) const { return all_ || ids_.contains(id); }

private:
    bool all_;
    std::unordered_set<std::uint32_t> ids_;
};

bool is_listed(const job_record_t& job, const Settings& settings, Time now) {
    if (!is_scored(job, settings)) return false;
    if (IS_JOB_REVOKED((&job)) || job.priority == 0 || job.details == nullptr) return false;
    const Time eligible = from_epoch(settings.flags.accrue_always ? job.details->submit_time
                                                                  : job.details->begin_time);
    return eligible != no_time && eligible <= now;
}

/// Under PrivateData=jobs, for a viewer who is no operator. It takes the accounting cache's locks.
bool may_see(uid_t viewer, const job_record_t& job) {
    if (job.user_id == viewer) return true;
    if (slurm_mcs_get_privatedata() != 0) {
        return mcs_g_check_mcs_label(viewer, job.mcs_label, /*assoc_locked=*/false) == 0;
    }
    return slurm::coordinates(viewer, job.account);
}

class RowMaker {
public:
    RowMaker(const PriorityBasis& basis, const char* partitions)
        : basis_(basis), reader_(basis, basis.ranked_at) {
        if (partitions != nullptr) partitions_ = split(partitions, ',');
    }

    void add_job(job_record_t& job) {
        // The stored factors serve as they are in the commonest case.
        is_read_ = slurm::has_choices(job) || basis_.traits.reads_queue ||
                   !basis_.settings.weights.tres.empty();
        if (is_read_) reader_.read_without_association(job);
        const auto add_partition = [&](const part_record_t& partition) {
            if (partitions_ && std::find(partitions_->begin(), partitions_->end(),
                                         partition.name) == partitions_->end()) {
                return;
            }
            if (is_read_) reader_.choose(&partition);
            if (slurm::qos_choices(job) == nullptr) add_row(job, partition, job.qos_ptr);
            slurm::for_each<slurmdb_qos_rec_t>(slurm::qos_choices(job), [&](const auto& qos) {
                choose_listed_qos(reader_, basis_, job, qos);
                add_row(job, partition, &qos);
            });
        };
        if (job.part_ptr_list == nullptr && job.part_ptr != nullptr) add_partition(*job.part_ptr);
        slurm::for_each<part_record_t>(job.part_ptr_list, add_partition);
    }

    [[nodiscard]] slurm::OwnedList take() { return rows_.take(); }

private:
    void add_row(const job_record_t& job, const part_record_t& partition,
                 const slurmdb_qos_rec_t* qos) {
        const Score score =
            is_read_ ? basis_.ranking->score(reader_.job(), reader_.context(), basis_.ranked_at)
                     : Score{};
        const bool by_hand = job.direct_set_prio != 0;
        const bool is_direct =
            by_hand && (job.part_ptr_list == nullptr || slurm::shows_direct_priority_of_choices);

        const auto& weights = basis_.settings.weights.tres;
        const std::size_t tres = basis_.traits.adds_factors && !by_hand
                                     ? std::min(weights.size(), slurm::tres_count())
                                     : 0;
        const std::size_t size = sizeof(slurm::SprioRow) + 2 * tres * sizeof(double);
        // A reply that is sent after the locks are released can outlive its partition.
        const std::size_t name_size = slurm::locks_for_sprio ? 0 : std::strlen(partition.name) + 1;
        char* const memory = rows_.append(size + name_size);
        std::memcpy(memory + size, partition.name, name_size);
        auto* const row = new (memory) slurm::SprioRow;
        slurm::Factors* const factors = row->fill(
            job, name_size > 0 ? memory + size : partition.name, qos, is_direct ? job.priority : 0);
        if (factors == nullptr || !is_read_) return;

        if (!basis_.traits.adds_factors && !by_hand) {
            // sprio adds up its columns, and none is meant for such a policy. One holds it all.
            factors->priority_assoc = score.priority;
            factors->priority_fs = 0;
            factors->priority_site = factors->nice = NICE_OFFSET;
            return;
        }
        if (job.part_ptr_list != nullptr) factors->priority_part = score.terms.partition;
        if (slurm::qos_choices(job) != nullptr) factors->priority_qos = score.terms.qos;
        if ((basis_.traits.reads_queue || reader_.is_rated_by_pool()) && !by_hand) {
            factors->priority_fs = score.terms.fair_share;
        }
        if (tres == 0) return;
        factors->tres_cnt = static_cast<std::uint32_t>(tres);
        factors->priority_tres = reinterpret_cast<double*>(row + 1);
        factors->tres_weights = factors->priority_tres + tres;
        for (std::size_t at = 0; at < tres; ++at) {
            if (weights[at] == 0) continue;
            factors->tres_weights[at] = weights[at];
            factors->priority_tres[at] =
                weights[at] * tres_factor(reader_.job(), reader_.context(), basis_.settings, at);
        }
    }

    const PriorityBasis& basis_;
    JobReader reader_;
    bool is_read_ = false;
    std::optional<std::vector<std::string_view>> partitions_;
    RowList rows_;
};

}  // namespace

slurm::OwnedList sprio_rows(const PriorityBasis& basis, const SprioFilter& filter, uid_t viewer) {
    const Time now = wall_time();
    const IdFilter job_ids{filter.job_ids};
    const IdFilter user_ids{filter.user_ids};
    const bool sees_all =
        (slurm_conf.private_data & PRIVATE_DATA_JOBS) == 0 || validate_operator(viewer);

    const auto is_unwanted = [&](const job_record_t* job) {
        return !job_ids.passes(job->job_id) || !user_ids.passes(job->user_id) ||
               !is_listed(*job, basis.settings, now) || !(sees_all || may_see(viewer, *job));
    };

    RowMaker rows{basis, filter.partitions};
    std::array<job_record_t*, 64> slice{};
    slurm::Cursor<job_record_t> cursor{job_list};
    while (const std::size_t size = cursor.next(slice, [](job_record_t*) {})) {
        const std::span jobs{slice.data(), size};
        const auto end = std::remove_if(jobs.begin(), jobs.end(), is_unwanted);
        std::optional<AccountsLock> qos;
        if (!slurm::locks_for_sprio) qos.emplace(read_qos);
        std::for_each(jobs.begin(), end, [&](job_record_t* job) { rows.add_job(*job); });
    }
    return rows.take();
}

}  // namespace fairway::plugin
