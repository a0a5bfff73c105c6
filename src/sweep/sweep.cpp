// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/sweep.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "model/credentials.hpp"

namespace fairway::sweep {
namespace {

Sweep::Axis parse_axis(std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
        throw UsageError("--vary takes KEY=A,B,C, as in PriorityWeightAge=0,1000, not " +
                         excerpt(text));
    }
    Sweep::Axis axis{parse_key(trimmed(text.substr(0, equals)))};
    for (const std::string_view piece : split(text.substr(equals + 1), ',')) {
        std::string& value = axis.values.emplace_back(trimmed(piece));
        std::replace(value.begin(), value.end(), '+', ',');
        check_value({axis.key, value});
    }
    return axis;
}

}  // namespace

Sweep::Sweep(const InputFiles& files, const std::vector<std::string>& varies)
    : configs_(files.configs), accounts_(files.accounts) {
    for (const std::string& text : varies) {
        Axis axis = parse_axis(text);
        const std::string key = axis.key.text();
        if (std::ranges::any_of(axes_,
                                [&](const Axis& other) { return other.key.text() == key; })) {
            throw UsageError("--vary names " + key + " twice; list its values once");
        }
        combinations_ = std::min(combinations_ * axis.values.size(), most_runs + 1);
        axes_.push_back(std::move(axis));
    }
    if (accounts_.empty()) accounts_.emplace_back();
    bases_ = std::max<std::size_t>(configs_.size(), 1) * accounts_.size();
    if (size() > most_runs) {
        throw UsageError("the sweep has more than 10,000 runs; vary fewer values");
    }
}

Variant Sweep::operator[](std::size_t position) const {
    const std::size_t base = position / combinations_;
    Variant variant{.config = base / accounts_.size(), .accounts = base % accounts_.size()};
    std::vector<std::string> words;
    if (configs_.size() > 1) words.push_back(input_name(configs_[variant.config]));
    if (accounts_.size() > 1) words.push_back(input_name(accounts_[variant.accounts]));
    std::size_t stride = combinations_;
    for (const Axis& axis : axes_) {
        stride /= axis.values.size();
        const std::string& value = axis.values[position / stride % axis.values.size()];
        variant.changes.push_back({axis.key, value});
        words.push_back(axis.key.text() + '=' + value);
    }
    if (words.empty()) words.push_back(input_name(configs_.empty() ? accounts_[0] : configs_[0]));
    variant.name = fmt::format("{}", fmt::join(words, " "));
    return variant;
}

std::vector<std::size_t> Sweep::samples() const {
    std::vector<std::size_t> positions;
    for (std::size_t first = 0; first < size(); first += combinations_) {
        positions.push_back(first);
        std::size_t stride = combinations_;
        for (const Axis& axis : axes_) {
            stride /= axis.values.size();
            for (std::size_t at = 1; at < axis.values.size(); ++at) {
                positions.push_back(first + at * stride);
            }
        }
    }
    return positions;
}

}  // namespace fairway::sweep
