// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/slurm_conf/slurm_conf.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "config/assignments.hpp"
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
    ConfReader(const std::string& file, const IncludeReader& include)
        : conf_{.file = file}, include_(&include) {}

    SlurmConf read(std::string_view text) && {
        bytes_ = text.size();
        open_.push_back({conf_.file, logical_lines(text)});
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
                add(parse_record(line, file.name), file.name);
            }
        }
        return std::move(conf_);
    }

private:
    struct OpenFile {
        std::string name;
        std::vector<LogicalLine> lines;
        std::size_t next = 0;
    };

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
        if (path.starts_with('/')) return path;
        return conf_.file.substr(0, conf_.file.rfind('/') + 1) + (path == "-" ? "./-" : path);
    }

    void open_included(std::string_view argument, const Origin& at) {
        const auto refuse = [&](const std::string& cause) {
            return InputError(at.file, at.line, "Include " + cause);
        };
        std::string path = included_path(argument, at);
        if (std::any_of(open_.begin(), open_.end(),
                        [&](const OpenFile& file) { return file.name == path; })) {
            throw refuse(path + " leads back to itself; remove the loop");
        }
        if (open_.size() > deepest_include) {
            throw refuse("goes more than " + std::to_string(deepest_include) +
                         " files deep; is there a loop?");
        }
        if (++includes_ > most_includes) {
            throw refuse("goes past the limit of " + std::to_string(most_includes) + " files");
        }
        std::string text;
        try {
            text = (*include_)(path);
        } catch (const InputError& failure) {
            if (failure.line() > 0) throw;
            throw refuse(std::string{failure.what()} +
                         "; bring the file, or comment this line out");
        }
        bytes_ += text.size();
        if (bytes_ > slurm_conf_size_limit) {
            throw refuse("goes past the limit of " +
                         std::to_string(slurm_conf_size_limit / mebibyte) + " MiB for all files");
        }
        open_.push_back({std::move(path), logical_lines(text)});
    }

    SlurmConf conf_;
    const IncludeReader* include_;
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
                           const IncludeReader& include) {
    if (text.size() > slurm_conf_size_limit) {
        throw InputError(file, 0,
                         "larger than the limit of " +
                             std::to_string(slurm_conf_size_limit / mebibyte) +
                             " MiB for a slurm.conf; is it the right file?");
    }
    if (looks_like_show_config(text)) {
        return {.file = file, .is_report = true, .settings = parse_show_config(text, file)};
    }
    return ConfReader{file, include}.read(text);
}

SlurmConf read_slurm_conf(const std::string& path) {
    return parse_slurm_conf(read_text_file(path, slurm_conf_size_limit), input_name(path));
}

bool looks_like_slurm_conf(std::string_view text) {
    static constexpr std::array<std::string_view, 8> beginnings{
        "priority",      "clustername",       "slurmctld",     "nodename",
        "partitionname", "accountingstorage", "fairsharedamp", "scheduler"};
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
