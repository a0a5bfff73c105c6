// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/import/configuration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <system_error>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "model/credentials.hpp"

namespace fairway::htcondor {
namespace {

using Path = std::filesystem::path;

/// The release of HTCondor that `if version` compares.
constexpr std::array<int, 3> assumed_version{25, 0, 0};

/// Of a test such as ">= 8.1", in which parts that are left out match any.
std::optional<bool> version_holds(std::string_view test) {
    const std::string_view relation = test.substr(0, test.find_first_not_of("<>=!"));
    const auto parts = split(trimmed(test.substr(relation.size())), '.');
    if (relation.empty() || parts.size() > assumed_version.size()) return std::nullopt;
    auto wanted = assumed_version;
    for (std::size_t at = 0; at < parts.size(); ++at) {
        const auto number = parse_number<int>(parts[at]);
        if (!number) return std::nullopt;
        wanted.at(at) = *number;
    }
    const char outcome = assumed_version == wanted ? '=' : (assumed_version < wanted ? '<' : '>');
    return (relation.find(outcome) != std::string_view::npos) != relation.starts_with('!');
}

std::optional<bool> condition_holds(std::string_view text, const Macros& macros) {
    if (text.empty()) return false;
    const std::string_view word = text.substr(0, text.find_first_of(" \t<>=!"));
    const std::string_view rest = trimmed(text.substr(word.size()));
    if (equal_ignoring_case(word, "version")) return version_holds(rest);
    if (equal_ignoring_case(word, "defined")) {
        return macros.defined(rest) || truth_word(rest).has_value() ||
               parse_number<double>(rest).has_value();
    }
    if (const auto truth = truth_word(text)) return truth;
    if (const auto number = classad_number(text)) return *number != 0;
    return std::nullopt;
}

/// The `if` statements of one file. Its members throw `InputError`.
class Branches {
public:
    explicit Branches(std::string file) : file_(std::move(file)) {}

    /// `statement` is one of if, elif, else and endif.
    void follow(const Statement& statement, Macros& macros) {
        using Kind = Statement::Kind;
        if (statement.kind == Kind::if_)
            open_.push_back({.line = statement.line, .decided = !active()});
        if (open_.empty() || (open_.back().had_else && statement.kind != Kind::endif)) {
            throw InputError(file_, statement.line,
                             "this " + statement.name + " belongs to no if; add one, or remove it");
        }
        if (statement.kind == Kind::endif) return open_.pop_back();
        Branch& branch = open_.back();
        branch.had_else = statement.kind == Kind::else_;
        if (branch.had_else && !statement.value.empty() && !statement.value.starts_with('#')) {
            throw InputError(file_, statement.line, "else takes no condition; write elif");
        }
        branch.active = !branch.decided && (branch.had_else || holds(statement, macros));
        branch.decided = branch.decided || branch.active;
    }

    [[nodiscard]] bool active() const { return open_.empty() || open_.back().active; }

    /// At the end of the file.
    void finish() const {
        if (!open_.empty())
            throw InputError(file_, open_.back().line, "this if never ends; add endif");
    }

private:
    struct Branch {
        std::size_t line = 0;
        bool active = false;
        /// No later branch of this `if` can be taken.
        bool decided = false;
        bool had_else = false;
    };

    [[nodiscard]] bool holds(const Statement& statement, Macros& macros) const {
        const Macros::Id id =
            macros.list({file_, statement.line, statement.name + ' ' + statement.value});
        const std::string expanded = macros.expand(statement.value, id);
        const bool negated = expanded.starts_with('!');
        const auto truth =
            condition_holds(trimmed(std::string_view{expanded}.substr(negated ? 1 : 0)), macros);
        if (!truth) macros.fail(id, "give defined NAME, version >= 8.1, a boolean or a number");
        macros.settle(id, Fate::mapped, *truth != negated ? "it holds" : "it does not hold");
        return *truth != negated;
    }

