// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/sbatch/submission.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <stdexcept>
#include <utility>

#include "base/closest_name.hpp"
#include "base/input_error.hpp"
#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "base/wording.hpp"
#include "model/credentials.hpp"

namespace fairway::sbatch {
namespace {

[[noreturn]] void refuse_word(const std::string& file, const Word& word, const std::string& cause) {
    if (word.line > 0) throw InputError(file, word.line, cause);
    throw UsageError(cause);
}

/// Reads options as getopt_long does, up to the first word that is none.
class WordReader {
public:
    WordReader(const std::vector<Word>& words, std::string file, std::vector<std::string> known)
        : words_(words), file_(std::move(file)), known_(std::move(known)) {
        for (const Option& option : options()) known_.push_back(fmt::format("--{}", option.name));
    }

    /// Returns the position of that word.
    std::size_t read() {
        while (next_ < words_.size()) {
            const Word& word = words_[next_];
            if (word.text == ":" || (word.line > 0 && is_among(word.text, {"hetjob", "packjob"}))) {
                refuse_word(file_, word,
                            "a heterogeneous job is not taken as a whole; give the options of one "
                            "part at a time");
            }
            if (word.text.size() < 2 || word.text.front() != '-') break;
            ++next_;
            if (word.text == "--") break;
            word.text.starts_with("--") ? read_long(word) : read_short(word);
        }
        return next_;
    }

    std::vector<Given> given;
    /// A script's options that are not sbatch's own, nor slips for them.
    std::vector<std::string> unknown;

private:
    void read_long(const Word& word) {
        const std::size_t equals = word.text.find('=');
        const std::string typed = word.text.substr(0, equals);
        const Option* const option = find_long(word, typed);
        if (option == nullptr) return unknown.push_back(excerpt(typed));
        if (equals == std::string::npos) return take_next(*option, word);
        if (option->argument == Argument::none) refuse_word(file_, word, typed + " takes no value");
        given.push_back({option, {word.text.substr(equals + 1), word.line}});
    }

    /// A name may be cut short while only one begins so.
    [[nodiscard]] const Option* find_long(const Word& word, const std::string& typed) const {
        const std::string_view name = std::string_view{typed}.substr(2);
        const Option* found = nullptr;
        std::vector<std::string> fitting;
        for (const Option& option : options()) {
            if (option.name == name) return &option;
            if (!option.name.starts_with(name)) continue;
            found = &option;
            fitting.push_back(fmt::format("--{}", option.name));
        }
        if (fitting.size() > 1) {
            refuse_word(file_, word,
                        fmt::format("{} fits {}; write it out", excerpt(typed), listed(fitting)));
        }
        if (found != nullptr) return found;
        const std::string hint = did_you_mean(typed, known_);
        if (word.line > 0 && hint.empty()) return nullptr;
        refuse_word(file_, word, "unknown option " + excerpt(typed) + hint);
    }

    void read_short(const Word& word) {
        for (std::size_t at = 1; at < word.text.size(); ++at) {
            const auto option = std::ranges::find(options(), word.text[at], &Option::letter);
            if (option == options().end()) {
                refuse_word(file_, word, "unknown option " + excerpt(word.text));
            }
            const bool is_last = at + 1 == word.text.size();
            if (option->argument != Argument::none && !is_last) {
                return given.push_back({&*option, {word.text.substr(at + 1), word.line}});
            }
            take_next(*option, word);
        }
    }

    void take_next(const Option& option, const Word& word) {
        if (option.argument != Argument::required)
            return given.push_back({&option, {"", word.line}});
        if (next_ == words_.size()) {
            refuse_word(file_, word, fmt::format("--{} needs a value", option.name));
        }
        given.push_back({&option, words_[next_++]});
    }

