// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/group_report.hpp"
#include "base/closest_name.hpp"
#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/options.hpp"
#include "cli/source.hpp"
#include "cli/table.hpp"
#include "config/policy_file.hpp"

namespace fairway::cli::groups {
namespace {

using htcondor::Group;
using htcondor::GroupReport;
using htcondor::UserRow;

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// With two decimals; nothing for what is unknown or unlimited.
std::string decimal(double number) {
    if (!std::isfinite(number)) return "";
    return number < 1e12 ? fmt::format("{:.2f}", number) : fmt::format("{:.2e}", number);
}

std::string whole(double number) {
    return std::isfinite(number) ? fmt::format("{:.0f}", number) : "";
}

std::string_view surplus_word(const Group& group) {
    if (group.autoregroup) return "Regroup";
    return group.accepts_surplus ? "ByQuota" : "no";
}

/// One report, as text or as JSON. What the source does not show is blank, or null.
class Printer {
public:
    Printer(const Snapshot& snapshot, const GroupReport& report)
        : snapshot_(snapshot), report_(report) {}

    void print_text(bool with_users) const {
        print(has_pool() ? fmt::format("Pool: {} CPUs\n\n", whole(report_.pool_size)) : "");
        Table groups{columns({"Group"}, {"Config", "Surplus", "Subtree", "Quota", "Allocated",
                                         "In use", "Requested", "Limit"})};
        for (Index at = 0; at < report_.groups.size(); ++at) {
            const Group& group = report_.config.groups[at];
            const auto& [figures, account, limit] = report_.groups[at];
            const std::string given = group.is_static ? fmt::format("{:g}", group.quota)
                                                      : fmt::format("{:g}%", 100 * group.quota);
            groups.add({group.name, at == 0 ? "" : given, std::string{surplus_word(group)},
                        decimal(of_pool(figures.subtree_quota)), decimal(of_pool(figures.quota)),
                        decimal(of_pool(of_jobs(figures.allocation))),
                        whole(of_jobs(figures.in_use)), whole(of_jobs(figures.demand)),
                        limit ? std::to_string(*limit) : ""});
        }
        print(groups.text());
        if (with_users) print_users();
        for (const std::string& note : notes()) print_message(note);
    }

    [[nodiscard]] Json json(bool with_users) const {
        Json result{{"pool_size", of_pool(report_.pool_size)},
                    {"oversubscription", report_.config.oversubscription},
                    {"sort_expression", report_.config.sort_expression},
                    {"groups", Json::array()}};
        for (Index at = 0; at < report_.groups.size(); ++at) {
            const Group& group = report_.config.groups[at];
            const auto& [figures, account, limit] = report_.groups[at];
            result["groups"].push_back({
                {"name", group.name},
                {"parent", at == 0 ? Json{} : Json(report_.config.groups[group.parent].name)},
                {"static_quota", group.is_static ? group.quota : unknown},
                {"dynamic_quota", group.is_static || at == 0 ? unknown : group.quota},
                {"accept_surplus", group.accepts_surplus},
                {"autoregroup", group.autoregroup},
                {"subtree_quota", of_pool(figures.subtree_quota)},
                {"quota", of_pool(figures.quota)},
                {"allocation", of_pool(of_jobs(figures.allocation))},
                {"in_use", of_jobs(figures.in_use)},
                {"requested", of_jobs(figures.demand)},
                {"limit", limit ? Json(*limit) : Json{}},
            });
        }
        if (with_users) result["users"] = users_json();
        result["notes"] = notes();
        return result;
    }

private:
    static std::vector<Column> columns(std::initializer_list<const char*> names,
                                       std::initializer_list<const char*> figures) {
        std::vector<Column> result;
        for (const char* heading : names) result.push_back({heading});
        for (const char* heading : figures) result.push_back({heading, Align::right});
        return result;
    }

    [[nodiscard]] bool has_pool() const {
        return report_.pool_size > 0 || snapshot_.cluster.capacity.cpus > 0;
    }
    [[nodiscard]] double of_pool(double figure) const { return has_pool() ? figure : unknown; }
    [[nodiscard]] double of_jobs(double figure) const {
        return snapshot_.has_jobs ? figure : unknown;
    }
    static double of_usage(const UserRow& row, double figure) {
        return row.usage_known ? figure : unknown;
    }

    [[nodiscard]] double hours_used(const UserRow& row) const {
        return of_usage(row, snapshot_.cluster.tree[row.submitter.association].usage / 3600);
    }

