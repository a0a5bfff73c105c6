// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Check's assertions, with tests that register themselves. CK_RUN_CASE=name runs one of them.

#include <check.h>
// An old macro of Check's, which collides with std::ios::fail.
#undef fail

#include <cmath>
#include <exception>
#include <string>
#include <string_view>

namespace fairway::test {

/// Adds a test to the executable's suite.
bool add_test(const TTest* test) noexcept;

inline void expect_text(std::string_view actual, std::string_view expected) {
    ck_assert_msg(actual == expected, "got '%s', expected '%s'", std::string{actual}.c_str(),
                  std::string{expected}.c_str());
}

inline void expect_contains(std::string_view text, std::string_view part) {
    ck_assert_msg(text.find(part) != std::string_view::npos, "'%s' does not contain '%s'",
                  std::string{text}.c_str(), std::string{part}.c_str());
}

/// The message of the exception that `action` must throw.
template <typename Action>
std::string failure_of(Action action) {
    try {
        action();
    } catch (const std::exception& failure) {
        return failure.what();
    }
    ck_abort_msg("nothing was thrown");
    return {};
}

}  // namespace fairway::test

/// SCENARIO(name) { ...ck_assert... }
#define SCENARIO(name)                                                                       \
    static void name##_body(int);                                                            \
    static const TTest name##_test{#name, name##_body, __FILE__, __LINE__};                  \
    [[maybe_unused]] static const bool name##_added = fairway::test::add_test(&name##_test); \
    static void name##_body(int)

#define EXPECT_NEAR(actual, expected, tolerance)                                                 \
    ck_assert_msg(std::abs((actual) - (expected)) <= (tolerance), "%s is %.15g, expected %.15g", \
                  #actual, static_cast<double>(actual), static_cast<double>(expected))
