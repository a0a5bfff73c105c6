// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>

// A target is targets/NAME.cpp, with at least one input in seeds/NAME/:
//
//     FUZZ_TARGET(NAME) {
//         static_cast<void>(parse_something(text_of(bytes), "input"));
//     }
//
// It may throw `InputError`. Any other exception is a fault, as is a sanitizer's report.

namespace fairway::fuzz {

using Target = void (*)(std::string_view bytes);

bool add_target(std::string_view name, Target target) noexcept;

/// What a reader gets from a file of these bytes.
[[nodiscard]] std::string text_of(std::string_view bytes);

/// Reports a fault unless `holds`.
void require(bool holds, const char* what);

}  // namespace fairway::fuzz

#define FUZZ_TARGET(name)                                                      \
    namespace fairway::fuzz {                                                  \
    static void fuzz_##name(std::string_view bytes);                           \
    [[maybe_unused]] const bool name##_added = add_target(#name, fuzz_##name); \
    }                                                                          \
    void fairway::fuzz::fuzz_##name(std::string_view bytes)