    const std::vector<Word>& words_;
    std::string file_;
    std::vector<std::string> known_;
    std::size_t next_ = 0;
};

std::vector<Given> options_of_script(const Script& script, std::vector<std::string>& notes) {
    WordReader reader{script.words, script.file, {}};
    if (const std::size_t end = reader.read(); end < script.words.size()) {
        refuse_word(script.file, script.words[end],
                    excerpt(script.words[end].text) +
                        " is no option; put a value with spaces in quotes, and # before a comment");
    }
    if (!reader.unknown.empty()) {
        notes.push_back(
            fmt::format("sbatch refuses {}, unless a SPANK plugin adds it. It is left out here.",
                        listed(reader.unknown)));
    }
    return std::move(reader.given);
}

bool has_option(const std::vector<Given>& all, std::string_view name) {
    return std::ranges::any_of(all, [&](const Given& one) { return one.option->name == name; });
}

void add_environment(std::vector<Given>& all, const CommandLine& line,
                     std::vector<std::string>& notes) {
    for (const Option& option : options()) {
        const char* const value = option.variable ? std::getenv(option.variable) : nullptr;
        if (value == nullptr || has_option(line.options, option.name)) continue;
        all.push_back({&option, {value}});
        notes.push_back(fmt::format("{}={} in the environment counts, as it does for sbatch.",
                                    option.variable, value));
    }
}

/// Only the last value of an option counts, and so only that is read.
void apply_options(const std::vector<Given>& all, const std::string& file, Submission& job) {
    std::set<std::string> left_out;
    for (auto one = all.begin(); one != all.end(); ++one) {
        const Option& option = *one->option;
        if (option.is_left_out) left_out.insert(fmt::format("--{}", option.name));
        if (option.set == nullptr ||
            std::ranges::find(one + 1, all.end(), &option, &Given::option) != all.end()) {
            continue;
        }
        try {
            option.set(job, one->value.text);
        } catch (const std::invalid_argument& failure) {
            refuse_word(file, one->value, fmt::format("--{} {}", option.name, failure.what()));
        }
    }
    if (left_out.empty()) return;
    job.notes.push_back(fmt::format("{} can change what the job gets, and is not counted here.",
                                    fmt::join(left_out, " or ")));
}

/// To sbatch, a script's lines are part of the command line in this.
void refuse_two_kinds_of_memory(const std::vector<Given>& all, const std::string& file) {
    const Given* first = nullptr;
    for (const Given& one : all) {
        if (one.option->name != "mem" && !one.option->name.starts_with("mem-per-")) continue;
        if (first == nullptr) first = &one;
        if (first->option == one.option) continue;
        refuse_word(file, one.value,
                    fmt::format("sbatch takes --{} or --{}, not both; leave one out",
                                first->option->name, one.option->name));
    }
}

}  // namespace

bool CommandLine::describes_job() const {
    return !script.empty() || std::ranges::any_of(options, [](const Given& one) {
        return one.option->name != "account";
    });
}

CommandLine parse_command_line(const std::vector<std::string>& words,
                               const std::vector<std::string>& also_known) {
    std::vector<Word> plain;
    plain.reserve(words.size());
    for (const std::string& word : words) plain.push_back({word});
    WordReader reader{plain, "", also_known};
    const auto end = static_cast<std::ptrdiff_t>(reader.read());
    return {std::move(reader.given), {words.begin() + end, words.end()}};
}

Submission submission_of(const CommandLine& line, const Script& script, bool with_environment) {
    Submission job{.notes = script.notes};
    std::vector<Given> all = options_of_script(script, job.notes);
    std::vector<Given> written = all;
    written.insert(written.end(), line.options.begin(), line.options.end());
    refuse_two_kinds_of_memory(written, script.file);
    if (script.foreign_line > 0 && !has_option(written, "ignore-pbs")) {
        throw InputError(script.file, script.foreign_line,
                         "sbatch translates #PBS and #BSUB lines, which are not read here; write "
                         "them as #SBATCH lines, or give --ignore-pbs");
    }
    if (with_environment) add_environment(all, line, job.notes);
    all.insert(all.end(), line.options.begin(), line.options.end());
    apply_options(all, script.file, job);
    if (std::ranges::any_of(line.script, [](const std::string& word) {
            return word.size() > 1 && word.front() == '-';
        })) {
        job.notes.emplace_back(
            "As for sbatch, the words after the script are its own, and do not count. Options for "
            "the job go before it.");
    }
    return job;
}

Submission read_submission(const CommandLine& line, bool with_environment) {
    if (line.script.empty()) return submission_of(line, {}, with_environment);
    const std::string& path = line.script.front();
    return submission_of(line, parse_script(read_bytes(path, script_size_limit), input_name(path)),
                         with_environment);
}

}  // namespace fairway::sbatch
