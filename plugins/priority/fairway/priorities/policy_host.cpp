// SPDX-License-Identifier: GPL-2.0-or-later
#include "priorities/policy_host.hpp"

#include <fmt/format.h>
#include <grp.h>

#include <cerrno>
#include <new>

#include "base/input_error.hpp"
#include "config/parameters.hpp"
#include "config/policy_file.hpp"
#include "core/fair_share.hpp"
#include "log.hpp"

namespace fairway::plugin {

void PolicyHost::configure(Settings settings, const std::string& path) {
    if (ranker_) good_ = saved();
    groups_.clear();
    const std::string wanted = settings.parameters.policy;
    try {
        const bool reads_file = wanted != default_policy;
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
    if (good_.id != policy_named(default_policy).state_id) {
        try {
            settings.parameters.policy = policy_saved_as(good_.id).name;
            adopt(settings, good_.tables, path);
            log_error(fmt::format("keeping the last good policy={} until {} is mended",
                                  settings.parameters.policy, path));
            return;
        } catch (const std::exception& failure) {
            log_error(fmt::format("the last good policy no longer loads: {}", failure.what()));
        }
    }
    settings.parameters.policy = default_policy;
    settings.parameters.interleave = false;
    adopt(settings, "", path);
    log_error(fmt::format(
        "policy={} is NOT in force: falling back to multifactor until {} is mended", wanted, path));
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

PolicyHost::Ranked PolicyHost::rank(UsageResult& usage) {
    Ranked result{.basis = {.settings = settings(),
                            .traits = traits(),
                            .ranked_at = usage.now,
                            .associations = usage.associations}};
    if (!traits().reads_queue) {
        ranker_->rank({base_, usage.standings, {}, usage.now});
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
        copy->cluster.groups = groups_;
    }

    for (const state::Stretch& charged : usage.charged) {
        const state::Payer& payer = charged.payer;
        const Job job{.id = charged.mark.job,
                      .association = usage.associations->find(payer.association).position,
                      .partition = copy->partition_at(payer.partition),
                      .qos = copy->qos.find(payer.qos),
                      .user_id = payer.user_id,
                      .group_id = payer.group_id,
                      .state = JobState::running,
                      .cpus = payer.cpus,
                      .nodes = payer.nodes,
                      .billing = payer.rate * payer.usage_factor,
                      .memory_mb = payer.memory_mb,
                      .disk_mb = payer.disk_mb};
        ranker_->charge(copy->cluster, job, charged.from, charged.mark.charged_until);
    }
    ranker_->rank({copy->cluster, usage.standings, queue.jobs, usage.now});
    result.basis.ranking = ranker_->ranking();
    result.plan = Plan{result.basis, *ranker_, queue};
    return result;
}

}  // namespace fairway::plugin
