// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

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

}  // namespace fairway
