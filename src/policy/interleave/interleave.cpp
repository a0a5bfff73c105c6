// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/interleave/interleave.hpp"

#include "model/input_error.hpp"

namespace fairway::interleave {

std::unique_ptr<Policy> make_policy() {
    throw InputError("slurm.conf", 0, "interleave is not part of this build");
}

}  // namespace fairway::interleave
