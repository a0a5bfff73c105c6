// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/pools.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "base/closest_name.hpp"
#include "base/input_error.hpp"
#include "base/text.hpp"
#include "engine/field.hpp"

namespace fairway {
namespace {

using PoolProblems = std::vector<PoolProblem>;

struct PoolLine {
    /// Empty if the line has no `Pool=`.
    std::string pool;
    PoolShare share;
};

std::uint32_t shares_in(const Field& field) {
    if (equal_ignoring_case(field.text(), "parent")) return parent_shares;
    const auto shares = parse_number<std::uint32_t>(field.text());
    if (!shares || *shares >= parent_shares) {
        field.refuse(
            fmt::format("write a whole number from 0 to {}, or parent", parent_shares - 1));
    }
    return *shares;
}

PoolLine read_pool_line(const Record& record, const std::string& file) {
    PoolLine line{.share = {.line = record.front().line}};
    if (!is_pool_line(record)) return line;
    std::optional<std::uint32_t> shares;
    for (const Assignment& assignment : record) {
        const Field field{file, assignment};
        std::string* const name = field.is("Pool")      ? &line.pool
                                  : field.is("Account") ? &line.share.account
                                  : field.is("User")    ? &line.share.user
                                                        : nullptr;
        if (name == nullptr && !field.is("Shares") && !field.is("Fairshare")) {
            field.refuse("a Pool line takes Account, User and Shares");
        }
        if (name != nullptr ? !name->empty() : shares.has_value()) {
            field.refuse("the line has this already; write a line for each");
        }
        if (name != nullptr) {
            *name = lower_case(field.name());
        } else {
            shares = shares_in(field);
        }
    }
    if (!shares || (line.share.account.empty() && line.share.user.empty())) {
        throw InputError(file, line.share.line,
                         "write Pool=NAME, then Account=NAME or User=NAME or both, and Shares=N");
    }
    if (line.share.user.empty() && line.share.account == "root") {
        throw InputError(file, line.share.line,
                         "the account root competes with nobody; give shares to those below it");
    }
    line.share.shares = *shares;
    return line;
}

std::vector<PoolLine> read_pool_lines(const Cluster& cluster) {
    std::vector<PoolLine> lines;
    if (cluster.settings.parameters.pools.empty()) return lines;
    std::map<std::tuple<std::string, std::string, std::string>, std::size_t> seen;
    for (const Record& record : cluster.tables.records) {
        const auto& [pool, share] = lines.emplace_back(read_pool_line(record, cluster.tables.file));
        const auto [first, is_new] =
            seen.try_emplace({pool, share.account, share.user}, share.line);
        if (is_new || pool.empty()) continue;
        throw InputError(
            cluster.tables.file, share.line,
            fmt::format("line {} gives these shares already; keep one of the two", first->second));
    }
    return lines;
}

Index tres_of_pool(const Cluster& cluster, const std::string& pool) {
    for (Index at = 0; at < cluster.tres.size(); ++at) {
        if (pool_carried_by(cluster.tres[at]) == pool) return at;
    }
    return no_index;
}

/// The setting with what the site tracks now, and the TRES of all its pools.
std::string tres_line_for_pools(const Cluster& cluster) {
    static const std::vector<std::string> built_in{"cpu",     "mem",     "energy", "node",
                                                   "billing", "fs/disk", "vmem",   "pages"};
    std::vector<std::string> names;
    for (const std::string& name : cluster.tres) {
        if (!is_among(name, built_in)) names.push_back(name);
    }
    for (const PoolSetting& pool : cluster.settings.parameters.pools) {
        if (tres_of_pool(cluster, pool.name) == no_index)
            names.push_back(pool_tres_name(pool.name));
    }
    return fmt::format("AccountingStorageTRES={}", fmt::join(names, ","));
}

void add_pool(const PoolSetting& setting, Index tres, const std::vector<std::string>& partitions,
              std::vector<UsagePool>& pools, PoolProblems& problems) {
    UsagePool pool{.name = setting.name, .tres = tres};
    for (const std::string& name : setting.partitions) {
        if (const Index other = pool_of_partition(pools, name); other != default_pool) {
            problems.push_back(
                {PoolProblem::Kind::shared_partition,
                 fmt::format("partition {} is in pools {} and {}, and stays in {}; "
                             "take it out of one",
                             name, pools[other].name, pool.name, pools[other].name)});
            continue;
        }
        // It is kept, since scontrol can create the partition at any time.
        pool.partitions.push_back(name);
        if (std::ranges::count(partitions, name) > 0) continue;
        problems.push_back({PoolProblem::Kind::unknown_partition,
                            fmt::format("pool {} names partition {}, which does not exist{}",
                                        pool.name, name, did_you_mean(name, partitions))});
    }
    pools.push_back(std::move(pool));
}

void give_pool_shares(std::vector<PoolLine> lines, const Parameters& parameters,
                      std::vector<UsagePool>& pools, PoolProblems& problems) {
    std::vector<std::string> names{std::string{default_pool_name}};
    for (const PoolSetting& pool : parameters.pools) names.push_back(pool.name);
    std::set<std::string> reported;
    for (auto& [name, share] : lines) {
        if (const Index pool = pool_named(pools, name); pool != no_index) {
            pools[pool].shares.push_back(std::move(share));
        } else if (!is_among(name, names) && reported.insert(name).second) {
            problems.push_back({PoolProblem::Kind::idle_line,
                                name.empty()
                                    ? "lines without Pool= are ignored under policy=multifactor"
                                    : fmt::format("the shares in pool {} are ignored, as "
                                                  "PriorityParameters has no such pool{}",
                                                  name, did_you_mean(name, names)),
                                share.line});
        }
    }
}

}  // namespace

std::string PoolProblem::message(const PolicyTables& tables) const {
    if (line == 0) return "PriorityParameters: " + text;
    return fmt::format("{}:{}: {}", tables.file, line, text);
}

bool is_pool_line(const Record& record) {
    return std::ranges::any_of(
        record, [](const Assignment& one) { return equal_ignoring_case(one.key, "Pool"); });
}

void check_pool_lines(const Cluster& cluster) {
    static_cast<void>(read_pool_lines(cluster));
}

std::vector<PoolProblem> put_pools_in_force(Cluster& cluster, PoolTres tres) {
    std::vector<PoolLine> lines = read_pool_lines(cluster);
    std::vector<std::string> partitions;
    partitions.reserve(cluster.partitions.size());
    for (const Partition& partition : cluster.partitions) partitions.push_back(partition.name);

    PoolProblems problems;
    std::vector<UsagePool> pools{{.name = std::string{default_pool_name}}};
    for (const PoolSetting& setting : cluster.settings.parameters.pools) {
        const Index carrier = tres_of_pool(cluster, setting.name);
        if (carrier != no_index || tres == PoolTres::optional) {
            add_pool(setting, carrier, partitions, pools, problems);
            continue;
        }
        problems.push_back(
            {.kind = PoolProblem::Kind::missing_tres,
             .text = fmt::format(
                 "pool {} is ignored, as there is no TRES {} to carry its usage; set {} in "
                 "slurm.conf and restart slurmctld",
                 setting.name, pool_tres_name(setting.name), tres_line_for_pools(cluster)),
             .ignored_pool = setting.name});
    }
    if (pools.size() == 1) pools.clear();
    give_pool_shares(std::move(lines), cluster.settings.parameters, pools, problems);
    for (Partition& partition : cluster.partitions) {
        partition.pool = pool_of_partition(pools, partition.name);
    }
    cluster.pools = std::move(pools);
    return problems;
}

std::vector<PoolProblem> unmatched_pool_lines(std::span<const UsagePool> pools,
                                              std::span<const AssociationName> names) {
    PoolProblems problems;
    if (std::ranges::all_of(pools, [](const UsagePool& pool) { return pool.shares.empty(); }))
        return problems;
    std::set<std::pair<std::string, std::string>> known;
    for (const AssociationName& name : names) {
        known.emplace(lower_case(name.account), lower_case(name.user));
        known.emplace("", lower_case(name.user));
    }
    for (const UsagePool& pool : pools) {
        for (const auto& [account, user, shares, line] : pool.shares) {
            if (known.contains({account, user})) continue;
            const std::string who = user.empty()      ? "account " + account
                                    : account.empty() ? "user " + user
                                                      : fmt::format("user {} in {}", user, account);
            problems.push_back({PoolProblem::Kind::idle_line,
                                fmt::format("there is no {}, so these shares in pool {} go to "
                                            "nobody; mend the name or remove the line",
                                            who, pool.name),
                                line});
        }
    }
    return problems;
}

}  // namespace fairway