    void print_users() const {
        if (report_.users.empty())
            return print("\nNo user has jobs or recent usage; --all lists the idle ones.\n");
        Table users{columns({"Group", "User"}, {"Effective", "Real", "Factor", "In use",
                                                "Requested", "Hours", "Floor", "Ceiling"})};
        for (const UserRow& row : report_.users) {
            const htcondor::Submitter& one = row.submitter;
            const AssociationName& name = snapshot_.cluster.names[one.association];
            const std::string& group = report_.config.groups[one.group].name;
            std::string user = name.user;
            if (!equal_ignoring_case(name.account, group) && name.account != "root")
                user += " in " + name.account;
            if (!name.partition.empty()) user += " on " + name.partition;
            users.add({group, user, decimal(of_usage(row, one.effective_priority())),
                       decimal(of_usage(row, one.real_priority)), fmt::format("{:g}", one.factor),
                       whole(of_jobs(one.in_use)), whole(of_jobs(one.demand)),
                       decimal(hours_used(row)), one.floor > 0 ? whole(one.floor) : "",
                       whole(one.ceiling)});
        }
        print('\n' + users.text());
        print("\nAmounts are CPUs. Within a group, the lower effective priority goes first.\n");
    }

    [[nodiscard]] Json users_json() const {
        Json users = Json::array();
        for (const UserRow& row : report_.users) {
            const htcondor::Submitter& one = row.submitter;
            const AssociationName& name = snapshot_.cluster.names[one.association];
            users.push_back({
                {"user", name.user},
                {"account", name.account},
                {"partition", name.partition},
                {"group", report_.config.groups[one.group].name},
                {"effective_priority", of_usage(row, one.effective_priority())},
                {"real_priority", of_usage(row, one.real_priority)},
                {"factor", one.factor},
                {"in_use", of_jobs(one.in_use)},
                {"requested", of_jobs(one.demand)},
                {"usage_hours", hours_used(row)},
                {"floor", one.floor},
                {"ceiling", one.ceiling},
            });
        }
        return users;
    }

    [[nodiscard]] std::vector<std::string> notes() const {
        std::vector<std::string> notes = snapshot_.unseen;
        if (!has_pool())
            notes.emplace_back(
                "The source has no nodes, so quotas are unknown; set PoolSize in fairway.conf.");
        if (!snapshot_.has_jobs)
            notes.emplace_back("The source has no jobs, so allocations are unknown.");
        if (!snapshot_.whole_queue)
            notes.emplace_back("Allocations count only the jobs that can be seen.");
        if (!snapshot_.whole_tree || snapshot_.cluster.tree.size() < 2) return notes;
        for (Index at = 1; at < report_.groups.size(); ++at) {
            const Group& group = report_.config.groups[at];
            if (report_.groups[at].account != no_index || !group.children.empty()) continue;
            notes.push_back(
                fmt::format("The group {} has no account, so no job can be in it.", group.name));
        }
        return notes;
    }

    const Snapshot& snapshot_;
    const GroupReport& report_;
};

class GroupsCommand : public Command {
public:
    void declare(CLI::App& app) override {
        app.add_flag("-a,--all", all_, "List idle users too");
        add_list(app, "-u,--user", users_, "List these users only")->type_name("NAME");
        app.add_flag("--quotas", quotas_, "List no users");
        app.add_option("--policy", policy_, "Show what this fairway.conf would give")
            ->type_name("FILE");
        source_.declare(app);
        app.add_flag("--json", json_, "Print JSON");
    }

    int run() override {
        Snapshot snapshot = load_snapshot(source_, Jobs::wanted);
        if (!policy_.empty()) {
            snapshot.cluster.tables = parse_policy_file(
                read_text_file(policy_, policy_file_size_limit), input_name(policy_));
        } else if (snapshot.cluster.settings.parameters.policy != "htcondor") {
            throw std::runtime_error(
                "groups belong to policy=htcondor, which is not in force here; to try one, add "
                "--policy FILE");
        }
        GroupReport report = htcondor::report_groups(snapshot);
        choose_users(snapshot.cluster, report.users);
        const Printer printer{snapshot, report};
        if (json_) {
            print_json(printer.json(!quotas_));
        } else {
            printer.print_text(!quotas_);
        }
        return exit_fine;
    }

private:
    void choose_users(const Cluster& cluster, std::vector<UserRow>& rows) const {
        const auto name_of = [&](const UserRow& row) -> const std::string& {
            return cluster.names[row.submitter.association].user;
        };
        for (const std::string& wanted : users_) {
            const auto is_wanted = [&](const UserRow& row) {
                return equal_ignoring_case(name_of(row), wanted);
            };
            if (std::any_of(rows.begin(), rows.end(), is_wanted)) continue;
            std::vector<std::string> names;
            std::transform(rows.begin(), rows.end(), std::back_inserter(names), name_of);
            throw std::runtime_error(
                fmt::format("no user '{}' can be seen{}", wanted, did_you_mean(wanted, names)));
        }
        std::erase_if(rows, [&](const UserRow& row) {
            const auto names_it = [&](const std::string& wanted) {
                return equal_ignoring_case(name_of(row), wanted);
            };
            if (!users_.empty()) return std::none_of(users_.begin(), users_.end(), names_it);
            const bool has_used =
                row.usage_known && row.submitter.real_priority > htcondor::best_real_priority;
            return !all_ && !has_used && row.submitter.demand == 0;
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