    std::string file_;
    std::vector<Branch> open_;
};

/// What HTCondor passes over in a folder, by default.
bool is_passed_over(std::string_view name) {
    const auto endings = {"~",       ".pl",       ".py",        ".sh",     ".rpmsave",
                          ".rpmnew", ".dpkg-old", ".dpkg-dist", ".cfsaved"};
    return name.starts_with('.') || name.starts_with('#') ||
           std::ranges::any_of(endings, [&](const char* end) { return name.ends_with(end); });
}

/// The output of condor_config_val already has what the local files set.
bool is_dump(std::string_view text) {
    text = trimmed(text);
    return text.starts_with("# condor_config_val $Condor") ||
           text.starts_with("# Configuration from ");
}

class ConfigurationReader {
public:
    ConfigurationReader(const std::string& path, const ConfigFiles& files)
        : files_(files), home_(Path{path}.parent_path()) {
        macros_.preset("CONFIG_ROOT", home_.empty() ? "." : home_.string());
        preset_built_in(macros_);
        if (!read_folder(path)) read_file(path, 0);
        // A local file may name further ones.
        while (read_locals("LOCAL_CONFIG_DIR") || read_locals("LOCAL_CONFIG_FILE")) {
        }
        macros_.adopt_local_name(local_name_of("NEGOTIATOR", macros_));
    }

    Macros take() && { return std::move(macros_); }

private:
    bool read_folder(const std::string& path) {
        auto names = files_.names_in(path);
        if (!names) return false;
        std::sort(names->begin(), names->end());
        for (const std::string& name : *names) {
            const std::string file = (Path{path} / name).lexically_normal();
            if (!is_passed_over(name) && files_.is_file(file) && !read_.contains(file))
                read_file(file, 0);
        }
        return true;
    }

    /// Whether there was anything new to read.
    bool read_locals(std::string_view setting) {
        const auto given = macros_.find(setting);
        if (!given || !followed_.emplace(given->id, given->value).second) return false;
        macros_.settle(given->id, Fate::mapped, "what it names was read");
        if (is_dump_) return true;
        if (given->value.ends_with('|')) {
            refuse_program(given->id);
            return true;
        }
        const auto required = macros_.find("REQUIRE_LOCAL_CONFIG_FILE");
        const bool needed =
            setting.ends_with("DIR") || !required || truth_word(required->value).value_or(true);
        for (const std::string_view item : words_of(given->value, list_gaps)) {
            const auto path = locate(item, home_, given->id, needed);
            if (path && !read_folder(*path) && !read_.contains(*path)) read_file(*path, 0);
        }
        return true;
    }

    /// A configuration is often a copy, whose files name each other by their old paths.
    std::optional<std::string> locate(std::string_view name, const Path& folder, Macros::Id where,
                                      bool needed) {
        if (++named_ > configuration_file_limit) {
            macros_.fail(where, fmt::format("more than {} files are named; merge some",
                                            configuration_file_limit));
        }
        const Path written = Path{name}.lexically_normal();
        const auto exists = [&](const Path& path) {
            return files_.is_file(path) || files_.names_in(path);
        };
        for (const Path& path : {(folder / written).lexically_normal(), written}) {
            if (exists(path)) return path;
        }
        constexpr std::size_t longest_path = 4096;
        std::string_view tail = written.native();
        for (std::size_t slash = 0;
             tail.size() < longest_path && (slash = tail.find('/')) < tail.size() - 1;) {
            tail.remove_prefix(slash + 1);
            std::string copy = (home_ / tail).lexically_normal();
            if (!exists(copy)) continue;
            macros_.warn("file-moved", where,
                         fmt::format("There is no {}, so {} was read in its place.", name, copy));
            return copy;
        }
        macros_.settle(where, Fate::not_mappable, fmt::format("{} was not found", excerpt(name)));
        if (needed) {
            macros_.warn("file-missing", where,
                         fmt::format("{} was not found, so its settings are missing. Copy it "
                                     "beside the main file, or import on the central manager.",
                                     excerpt(name)));
        }
        return std::nullopt;
    }

    void refuse_program(Macros::Id where) {
        macros_.settle(where, Fate::not_mappable, "it runs a program, which an import never does");
        macros_.warn(
            "program-not-run", where,
            "The settings that this program prints are missing. Import the output of "
            "condor_config_val -negotiator -summary, or put the program's output in its place.");
    }

