// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <memory>
#include <optional>

#include "slurm/client/connection.hpp"
#include "slurm/client/snapshot/parts.hpp"
#include "slurm/compat/enforced_limits.hpp"
#include "slurm/compat/list.hpp"
#include "slurm/compat/nodes.hpp"

namespace fairway::client {
namespace {

std::optional<std::uint32_t> count_limit(std::uint32_t value) {
    return value >= NO_VAL ? std::nullopt : std::optional{value};
}

std::optional<Seconds> time_limit(std::uint32_t minutes) {
    return minutes >= NO_VAL ? std::nullopt : std::optional{from_minutes(minutes)};
}

TresLimits tres_limits(const std::uint64_t* counts, const std::vector<std::string>& tres) {
    TresLimits limits;
    for (std::size_t at = 0; counts != nullptr && at < tres.size(); ++at) {
        if (counts[at] < NO_VAL64) limits[tres[at]] = counts[at];
    }
    return limits;
}

/// Those that an association and a QOS have under the same names.
Limits common_limits(const auto& record, const std::vector<std::string>& tres) {
    return {.grp_jobs = count_limit(record.grp_jobs),
            .grp_wall = time_limit(record.grp_wall),
            .grp_tres = tres_limits(record.grp_tres_ctld, tres),
            .grp_tres_mins = tres_limits(record.grp_tres_mins_ctld, tres),
            .grp_tres_run_mins = tres_limits(record.grp_tres_run_mins_ctld, tres),
            .grp_submit_jobs = count_limit(record.grp_submit_jobs),
            .grp_jobs_accrue = count_limit(record.grp_jobs_accrue),
            .max_wall = time_limit(record.max_wall_pj),
            .max_tres_per_node = tres_limits(record.max_tres_pn_ctld, tres),
            .min_priority =
                record.min_prio_thresh > 0 ? count_limit(record.min_prio_thresh) : std::nullopt};
}

template <typename Number>
std::vector<std::uint64_t> used_counts(const Number* amounts, std::size_t size, unsigned unit) {
    if (amounts == nullptr) return {};
    std::vector<std::uint64_t> counts(size);
    for (std::size_t at = 0; at < size; ++at) {
        const long double count = static_cast<long double>(amounts[at]) / unit;
        counts[at] = static_cast<std::uint64_t>(std::clamp(count, 0.0L, 0x1p63L));
    }
    return counts;
}

LimitUsage use_of(const auto& usage, std::uint32_t jobs, std::size_t tres) {
    return {.jobs = jobs,
            .wall = Seconds{static_cast<std::int64_t>(
                std::clamp(usage.grp_used_wall, 0.0, in_seconds(unlimited_time)))},
            .tres = used_counts(usage.grp_used_tres, tres, 1),
            .tres_mins = used_counts(usage.usage_tres_raw, tres, 60),
            .tres_run_mins = used_counts(usage.grp_used_tres_run_secs, tres, 60)};
}

Limits qos_limits(const slurmdb_qos_rec_t& record, const std::vector<std::string>& tres) {
    Limits limits = common_limits(record, tres);
    limits.max_jobs = count_limit(record.max_jobs_pu);
    limits.max_jobs_per_account = count_limit(record.max_jobs_pa);
    limits.max_submit_jobs = count_limit(record.max_submit_jobs_pu);
    limits.max_submit_jobs_per_account = count_limit(record.max_submit_jobs_pa);
    limits.max_jobs_accrue = count_limit(record.max_jobs_accrue_pu);
    limits.max_jobs_accrue_per_account = count_limit(record.max_jobs_accrue_pa);
    limits.max_tres_per_job = tres_limits(record.max_tres_pj_ctld, tres);
    limits.max_tres_mins_per_job = tres_limits(record.max_tres_mins_pj_ctld, tres);
    limits.min_tres_per_job = tres_limits(record.min_tres_pj_ctld, tres);
    limits.max_tres_per_user = tres_limits(record.max_tres_pu_ctld, tres);
    limits.max_tres_per_account = tres_limits(record.max_tres_pa_ctld, tres);
    if (slurm::enforces_run_minutes_per_member<>) {
        limits.max_tres_run_mins_per_user = tres_limits(record.max_tres_run_mins_pu_ctld, tres);
        limits.max_tres_run_mins_per_account = tres_limits(record.max_tres_run_mins_pa_ctld, tres);
    }
    return limits;
}

Qos as_qos(const slurmdb_qos_rec_t& record, const std::vector<std::string>& tres) {
    Qos qos{.name = std::string{text_of(record.name)},
            .priority = count_limit(record.priority).value_or(0),
            .usage_factor = record.usage_factor < NO_VAL ? record.usage_factor : 1,
            .limits = qos_limits(record, tres)};
    if (record.usage_thres > 0 && record.usage_thres < NO_VAL) {
        qos.usage_threshold = record.usage_thres;
    }
    if (record.limit_factor >= 0 && record.limit_factor < NO_VAL)
        qos.limit_factor = record.limit_factor;
    const std::unique_ptr<char, slurm::Xfree> flags{slurmdb_qos_flags_str(record.flags)};
    set_qos_flags(text_of(flags.get()), qos);
    // The reply has amounts in place of percentages.
    qos.relative = false;
    qos.preempts_by_priority = slurm::has_priority_preemption(record.preempt_mode);
    if (const auto mode = slurm::preempt_mode(record.preempt_mode); mode != PreemptMode::off) {
        qos.preempt_mode = mode;
    }
    qos.grace_time = Seconds{count_limit(record.grace_time).value_or(0)};
    if (const auto exempt = count_limit(record.preempt_exempt_time)) {
        qos.preempt_exempt_time = Seconds{*exempt};
    }
    return qos;
}

void copy_qos(slurm::RawList* list, Snapshot& snapshot) {
    Cluster& cluster = snapshot.cluster;
    std::vector<const slurmdb_qos_rec_t*> records;
    slurm::for_each<slurmdb_qos_rec_t>(list, [&](const auto& qos) { records.push_back(&qos); });
    for (const slurmdb_qos_rec_t* record : records) {
        const auto at = static_cast<Index>(cluster.qos.size());
        Qos& qos = cluster.qos.emplace_back(as_qos(*record, cluster.tres));
        bitstr_t* const victims = record->preempt_bitstr;
        for (const slurmdb_qos_rec_t* other : records) {
            if (victims != nullptr && other->id < bit_size(victims) &&
                bit_test(victims, other->id) != 0) {
                qos.preempts.emplace_back(text_of(other->name));
            }
        }
        if (record->preempt_mode != NO_VAL16 && (record->preempt_mode & PREEMPT_MODE_WITHIN) != 0) {
            snapshot.queue_rules.preempt_within.push_back(at);
        }
        record_use(use_of(*record->usage, record->usage->grp_used_jobs, cluster.tres.size()), at,
                   snapshot.qos_use);
    }
}

/// By Slurm's id.
using QosNames = std::map<std::uint32_t, std::string_view>;

AssociationAccess access_of(const slurmdb_assoc_rec_t& record, const QosNames& names) {
    AssociationAccess access{.is_default = record.is_def == 1};
    if (const auto found = names.find(record.def_qos_id); found != names.end()) {
        access.default_qos = found->second;
    }
    bitstr_t* const valid = record.usage->valid_qos;
    if (valid == nullptr) return access;
    access.qos.emplace();
    for (const auto& [id, name] : names) {
        if (id < bit_size(valid) && bit_test(valid, id) != 0) access.qos->emplace_back(name);
    }
    return access;
}

LiveAssociation as_association(const slurmdb_assoc_rec_t& record, const QosNames& qos,
                               const std::vector<std::string>& tres) {
    LiveAssociation live{
        .name = {record.id, std::string{text_of(record.acct)}, std::string{text_of(record.user)},
                 std::string{text_of(record.partition)}},
        .parent_id = record.parent_id,
        .parent_account = std::string{text_of(record.parent_acct)},
        .figures = {.shares = count_limit(record.shares_raw).value_or(1),
                    .usage = std::max(0.0, static_cast<Usage>(record.usage->usage_raw)),
                    .is_user = record.user != nullptr,
                    .priority = count_limit(record.priority).value_or(0)},
        .limits = common_limits(record, tres),
        .use = use_of(*record.usage, record.usage->used_jobs, tres.size())};
    Limits& limits = live.limits;
    limits.max_jobs = count_limit(record.max_jobs);
    limits.max_submit_jobs = count_limit(record.max_submit_jobs);
    limits.max_jobs_accrue = count_limit(record.max_jobs_accrue);
    limits.max_tres_per_job = tres_limits(record.max_tres_ctld, tres);
    limits.max_tres_mins_per_job = tres_limits(record.max_tres_mins_ctld, tres);
    if (record.user != nullptr) live.access = access_of(record, qos);
    return live;
}

}  // namespace

void read_accounting(Snapshot& snapshot, bool may_be_refused) {
    assoc_mgr_info_request_msg_t request{};
    // The controller refuses by sending an empty reply, which the library calls malformed.
    const QuietLibrary quiet;
    request.flags = ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_QOS;
    assoc_mgr_info_msg_t* info = nullptr;
    if (slurm_load_assoc_mgr_info(&request, &info) != SLURM_SUCCESS || info == nullptr) {
        if (!may_be_refused) throw_controller_error("the associations");
        do_without_accounting(snapshot);
        return;
    }
    const auto reply = owned(info, slurm_free_assoc_mgr_info_msg);
    if (info->tres_cnt > tres_index::billing) {
        snapshot.cluster.tres.assign(info->tres_names, info->tres_names + info->tres_cnt);
    }
    copy_qos(info->qos_list, snapshot);
    QosNames names;
    slurm::for_each<slurmdb_qos_rec_t>(info->qos_list,
                                       [&](const auto& qos) { names[qos.id] = text_of(qos.name); });
    std::vector<LiveAssociation> associations;
    const std::vector<std::string>& tres = snapshot.cluster.tres;
    const bool carries_pools = std::ranges::any_of(
        tres, [](const std::string& name) { return !pool_carried_by(name).empty(); });
    slurm::for_each<slurmdb_assoc_rec_t>(info->assoc_list, [&](const auto& record) {
        LiveAssociation& live = associations.emplace_back(as_association(record, names, tres));
        const long double* const usage = record.usage->usage_tres_raw;
        for (std::size_t at = 0; carries_pools && usage != nullptr && at < tres.size(); ++at)
            live.tres_usage.push_back(static_cast<Usage>(usage[at]));
    });
    add_associations(std::move(associations), snapshot);
}

bool is_operator(std::string user) {
    const QuietLibrary quiet;
    const slurm::OwnedList names{list_create(nullptr)};
    list_append(names.get(), user.data());
    assoc_mgr_info_request_msg_t request{};
    request.flags = ASSOC_MGR_INFO_FLAG_USERS;
    request.user_list = names.get();
    assoc_mgr_info_msg_t* info = nullptr;
    if (slurm_load_assoc_mgr_info(&request, &info) != SLURM_SUCCESS || info == nullptr)
        return false;
    const auto reply = owned(info, slurm_free_assoc_mgr_info_msg);
    bool found = false;
    slurm::for_each<slurmdb_user_rec_t>(info->user_list, [&](const auto& record) {
        found = found || record.admin_level >= SLURMDB_ADMIN_OPERATOR;
    });
    return found;
}

}  // namespace fairway::client
