// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/why/inquiry.hpp"
#include "analysis/why/user/path.hpp"

namespace fairway::why {

/// An association against its share, as a sentence; empty if its figures cannot be seen.
[[nodiscard]] std::string level_sentence(const Inquiry& inquiry, Index association);

/// Of each account on `path` that decides or is over its share, what that does to those in it.
void explain_accounts(const Inquiry& inquiry, const Path& path, Index subject, Answer& answer);

/// With `decimals`, or with as many more as show two digits of a very small `figure`.
[[nodiscard]] std::string small_figure(double figure, int decimals);

/// "picard holds 95% of startrek's usage, and kirk 4.4%."; empty without `users`.
[[nodiscard]] std::string usage_sentence(const Inquiry& inquiry, Index account,
                                         const std::vector<Consumer>& users);

/// The classic formula with an association's figures put in; empty if they cannot be seen.
[[nodiscard]] std::string formula_sentence(const Inquiry& inquiry, Index association);

/// A user's name, or an account's.
[[nodiscard]] const std::string& short_name(const Cluster& cluster, Index association);

}  // namespace fairway::why
