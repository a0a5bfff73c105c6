// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/slurm_conf/site_lines.hpp"

#include "base/text.hpp"
#include "config/slurm_values.hpp"

namespace fairway {

bool SiteLines::enter(const SiteLine& line) {
    // A default is read again for each line below it, so its length multiplies.
    constexpr std::size_t longest_default = 4096;
    const bool is_default = equal_ignoring_case(line.front().value, "DEFAULT");
    current_.clear();
    for (const Written& setting : line) {
        if (is_default && setting.value.size() > longest_default) {
            refuse(setting, "longer than the limit of 4096 bytes on a DEFAULT line");
        } else {
            (is_default ? defaults_ : current_)[lower_case(setting.key)] = &setting;
        }
    }
    return !is_default;
}

const Written* SiteLines::find(const std::string& key) const {
    for (const auto* const settings : {&current_, &defaults_}) {
        const auto found = settings->find(key);
        if (found != settings->end()) return found->second;
    }
    return nullptr;
}

std::uint64_t SiteLines::number(const std::string& key, std::uint64_t otherwise,
                                std::uint64_t largest) {
    read(key, [&](std::string_view text) { otherwise = slurm_number(text, largest); });
    return otherwise;
}

void SiteLines::refuse(const Written& setting, const std::string& cause) {
    errors_->emplace_back(setting.origin.file, setting.origin.line, setting.key + ": " + cause);
    // A bad default is reported once, not for every line that takes it.
    const auto found = defaults_.find(lower_case(setting.key));
    if (found != defaults_.end() && found->second == &setting) defaults_.erase(found);
}

}  // namespace fairway
