// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "policies/maui/rank/windows.hpp"

// After the heading, "window START LENGTH TOTAL" lines, each followed by "KIND USAGE NAME" lines.

namespace fairway::maui {
namespace {

constexpr std::string_view saved_heading = "maui windows 1\n";
constexpr std::string_view saved_ending = "end\n";

/// Reads one line word by word.
struct SavedLine {
    std::string_view rest;
    std::size_t number = 0;

    [[noreturn]] void refuse() const {
        throw InputError("the saved fair-share windows", number, "this line is damaged");
    }

    std::string_view word() {
        const std::string_view first = rest.substr(0, rest.find(' '));
        rest.remove_prefix(std::min(first.size() + 1, rest.size()));
        return first;
    }

    template <typename Number>
    Number amount(Number lowest, Number highest) {
        const auto value = parse_number<Number>(word());
        if (!value || *value < lowest || *value > highest) refuse();
        return *value;
    }

    Seconds seconds(std::int64_t lowest) { return Seconds{amount(lowest, std::int64_t{1} << 41)}; }
    Usage usage() { return amount(0.0, 1e100); }
};

}  // namespace

std::string save_windows(const std::map<Time, UsageWindow>& windows) {
    if (windows.empty()) return {};
    std::string text{saved_heading};
    for (const auto& [start, window] : windows) {
        fmt::format_to(std::back_inserter(text), "window {} {} {}\n", to_epoch(start),
                       window.length.count(), window.total);
        for (const KindName& kind : kinds) {
            for (const auto& [name, usage] : window.usage[kind.id]) {
                if (name.find('\n') != std::string::npos) continue;
                fmt::format_to(std::back_inserter(text), "{} {} {}\n", kind.name, usage, name);
            }
        }
    }
    return text.append(saved_ending);
}

std::map<Time, UsageWindow> parse_saved_windows(std::string_view saved) {
    std::map<Time, UsageWindow> windows;
    if (saved.empty()) return windows;
    std::vector<std::string_view> lines = split(saved, '\n');
    if (!saved.starts_with(saved_heading) || !saved.ends_with(saved_ending) ||
        lines[lines.size() - 2] != "end") {
        throw InputError("the saved fair-share windows", 0,
                         "they are cut short, or from another policy or a newer release");
    }
    UsageWindow* window = nullptr;
    for (std::size_t at = 1; at + 2 < lines.size(); ++at) {
        SavedLine line{lines[at], at + 1};
        const std::string_view type = line.word();
        if (type == "window") {
            window = &windows[Time{line.seconds(0)}];
            window->length = line.seconds(1);
            window->total = line.usage();
            continue;
        }
        const auto* const kind = std::ranges::find(kinds, type, &KindName::name);
        if (kind == kinds.end() || window == nullptr) line.refuse();
        const Usage usage = line.usage();
        window->usage[kind->id][std::string{line.rest}] = usage;
    }
    return windows;
}

}  // namespace fairway::maui
