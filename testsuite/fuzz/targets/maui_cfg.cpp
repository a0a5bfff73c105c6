// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/input_error.hpp"
#include "config/policy_file.hpp"
#include "policies/maui/import/steps.hpp"
#include "policies/maui/report/report.hpp"
#include "report/import/import_files.hpp"
#include "target.hpp"

// What follows a form feed is a window of history. Whatever is imported must load.
FUZZ_TARGET(maui_cfg) {
    const std::string text = text_of(bytes);
    const std::size_t cut = text.find('\f');
    maui::ImportOptions options{.rejoin = text.size() % 2 == 0};
    if (cut != std::string::npos) options.history[no_time] = {"FS.0", text.substr(cut + 1)};
    const auto include = [](const std::string& path) {
        return std::optional{maui::SourceFile{path, "USERCFG[b] PRIORITY=2 QDEF=hi\n"}};
    };
    const Import import = maui::import_maui(
        "input", maui::read_statements({"input", text.substr(0, cut)}, include), options);

    for (const ImportedSetting& setting : import.settings) {
        require(!setting.note.empty(), "each setting says what became of it");
    }
    for (const AccountCommand& command : import.accounts) {
        for (const std::string& word : command.words) {
            require(word.find_first_of(" '\"$`;\\\n") == std::string::npos, "plain words");
        }
    }
    try {
        const PolicyTables tables = parse_policy_file(policy_file_text(import), "output");
        static_cast<void>(maui::review_rules(maui::parse_rules(tables)));
    } catch (const InputError& refusal) {
        require(false, refusal.what());
    }
}
