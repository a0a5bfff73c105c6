// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/rank/rules.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fairway::maui {

Index Credentials::position(const std::string& name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? 0 : found->second;
}

Index Credentials::add(const std::string& name, std::size_t line) {
    Index found = position(name);
    if (found == 0 && name != default_name) {
        found = positions_[name] = static_cast<Index>(entries_.size());
        entries_.push_back({.name = name});
    }
    if (entries_[found].line == 0) entries_[found].line = line;
    return found;
}

std::string canonical_name(Kind kind, std::string_view name) {
    return folds_case(kind) && name != default_name ? lower_case(name) : std::string{name};
}

bool Rules::weighs_usage() const {
    return windows.metric != Metric::none &&
           std::ranges::any_of(
               kinds, [this](const KindName& kind) { return weight(share_factor(kind.id)) != 0; });
}

}  // namespace fairway::maui
