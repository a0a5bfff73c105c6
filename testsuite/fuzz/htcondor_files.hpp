// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>

#include "base/input_error.hpp"
#include "config/policy_file.hpp"
#include "policies/htcondor/import/translation.hpp"
#include "policies/htcondor/rank/config.hpp"
#include "report/import/import_files.hpp"
#include "target.hpp"

namespace fairway::fuzz {

/// What follows a form feed is the text of every other file, so that no real one is opened.
class CondorFiles final : public htcondor::ConfigFiles {
public:
    explicit CondorFiles(std::string text) : text_(std::move(text)) {}

    [[nodiscard]] bool is_file(const std::string& path) const override {
        return path.ends_with("conf");
    }

    [[nodiscard]] std::string text(const std::string& path) const override {
        const auto cut = std::min(text_.find('\f'), text_.size());
        return path == "input" ? text_.substr(0, cut) : text_.substr(cut);
    }

    [[nodiscard]] std::optional<std::vector<std::string>> names_in(
        const std::string& path) const override {
        if (!path.ends_with(".d")) return std::nullopt;
        return std::vector<std::string>{"b.conf", "a.conf~"};
    }

    /// Whatever was imported, the plugin must be able to read.
    void import(const htcondor::PoolFacts& facts) const {
        const Import import = htcondor::translate("input", *this, facts);
        try {
            static_cast<void>(
                htcondor::parse_config(parse_policy_file(policy_file_text(import), "output")));
        } catch (const InputError& failure) {
            require(false, failure.what());
        }
        for (const ImportedSetting& setting : import.settings)
            require(!setting.note.empty(), "a note for each setting");
    }

private:
    std::string text_;
};

}  // namespace fairway::fuzz