    void read_file(const std::string& path, int depth) {
        const std::string file = input_name(path);
        const std::string text = files_.text(path);
        read_.insert(Path{path}.lexically_normal());
        bytes_ += text.size();
        if (files_read_ == 0) is_dump_ = is_dump(text);
        if (++files_read_ > configuration_file_limit || bytes_ > configuration_size_limit) {
            throw InputError(
                file, 0,
                fmt::format(
                    "the configuration passes {} files or {} MiB here; is it the right one?",
                    configuration_file_limit, configuration_size_limit / mebibyte));
        }
        Branches branches{file};
        for (const Statement& statement : split_statements(text, file)) {
            ImportedSetting listed{file, statement.line, statement.name, statement.value};
            if (statement.kind >= Statement::Kind::if_) {
                branches.follow(statement, macros_);
            } else if (branches.active()) {
                obey(statement, std::move(listed), depth);
            } else {
                macros_.settle(macros_.list(std::move(listed)), Fate::no_effect,
                               "it is in a branch of an if that is not taken");
            }
        }
        branches.finish();
    }

    void obey(const Statement& statement, ImportedSetting listed, int depth) {
        if (statement.kind == Statement::Kind::assignment) {
            const Macros::Id id = macros_.assign(std::move(listed));
            if (!statement.interrupted) return;
            return macros_.warn(
                "comment-in-value", id,
                "A comment inside this continued value does not end in a backslash. HTCondor cuts "
                "the value short there and garbles it; the import passes over the comment. Check "
                "the value in this report.");
        }
        const Macros::Id id = macros_.list(std::move(listed));
        if (statement.kind == Statement::Kind::include) return include(statement, id, depth);
        if (statement.kind == Statement::Kind::message) {
            if (equal_ignoring_case(statement.name, "error")) {
                macros_.fail(id, fmt::format("HTCondor stops here with {}; mend what that asks for",
                                             excerpt(statement.value)));
            }
            return macros_.settle(id, Fate::no_effect, "it only prints a message");
        }
        const std::string category = lower_case(words_of(statement.name, list_gaps).back());
        if (category == "role" || category == "security") {
            return macros_.settle(id, Fate::not_mappable, "it does not concern priorities");
        }
        macros_.settle(id, Fate::not_mappable, "it stands for text that is built into HTCondor");
        macros_.warn("template-not-read", id,
                     "What this template sets is missing. If it concerns groups or priorities, "
                     "import the output of condor_config_val -negotiator -summary.");
    }

    void include(const Statement& statement, Macros::Id id, int depth) {
        const std::string words = lower_case(statement.name);
        if (words.find("command") != std::string::npos || statement.value.ends_with('|'))
            return refuse_program(id);
        if (depth >= include_depth_limit) {
            macros_.fail(id,
                         fmt::format("includes form a loop or more than {} levels; correct them",
                                     include_depth_limit));
        }
        const auto path = locate(macros_.expand(statement.value, id),
                                 Path{macros_.setting(id).file}.parent_path(), id,
                                 words.find("ifexist") == std::string::npos);
        if (!path) return;
        if (!files_.is_file(*path)) macros_.fail(id, "it names a folder; name a file");
        macros_.settle(id, Fate::mapped, "what it names was read");
        read_file(*path, depth + 1);
    }

    const ConfigFiles& files_;
    Path home_;
    Macros macros_;
    std::set<std::string> read_;
    std::set<std::pair<Macros::Id, std::string>> followed_;
    bool is_dump_ = false;
    std::size_t files_read_ = 0;
    std::size_t named_ = 0;
    std::size_t bytes_ = 0;
};

}  // namespace

bool ConfigFiles::is_file(const std::string& path) const {
    std::error_code ignored;
    return path != "-" && std::filesystem::is_regular_file(path, ignored);
}

std::string ConfigFiles::text(const std::string& path) const {
    return read_text_file(path, configuration_size_limit);
}

std::optional<std::vector<std::string>> ConfigFiles::names_in(const std::string& path) const {
    std::error_code failure;
    if (!std::filesystem::is_directory(path, failure)) return std::nullopt;
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator{path, failure}) {
        names.push_back(entry.path().filename());
    }
    if (failure) throw InputError(path, 0, "cannot read it: " + failure.message());
    return names;
}

Macros read_configuration(const std::string& path, const ConfigFiles& files) {
    return ConfigurationReader{path, files}.take();
}

}  // namespace fairway::htcondor
