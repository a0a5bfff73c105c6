// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/maui/maui.hpp"

#include "model/input_error.hpp"

namespace fairway::maui {

std::unique_ptr<Policy> make_policy(const PolicyTables& tables) {
    throw InputError(tables.file, 0, "maui is not part of this build");
}

}  // namespace fairway::maui
