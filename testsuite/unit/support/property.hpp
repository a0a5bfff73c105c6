// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <rapidcheck.h>

#include "support/check.hpp"

/// PROPERTY(name) { ...*rc::gen::...; RC_ASSERT(...); } runs on 100 seeded cases.
#define PROPERTY(name)                         \
    static void name##_property();             \
    SCENARIO(name) {                           \
        ck_assert(rc::check(name##_property)); \
    }                                          \
    static void name##_property()
