// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/slurm_conf/written.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <utility>

#include "config/parameters.hpp"
#include "config/slurm_settings.hpp"
#include "model/limit_kinds.hpp"

namespace fairway {
namespace {

std::string with_commas(const auto& entries) {
    return fmt::format("{}", fmt::join(entries, ","));
}

std::string those_set(std::initializer_list<std::pair<bool, std::string_view>> words) {
    std::vector<std::string_view> chosen;
    for (const auto& [is_set, word] : words) {
        if (is_set && !word.empty()) chosen.push_back(word);
    }
    return with_commas(chosen);
}

std::string written_weights(const std::vector<double>& weights,
                            const std::vector<std::string>& tres) {
    std::vector<std::string> entries;
    for (std::size_t at = 0; at < weights.size(); ++at) {
        if (weights[at] == 0) continue;
        const bool is_for_gigabyte = at == tres_index::memory && weights[at] < 1;
        entries.push_back(is_for_gigabyte ? fmt::format("mem={}G", weights[at] * 1024)
                                          : fmt::format("{}={}", tres[at], weights[at]));
    }
    std::ranges::sort(entries);
    // Weights of 0 bill nothing, and no weights bill the CPUs.
    return entries.empty() && !weights.empty() ? "cpu=0" : with_commas(entries);
}

std::string written_flags(const PriorityFlags& flags) {
    return those_set({{flags.accrue_always, "ACCRUE_ALWAYS"},
                      {flags.calculate_running, "CALCULATE_RUNNING"},
                      {flags.algorithm == Algorithm::depth_oblivious, "DEPTH_OBLIVIOUS"},
                      {flags.increase_only, "INCR_ONLY"},
                      {flags.billing == BillingRule::max_tres, "MAX_TRES"},
                      {flags.billing == BillingRule::max_tres_plus_gres, "MAX_TRES_GRES"},
                      {flags.algorithm == Algorithm::classic, "NO_FAIR_TREE"},
                      {!flags.normalise_association, "NO_NORMAL_ASSOC"},
                      {!flags.normalise_partition, "NO_NORMAL_PART"},
                      {!flags.normalise_qos, "NO_NORMAL_QOS"},
                      {!flags.normalise_tres, "NO_NORMAL_TRES"},
                      {flags.small_relative_to_time, "SMALL_RELATIVE_TO_TIME"}});
}

std::string written_parameters(const Parameters& parameters) {
    const auto period = parameters.calc_period.value_or(Seconds{0}).count();
    std::string pools;
    for (const PoolSetting& pool : parameters.pools)
        pools.append(pools.empty() ? "" : ",") += written_pool(pool);
    const std::vector<std::string> refunds = names_of(parameters.refund_states);
    return those_set({{period > 0, fmt::format("calc_period={}", period)},
                      {parameters.interleave, "interleave"},
                      {parameters.policy != default_policy, "policy=" + parameters.policy},
                      {!pools.empty(), pools},
                      {!refunds.empty(), fmt::format("refund={}", fmt::join(refunds, "+"))}});
}

std::string_view word_for(std::optional<PreemptMode> mode) {
    constexpr std::array words{"OFF", "CANCEL", "REQUEUE", "SUSPEND"};
    return mode ? words.at(static_cast<std::size_t>(*mode)) : "";
}

std::string written_limit(const std::optional<Seconds>& span) {
    return span ? written_time(*span) : "";
}

template <typename Number>
std::string written_limit(const std::optional<Number>& number) {
    return number ? fmt::to_string(*number) : "";
}

std::string written_limit(const TresLimits& limits) {
    std::vector<std::string> entries;
    for (const auto& [name, amount] : limits) entries.push_back(fmt::format("{}={}", name, amount));
    return with_commas(entries);
}

void add_written_limits(const Limits& limits, std::string_view LimitKind::*name,
                        WrittenSettings& all) {
    for (const LimitKind& kind : limit_kinds()) {
        if ((kind.*name).empty()) continue;
        all[std::string{kind.*name}] =
            std::visit([&](auto member) { return written_limit(limits.*member); }, kind.member);
    }
}

std::string unless_zero(std::uint64_t number) {
    return number > 0 ? std::to_string(number) : "";
}

}  // namespace

std::string written_time(Seconds span) {
    if (span >= unlimited_time) return "UNLIMITED";
    const auto seconds = span.count();
    return fmt::format("{}{:02}:{:02}:{:02}",
                       seconds >= 86400 ? fmt::format("{}-", seconds / 86400) : "",
                       seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

WrittenSettings written_settings(const Cluster& cluster) {
    const Settings& settings = cluster.settings;
    const Weights& weights = settings.weights;
    return {{"FairShareDampeningFactor", std::to_string(settings.dampening)},
            {"PriorityCalcPeriod", written_time(settings.calc_period)},
            {"PriorityDecayHalfLife", written_time(settings.half_life)},
            {"PriorityFavorSmall", settings.favor_small ? "YES" : "NO"},
            {"PriorityFlags", written_flags(settings.flags)},
            {"PriorityMaxAge", written_time(settings.max_age)},
            {"PriorityParameters", written_parameters(settings.parameters)},
            {"PriorityUsageResetPeriod", std::string{name_of(settings.reset_period)}},
            {"PriorityWeightAge", std::to_string(weights.age)},
            {"PriorityWeightAssoc", std::to_string(weights.association)},
            {"PriorityWeightFairshare", std::to_string(weights.fair_share)},
            {"PriorityWeightJobSize", std::to_string(weights.size)},
            {"PriorityWeightPartition", std::to_string(weights.partition)},
            {"PriorityWeightQOS", std::to_string(weights.qos)},
            {"PriorityWeightTRES", written_weights(weights.tres, cluster.tres)}};
}

WrittenSettings written_partition(const Partition& partition, const Cluster& cluster) {
    const bool accepts = !partition.rules || partition.rules->accepts_jobs;
    const auto closed = partition.up ? "DRAIN" : "INACTIVE";
    const auto open = partition.up ? "UP" : "DOWN";
    return {{"Default", partition.is_default ? "YES" : "NO"},
            {"DefaultTime",
             partition.default_time.count() > 0 ? written_time(partition.default_time) : ""},
            {"GraceTime", std::to_string(partition.grace_time.count())},
            {"MaxTime", written_time(partition.max_time)},
            {"OverSubscribe", partition.exclusive ? "EXCLUSIVE" : "NO"},
            {"PreemptMode", those_set({{true, word_for(partition.preempt_mode)},
                                       {partition.preempts_by_priority, "PRIORITY"}})},
            {"PriorityJobFactor", std::to_string(partition.job_factor)},
            {"PriorityTier", std::to_string(partition.tier)},
            {"QOS", partition.qos == no_index ? "" : cluster.qos[partition.qos].name},
            {"State", accepts ? open : closed},
            {"TRESBillingWeights", written_weights(partition.billing_weights, cluster.tres)}};
}

WrittenSettings written_rules(const PartitionRules& rules) {
    WrittenSettings all{{"AllowAccounts", with_commas(rules.allow_accounts)},
                        {"AllowGroups", with_commas(rules.allow_groups)},
                        {"AllowQos", with_commas(rules.allow_qos)},
                        {"DenyAccounts", with_commas(rules.deny_accounts)},
                        {"DenyQos", with_commas(rules.deny_qos)},
                        {"DefCpuPerGPU", unless_zero(rules.default_cpus_per_gpu)},
                        {"DefMemPerGPU", unless_zero(rules.default_mb_per_gpu)},
                        {"ExclusiveUser", rules.exclusive_user ? "YES" : ""},
                        {"MaxCPUsPerNode", written_limit(rules.max_cpus_per_node)},
                        {"MaxNodes", written_limit(rules.max_nodes)},
                        {"MinNodes", rules.min_nodes > 1 ? std::to_string(rules.min_nodes) : ""},
                        {"ReqResv", rules.requires_reservation ? "YES" : ""},
                        {"RootOnly", rules.root_only ? "YES" : ""},
                        {"SelectTypeParameters", rules.select_parameters}};
    if (rules.jobs_per_cpu > 1) {
        all["OverSubscribe"] =
            fmt::format("{}:{}", rules.forces_sharing ? "FORCE" : "YES", rules.jobs_per_cpu);
    }
    for (const auto& [kind, memory] :
         {std::pair{"Def", rules.default_memory}, std::pair{"Max", rules.max_memory}}) {
        if (!memory) continue;
        all[fmt::format("{}MemPer{}", kind, memory->per == MemoryPer::cpu ? "CPU" : "Node")] =
            unless_zero(memory->mb);
    }
    return all;
}

WrittenSettings written_node(const Node& node) {
    constexpr std::array states{"", "DRAIN", "FAIL", "DOWN", "FUTURE"};
    std::vector<std::string> gres;
    gres.reserve(node.gres.size());
    for (const Gres& each : node.gres) {
        gres.push_back(fmt::format("{}{}{}:{}", each.name, each.type.empty() ? "" : ":", each.type,
                                   each.count));
    }
    return {{"CPUs", std::to_string(node.tres[tres_index::cpu])},
            {"Features", with_commas(node.features)},
            {"Gres", with_commas(gres)},
            {"MemSpecLimit", unless_zero(node.system_memory_mb)},
            {"RealMemory", std::to_string(node.tres[tres_index::memory])},
            {"State", states.at(static_cast<std::size_t>(node.state))},
            {"TmpDisk", unless_zero(node.disk_mb)},
            {"Weight", std::to_string(node.weight)}};
}

WrittenSettings written_association(const Association& figures, const Limits* limits) {
    WrittenSettings all{
        {"Fairshare", figures.uses_parent() ? "parent" : std::to_string(figures.shares)},
        {"Priority", unless_zero(figures.priority)}};
    if (limits != nullptr) add_written_limits(*limits, &LimitKind::association_name, all);
    return all;
}

WrittenSettings written_qos(const Qos& qos, bool preempts_within) {
    std::vector<std::string_view> flags;
    for (const QosFlag& flag : qos_flags()) {
        if (qos.*flag.member) flags.push_back(flag.name);
    }
    WrittenSettings all{{"Flags", with_commas(flags)},
                        {"GraceTime", std::to_string(qos.grace_time.count())},
                        {"LimitFactor", written_limit(qos.limit_factor)},
                        {"Preempt", with_commas(qos.preempts)},
                        {"PreemptExemptTime", written_limit(qos.preempt_exempt_time)},
                        {"PreemptMode", those_set({{true, word_for(qos.preempt_mode)},
                                                   {preempts_within, "WITHIN"},
                                                   {qos.preempts_by_priority, "PRIORITY"}})},
                        {"Priority", std::to_string(qos.priority)},
                        {"UsageFactor", fmt::to_string(qos.usage_factor)}};
    add_written_limits(qos.limits, &LimitKind::qos_name, all);
    return all;
}

}  // namespace fairway
