// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/page/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "analysis/budget/words.hpp"
#include "analysis/why/obstacles/limit.hpp"
#include "base/size.hpp"
#include "base/wording.hpp"

namespace fairway::page {
namespace {

/// One limit, for one TRES if it counts any. A time is in minutes.
struct SetLimit {
    const LimitKind* kind = nullptr;
    std::string tres;
    double value = 0;
};

std::vector<SetLimit> limits_set(const Limits& limits) {
    std::vector<SetLimit> all;
    for (const LimitKind& kind : limit_kinds()) {
        if (const auto* table = std::get_if<TresLimits Limits::*>(&kind.member)) {
            for (const auto& [tres, value] : limits.**table) {
                all.push_back({&kind, tres, static_cast<double>(value)});
            }
        } else if (const auto* time = std::get_if<std::optional<Seconds> Limits::*>(&kind.member)) {
            if (const auto& span = limits.**time)
                all.push_back({&kind, "", in_seconds(*span) / 60});
        } else if (const auto& count = limits.*std::get<0>(kind.member)) {
            all.push_back({&kind, "", static_cast<double>(*count)});
        }
    }
    return all;
}

/// slurmdbd copies the limits on a job or a user down the tree, so they would be listed for all.
bool is_inherited(const Cluster& cluster, Index association, const SetLimit& limit) {
    if (limit.kind->scope == LimitScope::group) return false;
    for (Index at = cluster.tree[association].parent; at != no_index;
         at = cluster.tree[at].parent) {
        const auto found = cluster.limits.find(at);
        if (found == cluster.limits.end()) continue;
        for (const SetLimit& above : limits_set(found->second)) {
            if (above.kind != limit.kind || above.tres != limit.tres) continue;
            return above.value == limit.value;
        }
    }
    return false;
}

/// Such as "8 CPUs", "4,096 MB of memory" or "1,000 CPU-minutes".
std::string tres_in_words(const SetLimit& limit, bool relative) {
    const bool is_size = tres_base_unit(limit.tres) == SizeUnit::megabyte;
    const std::string name = limit.tres == "mem" ? "memory" : literal(limit.tres);
    if (relative) return fmt::format("{}% of all {}", grouped(limit.value), name);
    const bool in_minutes = is_time(limit.kind->measure);
    const std::string noun = limit.tres == "cpu"        ? "CPU"
                             : limit.tres == "node"     ? "node"
                             : limit.tres == "gres/gpu" ? "GPU"
                                                        : "";
    if (!noun.empty()) return counted(limit.value, in_minutes ? noun + "-minute" : noun);
    return fmt::format(
        "{} {}of {}", grouped(limit.value),
        is_size ? (in_minutes ? "MB-minutes " : "MB ") : (in_minutes ? "minutes " : ""), name);
}

std::string limit_in_words(const SetLimit& limit, bool relative) {
    using enum LimitMeasure;
    const LimitScope scope = limit.kind->scope;
    const char* const whose = scope == LimitScope::job       ? "for each job"
                              : scope == LimitScope::user    ? "for each user"
                              : scope == LimitScope::account ? "for each account"
                                                             : "in all";
    const std::string jobs = counted(limit.value, "job");
    const std::string amount = limit.tres.empty() ? "" : tres_in_words(limit, relative);
    switch (limit.kind->measure) {
        case running_jobs: return fmt::format("{} running at once, {}", jobs, whose);
        case submitted_jobs: return fmt::format("{} waiting or running, {}", jobs, whose);
        case accruing_jobs: return fmt::format("{} gaining age at once, {}", jobs, whose);
        case wall_minutes:
            return fmt::format("{} of run time {}", counted(limit.value, "minute"), whose);
        case tres:
            return fmt::format("{}{} {}", amount, scope == LimitScope::job ? "" : " at once,",
                               whose);
        case tres_per_node: return amount + " on each node of a job";
        case least_tres: return "At least " + amount + " for each job";
        case tres_minutes: return fmt::format("{} {}", amount, whose);
        case tres_run_minutes:
            return fmt::format("{} still ahead of running jobs, {}", amount, whose);
        case priority: break;
    }
    return "No nodes are kept free for a job with a priority under " + grouped(limit.value);
}

class LimitTable {
public:
    explicit LimitTable(PageWriter& out) : out_(out) {}

