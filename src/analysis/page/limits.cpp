// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/page/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/duration.hpp"
#include "base/size.hpp"
#include "base/wording.hpp"
#include "config/slurm_settings.hpp"
#include "rules/in_force.hpp"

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

std::string refill_in_words(const PageWriter& out, bool no_decay) {
    const Settings& settings = out.settings;
    if (no_decay) return "never refills (NoDecay)";
    if (!out.site.snapshot.knows("PriorityDecayHalfLife"))
        return "may refill: its decay is unknown";
    const bool is_reset = settings.reset_period > ResetPeriod::now;
    const std::string reset = fmt::format("is reset {}", name_of(settings.reset_period));
    if (settings.half_life == Seconds{0}) return is_reset ? reset : "never refills";
    return fmt::format("refills by half of what is spent in {}{}", in_words(settings.half_life),
                       is_reset ? ", and " + reset : "");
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
            add(limit, "QOS " + qos.name, label, &qos);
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
        const std::string owner = (is_user ? "" : "account ") + association_label(out_.cluster, at);
        for (const SetLimit& limit : limits_set(limits)) {
            if (!is_inherited(out_.cluster, at, limit)) add(limit, owner, label, nullptr);
        }
    }

    std::vector<PageRow> rows;

private:
    /// `qos` is null for an association.
    void add(const SetLimit& limit, const std::string& owner, const std::string& label,
             const Qos* qos) {
        const LimitKind& kind = *limit.kind;
        const std::string_view name = qos != nullptr ? kind.qos_name : kind.association_name;
        std::string words = limit_in_words(limit, qos != nullptr && qos->relative);
        if (is_budget(kind)) {
            words += ": a budget that " + refill_in_words(out_, qos != nullptr && qos->no_decay);
        }
        rows.push_back({label,
                        literal(fmt::format("{}{}{}={:.0f}", name, limit.tres.empty() ? "" : " ",
                                            limit.tres, limit.value)),
                        std::move(words)});
        out_.page.limits.push_back({owner, name, limit.tres, limit.value, is_budget(kind)});
    }

    PageWriter& out_;
};

const char* enforcement_in_words(const Snapshot& snapshot) {
    if (!knows_enforcement(snapshot)) {
        return "They hold only under AccountingStorageEnforce=limits, which was not seen.";
    }
    switch (enforcement_in_force(snapshot)) {
        case Enforcement::none: return "None is enforced: AccountingStorageEnforce lacks `limits`.";
        case Enforcement::limits: return "Once a budget is spent, its jobs are stopped.";
        case Enforcement::safe: break;
    }
    return "A job starts only if what is left of a budget lasts to its time limit.";
}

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
        enforcement_in_words(out.site.snapshot));
}

}  // namespace fairway::page
