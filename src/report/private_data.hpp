// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "model/snapshot.hpp"

namespace fairway {

/// What a report that is made to be published leaves out, whoever runs it. Its readers are
/// ordinary users, and none of them is the one whose own rows PrivateData would let through.
struct PrivateData {
    bool accounts = false;
    bool jobs = false;
    bool nodes = false;
    bool partitions = false;
    bool reservations = false;
    bool usage = false;
    bool users = false;

    /// Under `usage`, sshare gives no row of an account or of another user, nor their shares.
    [[nodiscard]] bool hides_accounts() const { return accounts || usage; }
    [[nodiscard]] bool hides_users() const { return users || usage; }
    /// What is left out, as sentences for the reader.
    [[nodiscard]] std::vector<std::string> sentences() const;
};

/// By the snapshot's PrivateData setting; nothing, if it has none.
[[nodiscard]] PrivateData private_data_of(const Snapshot& snapshot);

}  // namespace fairway
