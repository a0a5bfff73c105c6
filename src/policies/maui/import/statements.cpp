// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/import/statements.hpp"

#include <fmt/format.h>

#include <set>

#include "base/input_error.hpp"
#include "base/text.hpp"

namespace fairway::maui {
namespace {

constexpr std::string_view blanks = " \t\v\f";

class Scanner {
public:
    Scanner(const SourceFile& source, CfgStatements& result, std::size_t& words)
        : file_(source.name), rest_(source.text), result_(result), words_(words) {}

    void run() {
        while (!rest_.empty()) {
            const bool indented = blanks.find(rest_.front()) != std::string_view::npos;
            if (next_word()) result_.all.push_back(statement(indented));
            note_inclusion(take_until("\n"));
            step();
        }
    }

private:
    void step() {
        if (rest_.empty()) return;
        if (rest_.front() == '\n') ++line_;
        rest_.remove_prefix(1);
    }

    void skip(std::string_view letters) {
        while (!rest_.empty() && letters.find(rest_.front()) != std::string_view::npos) step();
    }

    std::string_view take_until(std::string_view letters) {
        const std::string_view taken = rest_.substr(0, rest_.find_first_of(letters));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    /// Moves to the next word of this statement. A backslash swallows all white space after it,
    /// empty lines too.
    bool next_word() {
        skip(blanks);
        if (rest_.starts_with('\\')) skip("\\ \t\v\f\n");
        if (rest_.empty() || rest_.front() == '\n' || rest_.front() == '#') return false;
        if (++words_ <= most_words) return true;
        throw InputError(
            file_, line_,
            fmt::format("more than the limit of {} words; is it the right file?", most_words));
    }

    CfgStatement statement(bool indented) {
        CfgStatement found{.file = file_, .line = line_, .indented = indented};
        found.name = take_until(" \t\v\f\n#\\=[");
        if (rest_.starts_with('[')) {
            step();
            found.index = trimmed(take_until("]\n#"));
            if (!rest_.starts_with(']') || found.index.size() > longest_index) {
                throw InputError(file_, line_,
                                 fmt::format("a [ needs its ] within {} characters; close it, or "
                                             "start a comment with #",
                                             longest_index));
            }
            step();
        }
        skip(" \t\v\f=");
        while (next_word()) found.words.push_back({std::string{take_until(" \t\v\f\n#\\")}, line_});
        return found;
    }

    void note_inclusion(std::string_view comment) {
        constexpr std::string_view keyword = "#INCLUDE";
        if (!comment.starts_with(keyword)) return;
        comment.remove_prefix(keyword.size());
        if (comment.find_first_of(blanks) != 0) return;
        comment = trimmed(comment);
        const std::string path{comment.substr(0, comment.find_first_of(blanks))};
        if (path.empty()) return;
        if (result_.inclusions.size() == most_files) {
            throw InputError(file_, line_,
                             fmt::format("more than the limit of {} #INCLUDE lines; join the files",
                                         most_files));
        }
        result_.inclusions.push_back({file_, line_, path});
    }

    std::string file_;
    std::string_view rest_;
    CfgStatements& result_;
    std::size_t& words_;
    std::size_t line_ = 1;
};

}  // namespace

CfgStatements read_statements(const SourceFile& first, const FindInclude& find_include) {
    CfgStatements result;
    std::size_t words = 0;
    std::size_t size = first.text.size();
    std::set<std::string> names{first.name};
    Scanner{first, result, words}.run();
    for (std::size_t at = 0; at < result.inclusions.size(); ++at) {
        const Inclusion inclusion = result.inclusions[at];
        const std::optional<SourceFile> source = find_include(inclusion.path);
        if (!source) continue;
        result.inclusions[at].found = true;
        if (!names.insert(source->name).second) {
            throw InputError(inclusion.file, inclusion.line,
                             source->name + " has been read already; remove this #INCLUDE");
        }
        size += source->text.size();
        if (size > size_limit) {
            throw InputError(inclusion.file, inclusion.line,
                             fmt::format("with this file there is more than the limit of {} MiB; "
                                         "is it the right one?",
                                         size_limit / mebibyte));
        }
        Scanner{*source, result, words}.run();
    }
    return result;
}

}  // namespace fairway::maui
