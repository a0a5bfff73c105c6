// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "base/usage_error.hpp"
#include "policies/htcondor/import/translation.hpp"
#include "report/import/import.hpp"

namespace fairway::htcondor {
namespace {

Import read_pool(const std::string& path, const ImportArguments& arguments) {
    PoolFacts facts;
    if (const auto cpus = arguments.find("--cpus"); cpus != arguments.end()) {
        facts.cpus = parse_number<std::uint32_t>(cpus->second);
        if (facts.cpus.value_or(0) == 0) throw UsageError("--cpus needs a number above 0");
    }
    if (const auto userprio = arguments.find("--userprio"); userprio != arguments.end()) {
        if (path == "-" && userprio->second == "-")
            throw UsageError("only one of the two files can be standard input");
        facts.userprio_file = input_name(userprio->second);
        facts.submitters = parse_userprio(read_text_file(userprio->second, userprio_size_limit),
                                          facts.userprio_file);
    }
    return translate(path, files_on_disk(), facts);
}

}  // namespace

Importer importer() {
    return {
        {{"--userprio", "FILE", "Users and their factors, from condor_userprio -allusers -long"},
         {"--cpus", "N", "The pool's CPUs, to turn quotas into limits"}},
        read_pool};
}

}  // namespace fairway::htcondor
