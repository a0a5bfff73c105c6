// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text_file.hpp"
#include "cli/command.hpp"
#include "cli/import/htcondor/translate.hpp"
#include "cli/import/importer.hpp"
#include "cli/options.hpp"

namespace fairway::cli {
namespace {

class HtcondorImporter final : public Importer {
public:
    void declare(CLI::App& app) override {
        app.add_option("--userprio", userprio_,
                       "Users and their factors, from condor_userprio -allusers -long")
            ->type_name("FILE");
        add_number(app, "--cpus", cpus_, "The pool's CPUs, to turn quotas into limits");
    }

    [[nodiscard]] Import read(const std::string& path) const override {
        if (cpus_ == 0U) throw UsageError("--cpus needs a number above 0");
        if (path == "-" && userprio_ == "-") {
            throw UsageError("only one of the two files can be standard input");
        }
        htcondor::PoolFacts facts{.cpus = cpus_};
        if (userprio_) {
            facts.userprio_file = input_name(*userprio_);
            facts.submitters = htcondor::parse_userprio(
                read_text_file(*userprio_, htcondor::userprio_size_limit), facts.userprio_file);
        }
        return htcondor::translate(path, htcondor::files_on_disk(), facts);
    }

private:
    std::optional<std::string> userprio_;
    std::optional<std::uint32_t> cpus_;
};

const ImporterRegistration htcondor_registration{"htcondor", make_importer<HtcondorImporter>};

}  // namespace
}  // namespace fairway::cli
