// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/host_names.hpp"

#include <grp.h>
#include <pwd.h>

namespace fairway {

std::optional<std::string> name_of_user(std::uint32_t id) {
    const passwd* const entry = getpwuid(id);
    return entry != nullptr ? std::optional<std::string>{entry->pw_name} : std::nullopt;
}

std::optional<std::string> name_of_group(std::uint32_t id) {
    const group* const entry = getgrgid(id);
    return entry != nullptr ? std::optional<std::string>{entry->gr_name} : std::nullopt;
}

}  // namespace fairway
