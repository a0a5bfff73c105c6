// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/slurm_conf/slurm_conf.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "config/assignments.hpp"
#include "config/slurm_values.hpp"
#include "formats/slurm_conf/show_config.hpp"

namespace fairway {
namespace {

/// What follows the word Include, or nothing if the line is of another kind.
std::optional<std::string_view> include_argument(std::string_view line) {
    line = trimmed(line);
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    if (!equal_ignoring_case(word, "include")) return std::nullopt;
    return trimmed(line.substr(word.size()));
}

class ConfReader {
public:
    ConfReader(const std::string& file, const IncludeReader& include, MissingInclude missing)
        : conf_{.file = file}, include_(&include), missing_(missing) {}

    SlurmConf read(std::string_view text) && {
        bytes_ = text.size();
        open_.push_back({conf_.file, without_frame(logical_lines(text), text)});
        while (!open_.empty()) {
            OpenFile& file = open_.back();
            if (file.next == file.lines.size()) {
                open_.pop_back();
                continue;
            }
            const LogicalLine line = std::move(file.lines[file.next++]);
            if (const auto argument = include_argument(line.text)) {
                open_included(*argument, {file.name, line.line});
            } else {
                Record record = parse_record(line, file.name);
                if (const Assignment& last = record.back();
                    last.value.empty() && trimmed(line.text).ends_with('=')) {
                    conf_.valueless.push_back({last.key, "", {file.name, last.line}});
                }
                add(std::move(record), file.name);
            }
        }
        conf_.is_whole =
            !has_gap_ && conf_.missing.empty() &&
            std::ranges::any_of(conf_.settings, [](const Written& setting) {
                return list_has("ClusterName,SlurmctldHost,ControlMachine", setting.key);
            });
        return std::move(conf_);
    }

private:
    struct OpenFile {
        std::string name;
        std::vector<LogicalLine> lines;
        std::size_t next = 0;
    };

    /// Drops what stands round a paste, and notes whether that shows something to be left out.
    std::vector<LogicalLine> without_frame(std::vector<LogicalLine> lines, std::string_view text) {
        const auto whole_lines = split(text, '\n');
        const std::size_t first = lines.empty() ? 0 : lines.front().line;
        const std::size_t last = lines.empty() ? 0 : lines.back().line;
        std::erase_if(lines, [&](const LogicalLine& line) {
            // What follows root's prompt looks like a comment.
            const std::string_view command = whole_lines[line.line - 1];
            const bool dots = list_has("...,[...],\u2026", trimmed(line.text));
            if (!dots && ((line.line != first && line.line != last) || !frames_a_paste(command))) {
                return false;
            }
            const bool filters = command.find('|') != std::string_view::npos ||
                                 (command.find(".conf") != std::string_view::npos &&
                                  command.find("cat ") == std::string_view::npos);
            has_gap_ = has_gap_ || dots || filters;
            return true;
        });
        return lines;
    }

    void add(Record record, const std::string& file) {
        const std::string kind = lower_case(record.front().key);
        if (kind == "downnodes" || kind == "frontendname") return;
        std::vector<Written>* target = &conf_.settings;
        if (kind == "nodename") target = &conf_.nodes.emplace_back();
        if (kind == "nodeset") target = &conf_.node_sets.emplace_back();
        if (kind == "partitionname") target = &conf_.partitions.emplace_back();
        for (Assignment& given : record) {
            if (given.value == "(null)") given.value.clear();
            if (equal_ignoring_case(given.key, "ClusterName")) cluster_ = lower_case(given.value);
            target->push_back({std::move(given.key), std::move(given.value), {file, given.line}});
        }
    }

    [[nodiscard]] std::string included_path(std::string_view argument, const Origin& at) const {
        constexpr std::size_t longest_path = 4096;
        if (argument.empty() || argument.find_first_of(" \t*") != std::string_view::npos) {
            throw InputError(at.file, at.line, "Include takes one file name, with no space or *");
        }
        // The message about a missing file would quote the password in a URL.
        if (argument.find("://") != std::string_view::npos) {
            throw InputError(at.file, at.line, "Include takes a file name, not a URL");
        }
        std::string path{argument};
        for (auto mark = path.find("%c"); mark != std::string::npos && path.size() <= longest_path;
             mark = path.find("%c", mark + cluster_.size())) {
            if (cluster_.empty()) {
                throw InputError(at.file, at.line, "Include uses %c; set ClusterName above it");
            }
            path.replace(mark, 2, cluster_);
        }
        if (path.size() > longest_path) {
            throw InputError(at.file, at.line, "Include has a path of more than 4096 bytes");
        }
        return path.starts_with('/') ? path : beside_first_file(path);
    }

    [[nodiscard]] std::string beside_first_file(const std::string& name) const {
        return conf_.file.substr(0, conf_.file.rfind('/') + 1) + (name == "-" ? "./-" : name);
    }

    [[nodiscard]] bool is_open(const std::string& path) const {
        return std::ranges::any_of(open_, [&](const OpenFile& file) { return file.name == path; });
    }

