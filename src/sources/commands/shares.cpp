// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "sources/commands/parts.hpp"

namespace fairway::commands {
namespace {

using namespace command_output;

/// A listing has them all, and the figures alone end before `shares`.
namespace share_column {
enum : std::uint8_t {
    id,
    norm_shares,
    norm_usage,
    effective_usage,
    fair_share,
    level_fs,
    shares,
    usage,
    run_minutes,
    group_minutes,
    tres_usage,
    cluster,
    partition,
    user,
    account,
    count,
};
}
constexpr std::string_view figures_format =
    "--format=ID,NormShares,NormUsage,EffectvUsage,FairShare,LevelFS";
constexpr std::string_view further_format =
    ",RawShares,RawUsage,TRESRunMins,GrpTRESMins,GrpTRESRaw,Cluster,Partition,User,Account";

ShareRow figures_in(const std::vector<std::string_view>& cells) {
    const auto figure = [&](std::size_t column) {
        return cells[column] == "inf" ? HUGE_VAL : parse_number<double>(cells[column]);
    };
    return {.id = number_in<std::uint32_t>(cells[share_column::id], "ID"),
            .norm_shares = figure(share_column::norm_shares),
            .norm_usage = figure(share_column::norm_usage),
            .effective_usage = figure(share_column::effective_usage),
            .fair_share = figure(share_column::fair_share),
            .level_fs = figure(share_column::level_fs)};
}

/// The amounts of "cpu=4,mem=0", times `unit` and indexed like `tres`.
template <typename Amount>
std::vector<Amount> amounts_in(std::string_view list, const std::vector<std::string>& tres,
                               unsigned unit, Amount absent) {
    std::vector<Amount> amounts(tres.size(), absent);
    for (const std::string_view entry : words_of(list, ",")) {
        const std::size_t equals = entry.rfind('=');
        const auto name = std::ranges::find(tres, entry.substr(0, equals));
        if (name == tres.end()) continue;
        amounts[static_cast<std::size_t>(name - tres.begin())] =
            static_cast<Amount>(number_in<std::uint64_t>(entry.substr(equals + 1), *name)) * unit;
    }
    return amounts;
}

/// `ancestors` has the last account that was listed at each depth.
void send_share_row(const std::vector<std::string_view>& cells, const ShareHeading& heading,
                    std::vector<std::string_view>& ancestors, ShareSink& sink) {
    namespace column = share_column;
    const auto& tres = heading.tres;
    const auto run_seconds = amounts_in<std::uint64_t>(cells[column::run_minutes], tres, 60, 0);
    const auto limits = amounts_in(cells[column::group_minutes], tres, 1, no_tres_limit);
    const auto usage = amounts_in<long double>(cells[column::tres_usage], tres, 60, 0);
    ShareRow row = figures_in(cells);
    row.cluster = cells[column::cluster];
    row.partition = cells[column::partition];
    row.is_user = !cells[column::user].empty();
    row.shares = cells[column::shares] == "parent"
                     ? parent_shares
                     : parse_number<std::uint32_t>(cells[column::shares]);
    row.usage = parse_number<std::uint64_t>(cells[column::usage]);
    row.run_seconds = run_seconds;
    row.group_minutes = limits;
    row.tres_usage = usage;
    const std::string_view indented = cells[column::account];
    const std::size_t depth = std::min(indented.find_first_not_of(' '), indented.size());
    if (row.is_user) {
        row.name = cells[column::user];
        row.parent = indented.substr(depth);
    } else {
        row.name = indented.substr(depth);
        ancestors.resize(depth);
        if (depth > 0) row.parent = ancestors.back();
        ancestors.push_back(row.name);
    }
    sink.add(row);
}

}  // namespace

FiguresCall::FiguresCall(const std::string& cluster)
    : sshare_(cluster, "sshare",
              {"--all", "--noheader", "--parsable2", std::string{figures_format}}) {}

void FiguresCall::read(ShareSink& sink) const {
    sshare_.read([&](std::string_view text) {
        for (const auto& cells : parsable_rows(text, share_column::shares))
            sink.add(figures_in(cells));
    });
}

std::vector<std::string> share_options(const ShareQuery& query) {
    std::vector<std::string> options{
        query.users.empty() ? "--all" : fmt::format("--users={}", fmt::join(query.users, ","))};
    if (!query.accounts.empty()) {
        options.push_back(fmt::format("--accounts={}", fmt::join(query.accounts, ",")));
    }
    return options;
}

void list_shares(const std::string& cluster, const ShareQuery& query, ShareHeading heading,
                 ShareSink& sink) {
    std::vector<std::string> options = share_options(query);
    options.insert(options.end(), {"--noheader", "--parsable2",
                                   std::string{figures_format}.append(further_format)});
    Call{cluster, "sshare", options}.read([&](std::string_view text) {
        const auto rows = parsable_rows(text, share_column::count);
        if (!rows.empty()) {
            for (const std::string_view entry : words_of(rows[0][share_column::run_minutes], ",")) {
                heading.tres.emplace_back(entry.substr(0, entry.rfind('=')));
            }
        }
        sink.begin(heading);
        std::vector<std::string_view> ancestors;
        for (const auto& cells : rows) send_share_row(cells, heading, ancestors, sink);
        sink.end();
    });
}

}  // namespace fairway::commands
