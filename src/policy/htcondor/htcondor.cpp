// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/htcondor/htcondor.hpp"

#include "model/input_error.hpp"

namespace fairway::htcondor {

std::unique_ptr<Policy> make_policy(const PolicyTables& tables) {
    throw InputError(tables.file, 0, "htcondor is not part of this build");
}

}  // namespace fairway::htcondor
