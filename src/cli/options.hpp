// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace fairway::cli {

struct Option {
    /// "-u,--user" for an option, "FILE" for a positional argument.
    std::string names;
    /// What `--help` calls the value; empty for a flag or a positional argument.
    std::string value_name;
    std::string help;
    /// Takes each value as typed. False means that it is not a number of the wanted kind.
    std::function<bool(const std::string&)> take;
    bool is_flag = false;
    bool repeats = false;
    bool is_required = false;

    void required() { is_required = true; }
};

/// What a subcommand accepts. It keeps the parser's headers out of the subcommands' files.
///
/// A target is a `std::string`, a number, a `std::optional` of either, or a `std::vector` of
/// either, which makes the option repeatable. It keeps its value if the option is not given. A
/// returned reference lasts until the next declaration.
class Options {
public:
    void flag(std::string names, bool& target, std::string help);

    template <typename Target>
    // NOLINTNEXTLINE(performance-unnecessary-value-param): it misses moves in a template.
    Option& option(std::string names, std::string value_name, Target& target, std::string help) {
        return all_.emplace_back(Option{
            .names = std::move(names),
            .value_name = std::move(value_name),
            .help = std::move(help),
            .take = [&target](const std::string& text) { return store(text, target); },
            .repeats = is_vector(static_cast<Target*>(nullptr)),
        });
    }

    /// A repeatable option whose values may also be separated by commas.
    Option& list(std::string names, std::string value_name, std::vector<std::string>& target,
                 std::string help);

    /// The next positional argument.
    template <typename Target>
    Option& argument(std::string name, Target& target, std::string help) {
        return option(std::move(name), "", target, std::move(help));
    }

    /// `--json`.
    void json(bool& target) { flag("--json", target, "Print JSON"); }

    [[nodiscard]] const std::vector<Option>& all() const { return all_; }

private:
    template <typename Value>
    static constexpr bool is_vector(const std::vector<Value>* /*target*/) {
        return true;
    }
    static constexpr bool is_vector(const void* /*target*/) { return false; }

    template <typename Value>
    static bool store(const std::string& text, Value& target) {
        if constexpr (std::is_arithmetic_v<Value>) {
            const std::optional<Value> number = parse_number<Value>(text);
            target = number.value_or(target);
            return number.has_value();
        } else {
            target = text;
            return true;
        }
    }
    template <typename Value>
    static bool store(const std::string& text, std::optional<Value>& target) {
        return store(text, target.emplace());
    }
    template <typename Value>
    static bool store(const std::string& text, std::vector<Value>& target) {
        return store(text, target.emplace_back());
    }

    std::vector<Option> all_;
};

}  // namespace fairway::cli
