// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/duration.hpp"
#include "base/size.hpp"
#include "config/slurm_values.hpp"
#include "model/limit_kinds.hpp"
#include "sources/commands/parts.hpp"

namespace fairway::commands {
namespace {

using namespace command_output;

/// Unset for "N", for nothing, and for the two highest values, with which Slurm marks none.
template <typename Number = std::uint32_t>
std::optional<Number> limit_in(std::string_view value) {
    const auto number = parse_number<Number>(Bracketed{value}.plain);
    return number && *number < std::numeric_limits<Number>::max() - 1 ? number : std::nullopt;
}

void set_limit(std::string_view value, std::optional<std::uint32_t>& limit) {
    limit = limit_in(value);
}

void set_limit(std::string_view minutes, std::optional<Seconds>& limit) {
    if (const auto number = limit_in(minutes)) limit = std::chrono::minutes{*number};
}

/// From scontrol's "cpu=N(4),mem=4096(0)" or sacctmgr's "mem=4G".
void set_limit(std::string_view list, TresLimits& limits) {
    limits.clear();
    for (const std::string_view entry : words_of(list, ",")) {
        const std::string_view name = entry.substr(0, entry.rfind('='));
        const std::string_view amount = Bracketed{entry.substr(entry.rfind('=') + 1)}.plain;
        if (amount == "N") continue;
        const auto count = parse_size(amount, tres_base_unit(name));
        if (count && *count < no_tres_limit - 1) limits[std::string{name}] = *count;
    }
}

void set_limit(std::string_view value, const LimitKind& kind, Limits& limits) {
    std::visit([&](auto member) { set_limit(value, limits.*member); }, kind.member);
}

/// scontrol's name for what sacctmgr calls `name`.
std::string short_name(std::string_view name) {
    static constexpr std::pair<std::string_view, std::string_view> endings[]{
        {"PerJob", "PJ"},     {"PerNode", "PN"},        {"PerUser", "PU"},
        {"PerAccount", "PA"}, {"MaxWall", "MaxWallPJ"}, {"Threshold", "Thresh"}};
    for (const auto& [whole, brief] : endings) {
        if (name.ends_with(whole)) {
            return std::string{name.substr(0, name.size() - whole.size())}.append(brief);
        }
    }
    return std::string{name};
}

/// Sets the limits that one of scontrol's records has.
class LimitReader {
public:
    explicit LimitReader(std::string_view LimitKind::*name) {
        for (const LimitKind& kind : limit_kinds()) {
            if (!(kind.*name).empty()) keys_.emplace_back(short_name(kind.*name), &kind);
        }
    }

