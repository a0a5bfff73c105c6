// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace fairway {

/// As this host's name services have them, LDAP and sssd included; unset for an id with no name.
/// The static program cannot use getpwuid and its like, so all look-ups go through these two.
[[nodiscard]] std::optional<std::string> name_of_user(std::uint32_t id);
[[nodiscard]] std::optional<std::string> name_of_group(std::uint32_t id);

}  // namespace fairway
