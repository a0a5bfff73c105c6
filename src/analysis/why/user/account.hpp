// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/why/user/user.hpp"

namespace fairway::why {

/// A user's association or an account, somewhere under the account that was asked about.
struct AccountMember {
    Index association = no_index;
    /// 0 for a direct member.
    std::size_t depth = 0;
    /// Of the whole account's usage, 0 to 1; NaN if that cannot be seen.
    double part = 0;
};

/// Where an account stands, and who is in it.
struct AccountStanding : Answer {
    Index association = no_index;
    Path path;
    /// Each account is followed by its own members, and of siblings the best comes first.
    std::vector<AccountMember> members;
    std::vector<Consumer> heaviest;
};

struct AccountsAnswer : Answer {
    /// Never empty.
    std::vector<AccountStanding> accounts;
    /// The caller's own associations in those accounts, best first.
    std::vector<StandingAnswer> own;
};

/// `typed` is not empty. Throws as `find_accounts` does.
[[nodiscard]] AccountsAnswer explain_account_standings(const Inquiry& inquiry,
                                                       const std::vector<std::string>& typed);

}  // namespace fairway::why
