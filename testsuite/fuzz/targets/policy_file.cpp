// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/policy_file.hpp"

#include "target.hpp"

FUZZ_TARGET(policy_file) {
    for (const Record& record : parse_policy_file(text_of(bytes), "input").records) {
        require(!record.empty() && record.front().line > 0, "a record has a key and a line");
    }
}
