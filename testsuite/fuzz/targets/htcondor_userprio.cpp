// SPDX-License-Identifier: GPL-2.0-or-later
#include "htcondor_files.hpp"

FUZZ_TARGET(htcondor_userprio) {
    CondorFiles{"GROUP_NAMES = cms, cms.prod"}.import(
        {.cpus = 24,
         .userprio_file = "input",
         .submitters = htcondor::parse_userprio(text_of(bytes), "input")});
}