    /// Throws for a file's bad line, and leaves in `trouble` why the file as a whole was not read.
    std::optional<std::string> try_to_read(const std::string& path, std::string& trouble) const {
        try {
            return (*include_)(path);
        } catch (const InputError& failure) {
            if (failure.line() > 0) throw;
            if (trouble.empty()) trouble = failure.what();
            return std::nullopt;
        }
    }

    /// The files of a copy name each other by their old paths. Changes `path` to the one read.
    std::optional<std::string> read_or_find(std::string& path, std::string& trouble) {
        constexpr std::size_t most_folders = 4;
        if (auto text = try_to_read(path, trouble)) return text;
        const auto parts = words_of(path, "/");
        std::vector<std::string> tails;
        for (auto part = parts.rbegin();
             part != parts.rend() && tails.size() <= most_folders && *part != ".." && *part != ".";
             ++part) {
            tails.insert(tails.begin(),
                         std::string{*part} + (tails.empty() ? "" : '/' + tails.front()));
        }
        for (const std::string& tail : tails) {
            std::string copy = beside_first_file(tail);
            auto text = is_open(copy) ? std::nullopt : try_to_read(copy, trouble);
            if (!text) continue;
            std::string note = "Include " + path;
            note += " cannot be read, so " + copy + " was read in its place.";
            conf_.moved.push_back(std::move(note));
            path = std::move(copy);
            return text;
        }
        return std::nullopt;
    }

    void open_included(std::string_view argument, const Origin& at) {
        const auto refuse = [&](const std::string& cause) {
            return InputError(at.file, at.line, "Include " + cause);
        };
        std::string path = included_path(argument, at);
        if (is_open(path)) {
            throw refuse(path + " leads back to itself; remove the loop");
        }
        if (open_.size() > deepest_include) {
            throw refuse("goes more than " + std::to_string(deepest_include) +
                         " files deep; is there a loop?");
        }
        if (++includes_ > most_includes) {
            throw refuse("goes past the limit of " + std::to_string(most_includes) + " files");
        }
        std::string trouble;
        const std::optional<std::string> text = read_or_find(path, trouble);
        if (!text) {
            trouble += "; bring the file, and put it beside slurm.conf";
            if (missing_ == MissingInclude::refuse) throw refuse(trouble);
            conf_.missing.push_back(refuse(trouble));
            return;
        }
        bytes_ += text->size();
        if (bytes_ > slurm_conf_size_limit) {
            throw refuse("goes past the limit of " +
                         std::to_string(slurm_conf_size_limit / mebibyte) + " MiB for all files");
        }
        open_.push_back({std::move(path), logical_lines(*text)});
    }

    SlurmConf conf_;
    const IncludeReader* include_;
    MissingInclude missing_;
    bool has_gap_ = false;
    std::vector<OpenFile> open_;
    std::string cluster_;
    std::size_t bytes_ = 0;
    std::size_t includes_ = 0;
};

}  // namespace

std::string read_included_file(const std::string& path) {
    std::optional<std::string> text = read_regular_file(path, slurm_conf_size_limit);
    if (!text) throw InputError(path, 0, "not a regular file");
    return std::move(*text);
}

SlurmConf parse_slurm_conf(std::string_view text, const std::string& file,
                           const IncludeReader& include, MissingInclude missing) {
    if (text.size() > slurm_conf_size_limit) {
        throw InputError(file, 0,
                         "larger than the limit of " +
                             std::to_string(slurm_conf_size_limit / mebibyte) +
                             " MiB for a slurm.conf; is it the right file?");
    }
    if (looks_like_show_config(text)) return parse_show_config(text, file);
    return ConfReader{file, include, missing}.read(text);
}

SlurmConf read_slurm_conf(const std::string& path) {
    return parse_slurm_conf(read_text_file(path, slurm_conf_size_limit), input_name(path));
}

bool looks_like_slurm_conf(std::string_view text) {
    static constexpr std::array<std::string_view, 9> beginnings{
        "priority",          "clustername",   "slurmctld", "nodename", "partitionname",
        "accountingstorage", "fairsharedamp", "scheduler", "preempt"};
    const auto lines = split(text, '\n');
    return std::any_of(lines.begin(), lines.end(), [](std::string_view line) {
        if (include_argument(line)) return true;
        const auto equals = line.find('=');
        if (equals == std::string_view::npos) return false;
        const std::string key = lower_case(trimmed(line.substr(0, equals)));
        return std::any_of(beginnings.begin(), beginnings.end(),
                           [&](std::string_view beginning) { return key.starts_with(beginning); });
    });
}

void override_setting(SlurmConf& conf, std::string_view key, std::string value,
                      std::string source) {
    std::erase_if(conf.settings,
                  [&](const Written& setting) { return equal_ignoring_case(setting.key, key); });
    conf.settings.push_back({std::string{key}, std::move(value), {std::move(source), 0}});
}

}  // namespace fairway
