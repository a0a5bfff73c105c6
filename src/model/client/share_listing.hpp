// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fairway {

/// sshare's columns, in the order in which it tries an abbreviation against them.
enum class ShareField : std::uint8_t {
    account,
    cluster,
    effective_usage,
    fair_share,
    group_minutes,
    tres_usage,
    id,
    level_fs,
    norm_shares,
    norm_usage,
    partition,
    shares,
    usage,
    run_minutes,
    user,
};

struct ShareColumn {
    ShareField field;
    std::string_view heading;
    /// In characters; negative for a column that is aligned left.
    int width;
};

/// Indexed by `ShareField`.
inline constexpr std::array<ShareColumn, 15> share_columns{{
    {ShareField::account, "Account", -20},
    {ShareField::cluster, "Cluster", 10},
    {ShareField::effective_usage, "EffectvUsage", 13},
    {ShareField::fair_share, "FairShare", 10},
    {ShareField::group_minutes, "GrpTRESMins", 30},
    {ShareField::tres_usage, "GrpTRESRaw", 30},
    {ShareField::id, "ID", 6},
    {ShareField::level_fs, "LevelFS", 10},
    {ShareField::norm_shares, "NormShares", 11},
    {ShareField::norm_usage, "NormUsage", 11},
    {ShareField::partition, "Partition", 12},
    {ShareField::shares, "RawShares", 10},
    {ShareField::usage, "RawUsage", 11},
    {ShareField::run_minutes, "TRESRunMins", 30},
    {ShareField::user, "User", 10},
}};

/// Which associations to list. Names are compared without letter case; none means all.
struct ShareQuery {
    std::vector<std::string> accounts;
    /// Accounts are listed whichever users are asked for.
    std::vector<std::string> users;
    /// Whether `ShareRow::tres_usage` is needed. It is the costliest part of a reply to read.
    bool tres_usage = false;
};

/// Where the FairShare column comes from.
enum class FactorSource : std::uint8_t {
    /// `ShareRow::fair_share`, for users only.
    users,
    /// `ShareRow::fair_share`, for accounts too.
    all_rows,
    /// The classic formula, applied to each row by whoever prints it.
    formula,
};

/// What holds for every row of a listing.
struct ShareHeading {
    std::string cluster;
    /// Such as "22.05.8"; empty if unknown.
    std::string slurm_version;
    bool fair_tree = true;
    FactorSource factor = FactorSource::users;
    std::uint32_t dampening = 1;
    std::vector<std::string> tres;
};

/// In `ShareRow::group_minutes`, a TRES with no limit.
inline constexpr std::uint64_t no_tres_limit = ~std::uint64_t{0};

/// One line of sshare. It refers to its source's memory, and lasts only for the call that gets it.
struct ShareRow {
    std::optional<std::uint32_t> id;
    std::string_view cluster;
    /// The user's name, or the account's.
    std::string_view name;
    /// A user's account, or an account's parent; empty for the root.
    std::string_view parent;
    std::string_view partition;
    bool is_user = false;
    /// May be `parent_shares`.
    std::optional<std::uint32_t> shares;
    std::optional<std::uint64_t> usage;
    std::optional<double> norm_shares;
    std::optional<double> norm_usage;
    std::optional<double> effective_usage;
    std::optional<double> fair_share;
    std::optional<double> level_fs;
    /// These three are indexed like `ShareHeading::tres`, or empty.
    std::span<const std::uint64_t> run_seconds;
    std::span<const std::uint64_t> group_minutes;
    /// In TRES-seconds.
    std::span<const long double> tres_usage;
};

/// Takes a listing row by row, parents first, so that nobody has to hold all of it.
class ShareSink {
public:
    virtual ~ShareSink() = default;

    virtual void begin(const ShareHeading& heading) = 0;
    virtual void add(const ShareRow& row) = 0;
    virtual void end() = 0;
};

}  // namespace fairway
