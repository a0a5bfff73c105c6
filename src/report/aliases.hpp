// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"

namespace fairway {

enum class LetterCase : std::uint8_t { ignored, counts };

/// Numbers the names of one kind in the order in which they are met.
class Aliases {
public:
    /// `kept` is the name that every cluster has.
    Aliases(std::string stem, LetterCase letter_case, const std::string& kept = "")
        : stem_(std::move(stem)), letter_case_(letter_case), given_{{"", ""}, {kept, kept}} {}

    [[nodiscard]] bool knows(std::string_view name) const { return given_.contains(key(name)); }

    /// Settles the alias of a name that has not been met.
    void choose(std::string_view name, std::string alias) {
        given_.emplace(key(name), std::move(alias));
    }

    [[nodiscard]] std::string operator()(std::string_view name) {
        const auto [found, is_new] = given_.try_emplace(key(name));
        if (is_new) found->second = stem_ + std::to_string(++count_);
        return found->second;
    }

    void replace(std::string& name) { name = (*this)(name); }

private:
    [[nodiscard]] std::string key(std::string_view name) const {
        return letter_case_ == LetterCase::ignored ? lower_case(name) : std::string{name};
    }

    std::string stem_;
    LetterCase letter_case_;
    std::unordered_map<std::string, std::string> given_;
    std::size_t count_ = 0;
};

/// The names that both a snapshot's tables and its fairway.conf can hold.
struct SiteAliases {
    Aliases users{"user", LetterCase::ignored, "root"};
    Aliases accounts{"account", LetterCase::ignored, "root"};
    Aliases groups{"group", LetterCase::counts};
    Aliases partitions{"partition", LetterCase::counts};
    Aliases qos{"qos", LetterCase::ignored, "normal"};
    Aliases pools{"pool", LetterCase::ignored, "default"};
};

}  // namespace fairway
