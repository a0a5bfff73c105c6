// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/commands/calls.hpp"

#include <fmt/format.h>

#include <random>

#include "base/text.hpp"

namespace fairway::commands {
namespace {

/// Slurm has room for 31 characters of a time, and would take a leading digit for a field's width.
std::string random_mark() {
    std::random_device random;
    return fmt::format("~{:08x}{:06x}", random(), random() & 0xffffffU);
}

}  // namespace

Call::Call(const std::string& cluster, const std::string& name, std::vector<std::string> options,
           const std::vector<std::string>& operands)
    : name_(name), mark_(random_mark()), names_cluster_(!cluster.empty()) {
    for (std::string& option : options) {
        for (std::size_t at = 0; (at = option.find(mark_stands_here, at)) != std::string::npos;) {
            option.replace(at, mark_stands_here.size(), mark_);
        }
    }
    if (names_cluster_) options.push_back("--clusters=" + cluster);
    const std::vector<std::string_view> words = words_of(name);
    options.insert(options.end(), words.begin() + 1, words.end());
    options.insert(options.end(), operands.begin(), operands.end());
    // Without SLURM_BITSTR_LEN, a long list of an array's tasks is cut short.
    CommandLine command{
        name, std::move(options), {"SLURM_TIME_FORMAT=%s" + mark_, "SLURM_BITSTR_LEN=0"}};
    output_ = std::async(std::launch::async, output_of, std::move(command));
}

std::string_view Call::output() const {
    std::string_view text = output_.get();
    if (names_cluster_ && text.starts_with("CLUSTER: ")) text.remove_prefix(text.find('\n') + 1);
    return text;
}

int release_of(std::string_view version) {
    std::vector<std::string_view> numbers = split(version.substr(version.rfind(' ') + 1), '.');
    numbers.resize(2);
    return 100 * parse_number<std::uint8_t>(numbers[0]).value_or(0) +
           parse_number<std::uint8_t>(numbers[1]).value_or(0);
}

}  // namespace fairway::commands