    void add_qos(Index at) {
        const Qos& qos = out_.cluster.qos[at];
        std::vector<std::string> partitions;
        for (const Partition& partition : out_.cluster.partitions) {
            if (partition.qos == at) partitions.push_back(literal(partition.name));
        }
        const std::string label =
            "QOS " + literal(qos.name) +
            (partitions.empty() ? "" : ", and every job in partition " + listed(partitions));
        for (const SetLimit& limit : limits_set(qos.limits)) {
            add(limit, {true, at}, label);
        }
        if (qos.limit_factor) {
            rows.push_back({label, literal(fmt::format("LimitFactor={:g}", *qos.limit_factor)),
                            "Multiplies the GrpTRES and MaxTRESPerJob of accounts and users"});
        }
        if (qos.usage_threshold) {
            rows.push_back({label,
                            literal(fmt::format("UsageThreshold={:g}", *qos.usage_threshold)),
                            "Holds the jobs of anyone whose fair share is lower"});
        }
        if (qos.over_partition_qos) {
            rows.push_back({label, "`OverPartQOS`", "Its limits replace those of a partition"});
        }
        if (qos.deny_on_limit) {
            rows.push_back({label, "`DenyOnLimit`", "A job that is too large is refused at once"});
        }
    }

    void add_association(Index at, const Limits& limits) {
        const AssociationName& name = out_.cluster.names[at];
        const bool is_user = out_.cluster.tree[at].is_user;
        if (is_user && out_.hidden.hides_users()) return;
        std::string label =
            (is_user ? "User " + literal(name.user) + " in " : "Account ") + literal(name.account);
        if (!name.partition.empty()) label += ", partition " + literal(name.partition);
        for (const SetLimit& limit : limits_set(limits)) {
            if (!is_inherited(out_.cluster, at, limit)) add(limit, {false, at}, label);
        }
    }

    std::vector<PageRow> rows;

private:
    void add(const SetLimit& limit, LimitOwner owner, const std::string& label) {
        const LimitKind& kind = *limit.kind;
        const std::string_view name = owner.is_qos ? kind.qos_name : kind.association_name;
        std::string words =
            limit_in_words(limit, owner.is_qos && out_.cluster.qos[owner.position].relative);
        if (is_budget(kind)) {
            words += ": a budget that " +
                     budget::refill_predicate(budget::refill_of(out_.site.snapshot, owner));
        }
        rows.push_back({label,
                        literal(fmt::format("{}{}{}={:.0f}", name, limit.tres.empty() ? "" : " ",
                                            limit.tres, limit.value)),
                        std::move(words)});
        out_.page.limits.push_back(
            {why::owner_of(out_.cluster, owner), name, limit.tres, limit.value, is_budget(kind)});
    }

    PageWriter& out_;
};

}  // namespace

void list_limits(PageWriter& out) {
    LimitTable table{out};
    for (Index at = 0; at < out.cluster.qos.size(); ++at) table.add_qos(at);
    for (const auto& [at, limits] : out.cluster.limits) table.add_association(at, limits);
    if (table.rows.empty()) return;
    out.section("Limits and budgets");
    out.table({"Applies to", "Limit", "Meaning"}, table.rows, table.rows.size());
    out.say(
        "An account's limits apply to all below it. Where the same limit is set more than once, "
        "that of the partition's QOS comes first, then the job's QOS, the user and the account. {}",
        budget::enforcement_sentence(out.site.snapshot));
    if (std::ranges::any_of(out.page.limits, &PageLimit::is_budget)) {
        out.say(
            "`fairway budget` shows what is left of your budgets and when they run out, and "
            "`fairway usage` which jobs have spent them.");
    }
}

}  // namespace fairway::page
