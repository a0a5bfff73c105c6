// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/rank/ranking.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "rules/time_limit.hpp"

namespace fairway::maui {
namespace {

template <typename Value>
Value found_or_plain(const std::vector<Value>& values, Index position) {
    return position < values.size() ? values[position] : Value{};
}

template <typename Value>
Value found_or_plain(const std::unordered_map<std::uint32_t, Value>& values, std::uint32_t id) {
    const auto found = values.find(id);
    return found == values.end() ? Value{} : found->second;
}

}  // namespace

FormulaRanking::FormulaRanking(std::shared_ptr<const Rules> rules, const UsedShares& shares,
                               Bypasses bypasses, const RankInput& input)
    : rules_(std::move(rules)),
      capacity_(input.cluster.capacity),
      has_usage_(rules_->weighs_usage() && shares.total() > 0),
      bypasses_(std::move(bypasses)),
      scale_(rules_->negatives) {
    look_up(input.cluster, shares);
    if (rules_->weight(Factor::user_processors) != 0 || rules_->weight(Factor::user_jobs) != 0) {
        for (const Job& job : input.jobs) {
            if (job.state != JobState::running) continue;
            Running& running = running_[job.user_id];
            running.processors += job.cpus;
            running.jobs += 1;
        }
    }
    if (rules_->weight(Factor::bypass) != 0) count_bypasses(input);

    std::vector<double> outliers;
    for (const Job& job : input.jobs) {
        if (job.state == JobState::running) continue;
        const double value = standing(job, input.now);
        if (!scale_.is_plain(value)) outliers.push_back(value);
    }
    scale_.make_room(std::move(outliers));
}

void FormulaRanking::look_up(const Cluster& cluster, const UsedShares& shares) {
    ByKind<bool> shared{};
    for (const KindName& kind : kinds) {
        shared[kind.id] = has_usage_ && rules_->weight(share_factor(kind.id)) != 0;
    }
    const auto member = [&](Kind kind, std::string_view spelt) {
        const Credentials& entries = rules_->credentials[kind];
        if (entries.entries().size() == 1 && !shared[kind]) return CredentialUse{};
        const std::string name = canonical_name(kind, spelt);
        return CredentialUse{entries.position(name), shared[kind] ? shares.percent(kind, name) : 0};
    };
    owners_.reserve(cluster.names.size());
    for (const AssociationName& name : cluster.names) {
        owners_.push_back({member(Kind::user, name.user), member(Kind::account, name.account)});
    }
    for (const Partition& partition : cluster.partitions) {
        classes_.push_back(
            {member(Kind::job_class, partition.name), partition.default_time, partition.max_time});
    }
    for (const auto& [id, name] : cluster.groups) groups_[id] = member(Kind::group, name);
    for (const Qos& qos : cluster.qos) requests_.push_back(requested_qos(*rules_, qos.name));
    for (const Credential& qos : rules_->credentials[Kind::qos].entries()) {
        qos_percent_.push_back(member(Kind::qos, qos.name).used_percent);
    }
}

/// Slurm does not say which scheduler started a job, so any start by a job that stood lower at
/// the last cycle counts.
void FormulaRanking::count_bypasses(const RankInput& input) {
    const Time before = bypasses_.as_of;
    std::vector<double> started;
    for (const Job& job : input.jobs) {
        if (job.state == JobState::running && before != no_time && job.start > before) {
            started.push_back(standing(job, before));
        }
    }
    std::sort(started.begin(), started.end());
    Bypasses counted{.as_of = input.now};
    for (const Job& job : input.jobs) {
        if (job.state == JobState::running) continue;
        std::uint32_t count = found_or_plain(bypasses_.counts, job.id);
        if (job.state == JobState::eligible && job.eligible <= before && !started.empty()) {
            const auto lower =
                std::lower_bound(started.begin(), started.end(), standing(job, before));
            count += static_cast<std::uint32_t>(lower - started.begin());
        }
        if (count > 0) counted.counts[job.id] = count;
    }
    bypasses_ = std::move(counted);
}

Seconds FormulaRanking::wait_of(const Job& job, Time now) const {
    const bool running = job.state == JobState::running;
    Time since = job.submit;
    if (rules_->wait_from != WaitFrom::submit) {
        // Slurm clears a job's accrue time when it starts.
        since = rules_->wait_from == WaitFrom::eligible || running ? job.eligible : job.accrue;
    }
    if (running && job.start != no_time) now = std::min(now, job.start);
    return since == no_time || since > now ? Seconds{0} : now - since;
}

FormulaInputs FormulaRanking::inputs_of(const Job& job, Time now) const {
    FormulaInputs facts{.has_usage = has_usage_};
    const auto place = [&](Kind kind, CredentialUse member) {
        facts.entries[kind] = &rules_->credentials[kind][member.entry];
        facts.used_percent[kind] = member.used_percent;
    };
    const UserInAccount owner = found_or_plain(owners_, job.association);
    const JobClass job_class = found_or_plain(classes_, job.partition);
    place(Kind::user, owner.user);
    place(Kind::account, owner.account);
    place(Kind::group, found_or_plain(groups_, job.group_id));
    place(Kind::job_class, job_class.member);
    const Index requested = job.qos < requests_.size() ? requests_[job.qos] : no_index;
    const Index qos = resolve_qos(*rules_, facts.entries, requested);
    place(Kind::qos, {qos, qos_percent_[qos]});

    const Running running = found_or_plain(running_, job.user_id);
    facts.wait = wait_of(job, now);
    facts.limit =
        bounded_or(time_limit_of(job.time_limit, job_class.default_time, job_class.max_time),
                   bounded_or(job_class.max_time, rules_->assumed_limit));
    facts.equivalents = processor_equivalents(job, capacity_);
    facts.bypasses = found_or_plain(bypasses_.counts, job.id);
    facts.user_processors = running.processors;
    facts.user_jobs = running.jobs;
    return facts;
}

double FormulaRanking::standing(const Job& job, Time now) const {
    return standing_of(*rules_, job, work_out(*rules_, job, inputs_of(job, now)).sum);
}

Score FormulaRanking::score(const Job& job, const JobContext& /*context*/, Time now) const {
    return {.priority = scale_.priority(standing(job, now))};
}

ByKind<std::string> names_of(const Cluster& cluster, const Job& job) {
    ByKind<std::string> names;
    if (job.association < cluster.names.size()) {
        names[Kind::user] = lower_case(cluster.names[job.association].user);
        names[Kind::account] = lower_case(cluster.names[job.association].account);
    }
    if (const auto group = cluster.groups.find(job.group_id); group != cluster.groups.end()) {
        names[Kind::group] = group->second;
    }
    if (job.qos < cluster.qos.size()) names[Kind::qos] = lower_case(cluster.qos[job.qos].name);
    if (job.partition < cluster.partitions.size()) {
        names[Kind::job_class] = cluster.partitions[job.partition].name;
    }
    return names;
}

}  // namespace fairway::maui
