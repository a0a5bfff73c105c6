// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/cluster.hpp"
#include "policies/htcondor/rank/classad/expression.hpp"

namespace fairway::htcondor {

/// The group at position 0, of the jobs that belong to no other.
inline constexpr std::string_view root_group_name = "<none>";

inline constexpr std::size_t group_limit = 10'000;
inline constexpr std::size_t group_depth_limit = 32;
inline constexpr std::size_t group_name_limit = 255;
inline constexpr double most_cpus = 4e9;
inline constexpr double highest_factor = 1e30;

/// The most starved group first, then those with no quota, then the root.
inline constexpr std::string_view default_sort_expression =
    "AccountingGroup =?= '<none>' ? 3.4e38 : GroupQuota > 0 ? GroupResourcesInUse / GroupQuota : "
    "3.3e38";

/// A `Group=` line. Its jobs are those of the account of that name, and of the accounts below it
/// that are no groups themselves.
struct Group {
    /// As written, which is what AccountingGroup gives.
    std::string name;
    /// `no_index` for the root.
    Index parent = no_index;
    std::vector<Index> children;
    /// CPUs if `is_static`, else a fraction of the parent's: 0 to 1.
    double quota = 0;
    bool is_static = false;
    /// The root always does.
    bool accepts_surplus = false;
    /// The root does if any group does.
    bool autoregroup = false;
    /// For its own users; its subgroups do not inherit it.
    std::optional<double> factor;
    /// GroupSortExpr, for this group.
    Expression sort;
    /// In fairway.conf; 0 for the root.
    std::size_t line = 0;
};

/// A `User=` line. Floor and ceiling are in CPUs.
struct UserRule {
    std::optional<double> factor;
    std::optional<double> floor;
    std::optional<double> ceiling;
    std::size_t line = 0;
};

/// What fairway.conf says under `policy=htcondor`.
struct Config {
    /// Replaces the cluster's usable CPUs.
    std::optional<double> pool_size;
    bool oversubscription = true;
    double default_factor = 1000;
    std::string sort_expression{default_sort_expression};
    /// The root is first, and every parent comes before its children.
    std::vector<Group> groups;
    /// By name in lower case; the root is not in it.
    std::unordered_map<std::string, Index> group_by_account;
    /// By user and account, in lower case. An empty account stands for all of the user's.
    std::map<std::pair<std::string, std::string>, UserRule> users;
};

/// Throws `InputError`, naming the line and the cure. No records give HTCondor's defaults.
[[nodiscard]] Config parse_config(const PolicyTables& tables);

/// For each association, its position in `config.groups`; empty if there are no groups.
[[nodiscard]] std::vector<Index> groups_of_tree(const Config& config, const Cluster& cluster);

}  // namespace fairway::htcondor
