// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/submit_line.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <stdexcept>

#include "base/text.hpp"
#include "config/slurm_values.hpp"
#include "formats/sbatch/options.hpp"
#include "formats/slurm_conf/site.hpp"
#include "model/resources/hostlist.hpp"

namespace fairway::trace {
namespace {

using Words = std::span<const std::string_view>;

/// Null for an option of salloc, srun or a SPANK plugin. A name may be cut short.
const sbatch::Option* long_option(std::string_view name) {
    static const auto by_name = [] {
        std::map<std::string_view, const sbatch::Option*> all;
        for (const sbatch::Option& option : sbatch::options()) all[option.name] = &option;
        return all;
    }();
    const auto found = by_name.lower_bound(name);
    return found != by_name.end() && found->first.starts_with(name) ? found->second : nullptr;
}

/// False for the path of a file of names too.
bool is_hostlist(std::string_view text) {
    try {
        static_cast<void>(expand_hostlist(text, most_nodes));
    } catch (const std::invalid_argument&) {
        return false;
    }
    return text.find('/') == std::string_view::npos;
}

bool is_dependency(std::string_view text) {
    return text.starts_with("after") || text.starts_with("singleton") ||
           parse_number<std::uint32_t>(text);
}

class OptionScanner {
public:
    explicit OptionScanner(Words words) : words_(words) {
        while (!words_.empty() && words_[0].starts_with('-') && words_[0] != "--" && !wraps_) {
            const std::string_view word = next_word();
            word.starts_with("--") ? scan_long(word.substr(2)) : scan_short(word.substr(1));
        }
        if (wraps_) scan_past_wrap();
    }

    SubmitLine line;

private:
    std::string_view next_word() {
        if (words_.empty()) return {};
        const std::string_view word = words_.front();
        words_ = words_.subspan(1);
        return word;
    }

    void scan_long(std::string_view word) {
        const std::size_t equals = word.find('=');
        const sbatch::Option* const option = long_option(word.substr(0, equals));
        if (option == nullptr) return;
        if (equals != std::string_view::npos) return take(*option, word.substr(equals + 1));
        take(*option, option->argument == sbatch::Argument::required ? next_word() : "");
    }

    void scan_short(std::string_view letters) {
        for (; !letters.empty(); letters.remove_prefix(1)) {
            const auto& all = sbatch::options();
            const auto option = std::ranges::find(all, letters.front(), &sbatch::Option::letter);
            if (option == all.end()) return;
            if (option->argument == sbatch::Argument::none) {
                take(*option, "");
                continue;
            }
            const bool follows =
                letters.size() == 1 && option->argument == sbatch::Argument::required;
            return take(*option, follows ? next_word() : letters.substr(1));
        }
    }

    /// These words may be the command's own, so only a dependency is known for sbatch's.
    void scan_past_wrap() {
        while (!words_.empty()) {
            const std::string_view word = next_word();
            if (word.starts_with("--dependency")) scan_long(word.substr(2));
            if (word == "-d" && !words_.empty() && words_[0].starts_with("after")) scan_short("d");
        }
    }

    void take(const sbatch::Option& option, std::string_view value) {
        wraps_ = wraps_ || option.name == "wrap";
        if (!apply(option.name, value) || option.is_left_out ||
            list_has("contiguous,deadline,no-requeue,oversubscribe,switches,time-min",
                     option.name)) {
            line.left_out.push_back("--" + std::string{option.name});
        }
    }

    /// False if a replay cannot follow this value.
    bool apply(std::string_view name, std::string_view value) {
        Requirements& asked = line.asked;
        if (name == "constraint") asked.features = value;
        if (name == "job-name") asked.name = value;
        if (name == "licenses") asked.licences = value;
        if (name == "reservation") asked.reservation = value;
        constexpr std::int32_t bare_nice = 100;
        if (name == "nice") asked.nice = parse_number<std::int32_t>(value).value_or(bare_nice);
        if (const auto percent = value.find('%'); name == "array" && percent < value.size()) {
            asked.array_throttle =
                parse_number<std::uint32_t>(value.substr(percent + 1)).value_or(0);
        }
        if (name == "partition") {
            const auto names = list_entries(value);
            line.partitions.assign(names.begin(), names.end());
        }
        const auto set_if = [&](bool is_good, std::string& text) {
            if (is_good) text = value;
            return is_good;
        };
        if (name == "dependency") return set_if(is_dependency(value), asked.dependency);
        if (name == "nodelist") return set_if(is_hostlist(value), asked.required_nodes);
        if (name == "exclude") return set_if(is_hostlist(value), asked.excluded_nodes);
        if (name == "exclusive") {
            asked.exclusive = value.empty() || value == "exclusive";
            return asked.exclusive;
        }
        // A choice of QOS, or of the number of nodes.
        return !(name == "qos" && value.find(',') < value.size()) &&
               !(name == "nodes" && value.find('-') < value.size());
    }

    Words words_;
    bool wraps_ = false;
};

}  // namespace

bool is_submit_command(std::string_view text) {
    const std::string_view path = text.substr(0, text.find(' '));
    const std::string_view program = path.substr(path.rfind('/') + 1);
    return program == "sbatch" || program == "salloc" || program == "srun";
}

SubmitLine parse_submit_line(std::string_view line) {
    if (!is_submit_command(line)) return {};
    const std::vector<std::string_view> words = words_of(line, " \n");
    return OptionScanner{Words{words}.subspan(1)}.line;
}

}  // namespace fairway::trace
