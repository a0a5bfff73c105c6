// SPDX-License-Identifier: GPL-2.0-or-later
#include "priorities/policy_host.hpp"

#include <fmt/format.h>
#include <grp.h>

#include <cerrno>
#include <new>
#include <utility>

#include "base/input_error.hpp"
#include "config/parameters.hpp"
#include "config/policy_file.hpp"
#include "core/fair_share.hpp"
#include "core/pools.hpp"
#include "engine/pools.hpp"
#include "log.hpp"

namespace fairway::plugin {

void PolicyHost::configure(Settings settings, const std::string& path) {
    if (ranker_) good_ = saved();
    groups_.clear();
    pools_.reset();
    has_checked_pool_lines_ = false;
    const std::string wanted = settings.parameters.policy;
    try {
        const bool reads_file = wanted != default_policy || !settings.parameters.pools.empty();
        const auto text = reads_file ? find_policy_text(path) : std::nullopt;
        // A policy needs no file, but one that vanishes is more likely lost than meant.
        if (reads_file && !text && good_.id == policy_named(wanted).state_id &&
            !good_.tables.empty()) {
            throw InputError(path, 0,
                             "it is missing, empty or no regular file; restore it, or write "
                             "Version=1 alone for the policy's defaults");
        }
        adopt(settings, text.value_or(""), path);
        return;
    } catch (const std::bad_alloc&) {
        log_error(fmt::format("{}: out of memory while reading it", path));
    } catch (const std::exception& failure) {
        log_error(failure.what());
    }
    fall_back(std::move(settings), path);
}

void PolicyHost::fall_back(Settings settings, const std::string& path) {
    const std::string wanted = settings.parameters.policy;
    const bool was_default = good_.id == policy_named(default_policy).state_id;
    // The default policy reads the file only for the shares in pools.
    const bool is_about_shares = wanted == default_policy;
    if (is_about_shares ? was_default && !good_.tables.empty() : !was_default) {
        try {
            settings.parameters.policy = policy_saved_as(good_.id).name;
            adopt(settings, good_.tables, path);
            log_error(fmt::format(
                "keeping the last good {} until {} is mended",
                is_about_shares ? "shares in pools" : "policy=" + settings.parameters.policy,
                path));
            return;
        } catch (const std::exception& failure) {
            log_error(fmt::format("the last good policy no longer loads: {}", failure.what()));
        }
    }
    settings.parameters.policy = default_policy;
    if (!is_about_shares) settings.parameters.interleave = false;
    adopt(settings, "", path);
    log_error(is_about_shares
                  ? fmt::format("every pool has the tree's shares until {} is mended", path)
                  : fmt::format(
                        "policy={} is NOT in force: falling back to multifactor until {} is mended",
                        wanted, path));
}

const PoolsInForce& PolicyHost::pools() {
    if (!pools_) {
        pools_ = find_pools(base_);
        base_.pools = pools_->pools;
    }
    return *pools_;
}

void PolicyHost::adopt(Settings settings, const std::string& tables, const std::string& path) {
    Cluster base{.settings = std::move(settings), .tables = parse_policy_file(tables, path)};
    auto ranker = std::make_unique<Ranker>(base);
    contain("restoring the policy's usage", [&] { ranker->restore(good_.usage); });
    good_.id = policy_named(base.settings.parameters.policy).state_id;
    good_.tables = tables;
    base_ = std::move(base);
    ranker_ = std::move(ranker);
}

state::GoodPolicy PolicyHost::saved() const {
    state::GoodPolicy good = good_;
    // Under another policy the usage is carried along, in case the site goes back.
    if (traits().keeps_usage) good.usage = ranker_->policy().save();
    return good;
}

PriorityBasis PolicyHost::first_basis() {
    auto copy = std::make_shared<ClusterCopy>(ClusterCopy{base_});
    copy->cluster.tree = {Association{}};
    copy->cluster.names = {{.account = "root"}};
    const Time now = wall_time();
    ranker_->rank({copy->cluster, fair_share(copy->cluster.tree, settings()), {}, now});
    return {.settings = settings(),
            .traits = traits(),
            .ranked_at = now,
            .copy = traits().reads_queue ? copy : nullptr,
            .ranking = ranker_->ranking()};
}

void PolicyHost::name_group(std::uint32_t id) {
    const auto [entry, is_new] = groups_.try_emplace(id);
    if (!is_new) return;
    // The buffer must hold the names of all the group's members.
    constexpr std::size_t largest_buffer = std::size_t{64} << 20;
    std::string buffer(4096, '\0');
    group record{};
    group* found = nullptr;
    while (getgrgid_r(id, &record, buffer.data(), buffer.size(), &found) == ERANGE &&
           buffer.size() < largest_buffer) {
        buffer.resize(buffer.size() * 4);
    }
    entry->second = found != nullptr ? found->gr_name : std::to_string(id);
}

std::vector<RatedPool> PolicyHost::rate_in_pools(const UsageResult& usage, PriorityBasis& basis) {
    if (base_.pools.empty()) return {};
    if (!usage.names.empty() && !std::exchange(has_checked_pool_lines_, true)) {
        for (const PoolProblem& problem : unmatched_pool_lines(base_.pools, usage.names)) {
            log_error(problem.message(base_.tables));
        }
    }
    std::vector<RatedPool> rated =
        rate_pools({usage.tree, usage.names, base_.pools, usage.pool_usage}, settings());
    auto associations = std::make_shared<RatedAssociations>(*usage.associations);
    associations->rate_in(rated);
    basis.associations = std::move(associations);
    basis.pools = pools().by_partition;
    return rated;
}

void PolicyHost::charge(const ClusterCopy& copy, const UsageResult& usage) {
    const auto job_of = [&](const state::Stretch& stretch) {
        const state::Payer& payer = stretch.payer;
        return Job{.id = stretch.mark.job,
                   .association = usage.associations->find(payer.association).position,
                   .partition = copy.partition_at(payer.partition),
                   .qos = copy.qos.find(payer.qos),
                   .user_id = payer.user_id,
                   .group_id = payer.group_id,
                   .state = JobState::running,
                   .cpus = payer.cpus,
                   .nodes = payer.nodes,
                   .billing = payer.rate * payer.usage_factor,
                   .memory_mb = payer.memory_mb,
                   .disk_mb = payer.disk_mb};
    };
    for (const state::Stretch& charged : usage.charged) {
        ranker_->charge(copy.cluster, job_of(charged), charged.from, charged.mark.charged_until);
    }
    for (const auto& [stretch, fraction] : usage.refunded) {
        ranker_->refund(copy.cluster, job_of(stretch), stretch.from, stretch.mark.charged_until,
                        fraction);
    }
}

PolicyHost::Ranked PolicyHost::rank(UsageResult& usage) {
    Ranked result{.basis = {.settings = settings(),
                            .traits = traits(),
                            .ranked_at = usage.now,
                            .associations = usage.associations}};
    const std::vector<RatedPool> rated = rate_in_pools(usage, result.basis);
    if (!traits().reads_queue) {
        ranker_->rank({base_, usage.standings, {}, usage.now, rated});
        result.basis.ranking = ranker_->ranking();
        return result;
    }

    auto copy = std::make_shared<ClusterCopy>(ClusterCopy{base_});
    copy->cluster.tree = std::move(usage.tree);
    copy->cluster.names = std::move(usage.names);
    complete_copy(*copy);
    result.basis.copy = copy;
    const Queue queue = copy_queue(result.basis);
    if (traits().reads_group_names) {
        for (const Job& job : queue.jobs) name_group(job.group_id);
        for (const state::Stretch& charged : usage.charged) name_group(charged.payer.group_id);
        for (const auto& refund : usage.refunded) name_group(refund.stretch.payer.group_id);
        copy->cluster.groups = groups_;
    }

    charge(*copy, usage);
    ranker_->rank({copy->cluster, usage.standings, queue.jobs, usage.now, rated});
    result.basis.ranking = ranker_->ranking();
    result.plan = Plan{result.basis, *ranker_, queue};
    return result;
}

}  // namespace fairway::plugin
