// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/closest_name.hpp"
#include "cli/command.hpp"
#include "cli/options.hpp"
#include "cli/table.hpp"
#include "cli/terminal.hpp"
#include "config/policy_file.hpp"
#include "report/policy_report.hpp"
#include "sources/source.hpp"

namespace fairway::cli::groups {
namespace {

/// With two decimals; nothing for what is unknown or unlimited.
std::string decimal(double number) {
    if (!std::isfinite(number)) return "";
    return number < 1e12 ? fmt::format("{:.2f}", number) : fmt::format("{:.2e}", number);
}

std::string whole(double number) {
    return std::isfinite(number) ? fmt::format("{:.0f}", number) : "";
}

std::vector<Column> names_then_figures(std::initializer_list<const char*> names,
                                       std::initializer_list<const char*> figures) {
    std::vector<Column> columns;
    for (const char* heading : names) columns.push_back({heading});
    for (const char* heading : figures) columns.push_back({heading, Align::right});
    return columns;
}

void print_groups(const GroupReport& report) {
    if (!std::isnan(report.pool_size)) print("Pool: " + whole(report.pool_size) + " CPUs\n\n");
    Table table{names_then_figures({"Group"}, {"Config", "Surplus", "Subtree", "Quota", "Allocated",
                                               "In use", "Requested", "Limit"})};
    for (const GroupRow& group : report.groups) {
        std::string given;
        if (!std::isnan(group.static_quota)) given = fmt::format("{:g}", group.static_quota);
        if (!std::isnan(group.dynamic_quota))
            given = fmt::format("{:g}%", 100 * group.dynamic_quota);
        const char* const surplus = group.accepts_surplus ? "ByQuota" : "no";
        table.add({group.name, given, group.autoregroup ? "Regroup" : surplus,
                   decimal(group.subtree_quota), decimal(group.quota), decimal(group.allocation),
                   whole(group.in_use), whole(group.requested),
                   group.limit ? std::to_string(*group.limit) : ""});
    }
    print(table.text());
}

void print_members(const GroupReport& report, const Cluster& cluster) {
    if (report.users.empty())
        return print("\nNo user has jobs or recent usage; --all lists the idle ones.\n");
    Table table{names_then_figures({"Group", "User"}, {"Effective", "Real", "Factor", "In use",
                                                       "Requested", "Hours", "Floor", "Ceiling"})};
    for (const GroupMember& one : report.users) {
        const AssociationName& name = cluster.names[one.association];
        const std::string& group = report.groups[one.group].name;
        std::string user = name.user;
        if (!equal_ignoring_case(name.account, group) && name.account != "root")
            user += " in " + name.account;
        if (!name.partition.empty()) user += " on " + name.partition;
        table.add({group, user, decimal(one.effective_priority), decimal(one.real_priority),
                   fmt::format("{:g}", one.factor), whole(one.in_use), whole(one.requested),
                   decimal(one.usage_hours), one.floor > 0 ? whole(one.floor) : "",
                   whole(one.ceiling)});
    }
    print('\n' + table.text());
    print("\nAmounts are CPUs. Within a group, the lower effective priority goes first.\n");
}

Json groups_json(const GroupReport& report) {
    Json groups = Json::array();
    for (const GroupRow& group : report.groups) {
        groups.push_back({
            {"name", group.name},
            {"parent", group.parent == no_index ? Json{} : Json(report.groups[group.parent].name)},
            {"static_quota", group.static_quota},
            {"dynamic_quota", group.dynamic_quota},
            {"accept_surplus", group.accepts_surplus},
            {"autoregroup", group.autoregroup},
            {"subtree_quota", group.subtree_quota},
            {"quota", group.quota},
            {"allocation", group.allocation},
            {"in_use", group.in_use},
            {"requested", group.requested},
            {"limit", group.limit ? Json(*group.limit) : Json{}},
        });
    }
    return groups;
}

Json members_json(const GroupReport& report, const Cluster& cluster) {
    Json users = Json::array();
    for (const GroupMember& one : report.users) {
        const AssociationName& name = cluster.names[one.association];
        users.push_back({
            {"user", name.user},
            {"account", name.account},
            {"partition", name.partition},
            {"group", report.groups[one.group].name},
            {"effective_priority", one.effective_priority},
            {"real_priority", one.real_priority},
            {"factor", one.factor},
            {"in_use", one.in_use},
            {"requested", one.requested},
            {"usage_hours", one.usage_hours},
            {"floor", one.floor},
            {"ceiling", one.ceiling},
        });
    }
    return users;
}

class GroupsCommand : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_flag("-a,--all", all_, "List idle users too");
        add_list(app, "-u,--user", users_, "List these users only")->type_name("NAME");
        app.add_flag("--quotas", quotas_, "List no users");
        app.add_option("--policy", policy_, "Show what this fairway.conf would give")
            ->type_name("FILE");
        add_source(app, source_);
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        Snapshot snapshot = load_snapshot(source_, {.jobs = true});
        if (!policy_.empty()) {
            snapshot.cluster.tables = parse_policy_file(
                read_text_file(policy_, policy_file_size_limit), input_name(policy_));
        }
        GroupReport report = group_report(snapshot);
        choose_users(snapshot.cluster, report.users);
        if (json_) {
            Json result{{"pool_size", report.pool_size},
                        {"oversubscription", report.oversubscription},
                        {"sort_expression", report.sort_expression},
                        {"groups", groups_json(report)}};
            if (!quotas_) result["users"] = members_json(report, snapshot.cluster);
            result["notes"] = report.notes;
            print_json(std::move(result));
            return exit_fine;
        }
        print_groups(report);
        if (!quotas_) print_members(report, snapshot.cluster);
        for (const std::string& note : report.notes) print_message(note);
        return exit_fine;
    }

private:
    /// By the policy in force; with --policy, by the first that has groups if that one has none.
    [[nodiscard]] GroupReport group_report(const Snapshot& snapshot) const {
        if (const auto own = report_traits(snapshot.cluster.settings).groups) return own(snapshot);
        std::vector<std::string_view> owners;
        for (std::size_t at = 0; at < policy_reports().size(); ++at) {
            const auto other = policy_reports()[at]->traits({}).groups;
            if (other == nullptr) continue;
            if (!policy_.empty()) return other(snapshot);
            owners.push_back(policy_kinds()[at].name);
        }
        throw std::runtime_error(fmt::format(
            "groups belong to policy={}, which is not in force here; to try one, add --policy FILE",
            fmt::join(owners, " or policy=")));
    }

    void choose_users(const Cluster& cluster, std::vector<GroupMember>& rows) const {
        std::vector<std::string> names;
        names.reserve(rows.size());
        for (const GroupMember& row : rows) names.push_back(cluster.names[row.association].user);
        for (const std::string& wanted : users_) {
            if (is_among(wanted, names)) continue;
            throw std::runtime_error(
                fmt::format("no user '{}' can be seen{}", wanted, did_you_mean(wanted, names)));
        }
        std::erase_if(rows, [&](const GroupMember& row) {
            return users_.empty() ? row.idle && !all_
                                  : !is_among(cluster.names[row.association].user, users_);
        });
    }

    Source source_;
    std::vector<std::string> users_;
    std::string policy_;
    bool all_ = false;
    bool quotas_ = false;
    bool json_ = false;
};

const Registration registration{{
    .name = "groups",
    .summary = "Show quotas, allocations and user priorities under policy=htcondor",
    .examples = "fairway groups\n"
                "fairway groups --user ana\n"
                "fairway groups --quotas --policy imported/fairway.conf\n",
    .make = make_command<GroupsCommand>,
}};

}  // namespace
}  // namespace fairway::cli::groups
