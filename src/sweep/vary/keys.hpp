// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/policy_tables.hpp"

// What `--vary` can set.

namespace fairway::sweep {

enum class KeyScope : std::uint8_t {
    /// A setting of slurm.conf.
    cluster,
    /// An entry of such a setting, as bf_window is of SchedulerParameters.
    entry,
    policy_file,
    account,
    user,
    qos,
    partition,
    node,
};

struct VariedKey {
    KeyScope scope = KeyScope::cluster;
    /// The account, user, QOS, partition or nodes; the setting of an entry; or a line of
    /// fairway.conf, as in "Group:physics". Otherwise empty.
    std::string subject;
    /// As Slurm's manual spells it.
    std::string name;

    /// As reports spell it: "bf_window", "qos:high:Priority".
    [[nodiscard]] std::string text() const;
};

/// A key with one of its values. An empty value takes the setting away.
struct Change {
    VariedKey key;
    std::string value;
};

/// Throws `UsageError`.
[[nodiscard]] VariedKey parse_key(std::string_view typed);

/// Throws `UsageError` or `InputError` if the value is wrong whatever the site. Others are found
/// when the change is made.
void check_value(const Change& change);

/// The text of an `entry`; empty for none.
[[nodiscard]] std::string entry_of(const Change& change);

/// Every key, with NAME for a subject.
[[nodiscard]] std::vector<std::string> varied_keys();

/// Whom a line of fairway.conf is about, such as "Group:physics" or "Pool:gpu:Account:lab"; empty
/// if it holds settings of the whole site.
[[nodiscard]] std::string subject_of(const Record& record);

}  // namespace fairway::sweep