    void read(const Fields& fields, Limits& limits) const {
        for (const auto& [key, kind] : keys_) {
            if (const auto value = fields.find(key)) set_limit(*value, *kind, limits);
        }
        if (limits.min_priority == 0U) limits.min_priority.reset();
    }

private:
    std::vector<std::pair<std::string, const LimitKind*>> keys_;
};

/// The figures in brackets of a list that has every TRES, in order.
std::vector<std::uint64_t> used_amounts(std::string_view list, std::size_t tres) {
    std::vector<std::uint64_t> amounts;
    for (const std::string_view entry : words_of(list, ",")) {
        amounts.push_back(number_in<std::uint64_t>(Bracketed{entry}.bracketed, "a TRES's usage"));
    }
    amounts.resize(tres);
    return amounts;
}

LimitUsage use_of(const Fields& fields, std::size_t tres) {
    const auto used = [&](std::string_view key) { return Bracketed{fields[key]}.bracketed; };
    // Hundredths of a minute are finer than the whole seconds that count.
    const double wall = number_in<double>(used("GrpWall"), "GrpWall") * 60 + 0.3;
    return {
        .jobs = number_in<std::uint32_t>(used("GrpJobs"), "GrpJobs"),
        .wall = Seconds{std::llrint(std::floor(std::clamp(wall, 0.0, in_seconds(unlimited_time))))},
        .tres = used_amounts(fields["GrpTRES"], tres),
        .tres_mins = used_amounts(fields["GrpTRESMins"], tres),
        .tres_run_mins = used_amounts(fields["GrpTRESRunMins"], tres)};
}

void name_tres(std::string_view text, Cluster& cluster) {
    const std::size_t first = text.find(" GrpTRES=");
    if (first == std::string_view::npos) throw Unreadable("it has no association and no QOS");
    const Fields line{text.substr(first, text.find('\n', first) - first)};
    std::vector<std::string> names;
    for (const std::string_view entry : words_of(line["GrpTRES"], ",")) {
        names.emplace_back(entry.substr(0, entry.rfind('=')));
    }
    if (names.size() > tres_index::billing) cluster.tres = std::move(names);
}

/// The limits for each user or account, which the controller shows only for a QOS that has jobs.
std::vector<const LimitKind*> member_limits() {
    std::vector<const LimitKind*> kinds;
    for (const LimitKind& kind : limit_kinds()) {
        if (kind.scope == LimitScope::user || kind.scope == LimitScope::account) {
            kinds.push_back(&kind);
        }
    }
    return kinds;
}

/// sacctmgr's columns for a QOS. Those of `member_limits` come next, and then Preempt.
namespace qos_column {
enum : std::uint8_t {
    id,
    usage_factor,
    usage_threshold,
    limit_factor,
    flags,
    grace_time,
    exempt_time,
    first_limit
};
}

std::string qos_format() {
    std::string format =
        "format=ID,UsageFactor,UsageThreshold,LimitFactor,Flags,GraceTime,PreemptExemptTime";
    for (const LimitKind* kind : member_limits()) format.append(",").append(kind->qos_name);
    return format + ",Preempt";
}

Qos qos_of_database(const std::vector<std::string_view>& cells) {
    const auto figure = [&](std::size_t column) { return parse_number<double>(cells[column]); };
    Qos qos{.usage_factor = figure(qos_column::usage_factor).value_or(1),
            .preempts = names_in(cells.back())};
    if (figure(qos_column::usage_threshold) > 0.0) {
        qos.usage_threshold = figure(qos_column::usage_threshold);
    }
    if (figure(qos_column::limit_factor) >= 0.0)
        qos.limit_factor = figure(qos_column::limit_factor);
    set_qos_flags(cells[qos_column::flags], qos);
    qos.grace_time = parse_slurm_time(cells[qos_column::grace_time]).value_or(Seconds{0});
    qos.preempt_exempt_time = parse_slurm_time(cells[qos_column::exempt_time]);
    std::size_t column = qos_column::first_limit;
    for (const LimitKind* kind : member_limits()) set_limit(cells[column++], *kind, qos.limits);
    return qos;
}

/// The controller gives the limits of a Relative QOS as amounts, and slurmdbd as percentages.
void drop_percentages(Qos& qos, const Fields& fields, Snapshot& snapshot) {
    for (const LimitKind* kind : member_limits()) {
        const auto* const member = std::get_if<TresLimits Limits::*>(&kind->member);
        if (kind->measure != LimitMeasure::tres || (qos.limits.**member).empty() ||
            fields.find(short_name(kind->qos_name))) {
            continue;
        }
        (qos.limits.**member).clear();
        snapshot.has_all_limits = false;
    }
    qos.relative = false;
}

void add_qos(std::string_view text, std::map<std::uint32_t, Qos> stored, Snapshot& snapshot) {
    Cluster& cluster = snapshot.cluster;
    const LimitReader limits{&LimitKind::qos_name};
    for (const std::string_view record : records_of(text, "QOS=")) {
        const Fields fields{record};
        const Bracketed name{fields["QOS"]};
        const auto at = static_cast<Index>(cluster.qos.size());
        const auto known = stored.find(number_in<std::uint32_t>(name.bracketed, "a QOS's id"));
        Qos& qos = cluster.qos.emplace_back(known != stored.end() ? std::move(known->second)
                                                                  : Qos{.defined = false});
        snapshot.has_all_limits &= qos.defined;
        qos.name = name.plain;
        qos.priority = limit_in(fields["Priority"]).value_or(0);
        if (qos.relative) drop_percentages(qos, fields, snapshot);
        limits.read(fields, qos.limits);
        // Before 24.05 a QOS stores these, but nothing counts against them.
        if (release_of(snapshot.slurm_version) < 2405) {
            qos.limits.max_tres_run_mins_per_user = qos.limits.max_tres_run_mins_per_account = {};
        }
        qos.set_preempt_mode(fields["PreemptMode"]);
        if (list_has(fields["PreemptMode"], "WITHIN")) {
            snapshot.queue_rules.preempt_within.push_back(at);
        }
        record_use(use_of(fields, cluster.tres.size()), at, snapshot.qos_use);
    }
}

LiveAssociation association_of(const Fields& fields, const LimitReader& limits, std::size_t tres) {
    const auto first_of = [&](std::string_view key) { return split(fields[key], '/').front(); };
    const std::string_view user = Bracketed{fields["UserName"]}.plain;
    const Bracketed parent{fields["ParentAccount"]};
    LiveAssociation live{
        .name = {fields.number("ID"), std::string{fields["Account"]}, std::string{user},
                 std::string{fields["Partition"]}},
        .parent_id = parse_number<std::uint32_t>(parent.bracketed).value_or(0),
        .parent_account = std::string{parent.plain},
        .figures = {.shares = limit_in(first_of("SharesRaw/Norm/Level/Factor")).value_or(1),
                    .usage = std::max(
                        0.0, number_in<double>(first_of("UsageRaw/Norm/Efctv"), "UsageRaw")),
                    .is_user = !user.empty(),
                    .priority = limit_in(fields["Priority"]).value_or(0)},
        .use = use_of(fields, tres)};
    limits.read(fields, live.limits);
    if (!user.empty()) live.access = AssociationAccess{.is_default = fields["DefAssoc"] == "Yes"};
    return live;
}

/// From 23.02 a record ends with a comment, which is free text. Whatever in it looks like the start
/// of a record is passed over, unless it is a whole one with an id of its own.
std::vector<LiveAssociation> associations_in(std::string_view text, const Cluster& cluster) {
    const LimitReader limits{&LimitKind::association_name};
    std::vector<LiveAssociation> associations;
    std::unordered_set<std::uint32_t> ids;
    for (const std::string_view record : records_of(text, "ClusterName=")) {
        const Fields fields{record.substr(0, record.find("\n    Comment="))};
        if (!fields.find("MinPrioThresh") || !ids.insert(fields.number("ID")).second) continue;
        associations.push_back(association_of(fields, limits, cluster.tres.size()));
    }
    return associations;
}

void add_access(std::string_view text, std::vector<LiveAssociation>& associations) {
    std::unordered_map<std::uint32_t, AssociationAccess*> by_id;
    for (LiveAssociation& live : associations) {
        if (live.access) by_id[live.name.id] = &*live.access;
    }
    for (const auto& cells : parsable_rows(text, 3)) {
        const auto found = by_id.find(number_in<std::uint32_t>(cells[0], "ID"));
        if (found == by_id.end()) continue;
        found->second->default_qos = cells[1];
        found->second->qos = names_in(cells[2]);
    }
}

/// sacctmgr sorts a list of QOS by name, and the controller has them as in `all`.
void put_in_order(std::vector<std::string>& names, const NameIndex& all) {
    std::ranges::stable_sort(names, {}, std::cref(all));
}

}  // namespace

AccountingCalls::AccountingCalls(const std::string& cluster, const Snapshot& snapshot)
    : controller_(cluster, "scontrol show assoc_mgr", {}, {"flags=assoc,qos"}),
      qos_("", "sacctmgr show qos", {"--noheader", "--parsable2"}, {qos_format()}),
      access_("", "sacctmgr show associations", {"--noheader", "--parsable2"},
              {"cluster=" + snapshot.cluster.name, "format=ID,DefaultQOS,QOSLevel"}) {}

void AccountingCalls::read(Snapshot& snapshot, bool may_be_refused) const {
    try {
        controller_.read([&](std::string_view text) { name_tres(text, snapshot.cluster); });
    } catch (const CommandError& failure) {
        // The controller refuses by sending an empty reply, which scontrol calls malformed. That
        // of 23.02 crashes on it.
        if (!may_be_refused || failure.cause == CommandError::Cause::other) throw;
        do_without_accounting(snapshot);
        snapshot.unseen.emplace_back("PrivateData refuses 'scontrol show assoc_mgr'.");
        return;
    }
    std::map<std::uint32_t, Qos> stored;
    qos_.read_if_possible(
        [&](std::string_view text) {
            const std::size_t columns = qos_column::first_limit + member_limits().size() + 1;
            for (const auto& cells : parsable_rows(text, columns)) {
                stored[number_in<std::uint32_t>(cells[0], "ID")] = qos_of_database(cells);
            }
        },
        "The flags, factors and limits for each user of the QOS are unknown", snapshot.unseen);

    std::vector<LiveAssociation> associations;
    controller_.read([&](std::string_view text) {
        const std::size_t qos = std::min(text.rfind("\nQOS Records\n"), text.size());
        add_qos(text.substr(qos), std::move(stored), snapshot);
        associations = associations_in(text.substr(0, qos), snapshot.cluster);
    });
    access_.read_if_possible([&](std::string_view text) { add_access(text, associations); },
                             "Which QOS each user may use, and gets by default, is unknown",
                             snapshot.unseen);
    const NameIndex order{snapshot.cluster.qos};
    for (Qos& qos : snapshot.cluster.qos) put_in_order(qos.preempts, order);
    for (LiveAssociation& live : associations) {
        if (live.access && live.access->qos) put_in_order(*live.access->qos, order);
    }
    add_associations(std::move(associations), snapshot);
}

bool is_operator(const std::string& cluster, const std::string& user) {
    const Call call{cluster, "scontrol show assoc_mgr", {}, {"flags=users", "users=" + user}};
    try {
        return call.read([](std::string_view text) {
            return list_has("Operator,Administrator", Fields{text}["AdminLevel"]);
        });
    } catch (const CommandError&) {
        // The controller refuses a user who has no account.
        return false;
    }
}

}  // namespace fairway::commands
