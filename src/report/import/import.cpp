// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/import/import.hpp"

#include <algorithm>

#include "model/credentials.hpp"

namespace fairway {

std::string_view name_of(Fate fate) {
    switch (fate) {
        case Fate::mapped: return "mapped";
        case Fate::approximated: return "approximated";
        case Fate::not_mappable: return "not_mappable";
        case Fate::no_effect: break;
    }
    return "no_effect";
}

void drop_credentials(Import& import) {
    for (ImportedSetting& setting : import.settings) {
        if (setting.is_carried_over() || setting.value.empty()) continue;
        // In USERCFG[passos] MAXPE, what stands in brackets is someone's name.
        const std::string& name = setting.name;
        const std::string key =
            name.substr(0, name.find('[')) + name.substr(std::min(name.find(']'), name.size()));
        setting.value = without_credentials(key, setting.value);
    }
}

bool is_slurm_name(std::string_view name) {
    constexpr std::size_t longest = 200;
    constexpr std::string_view allowed =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@-";
    return !name.empty() && name.size() <= longest && !name.starts_with('-') &&
           name.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace fairway
