// SPDX-License-Identifier: GPL-2.0-or-later
#include "htcondor_files.hpp"

FUZZ_TARGET(htcondor_config) {
    CondorFiles{text_of(bytes)}.import({});
}
