// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/field.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "base/text.hpp"
#include "model/credentials.hpp"

namespace fairway {

bool Field::is(std::string_view stem, std::string_view ending) const {
    const std::string_view key = assignment_->key;
    return key.size() == stem.size() + ending.size() &&
           equal_ignoring_case(key.substr(0, stem.size()), stem) &&
           equal_ignoring_case(key.substr(stem.size()), ending);
}

std::string_view Field::name() const {
    if (text().empty() || text().find_first_of("=,") != std::string_view::npos) {
        refuse("write one name after the =");
    }
    return text();
}

std::int64_t Field::integer() const {
    const auto value = parse_number<std::int64_t>(text());
    if (!value) refuse("write a whole number of up to 18 digits, such as 1000 or -5");
    return *value;
}

double Field::number(double highest) const {
    const auto value = parse_number<double>(text());
    if (!value || *value < 0 || *value > highest) {
        refuse(fmt::format("write a number from 0 to {:g}", highest));
    }
    return *value;
}

Seconds Field::duration(Seconds shortest) const {
    // Slurm reads 90 as minutes and 1:30 as MM:SS, where Maui reads seconds and HH:MM.
    const bool unambiguous = text() == "0" || text().find('-') != std::string_view::npos ||
                             std::count(text().begin(), text().end(), ':') == 2;
    const auto value = parse_slurm_time(text());
    if (!value || !unambiguous || *value == unlimited_time) {
        refuse("write a time as HH:MM:SS or DAYS-HH:MM:SS");
    }
    if (*value < shortest) refuse("write a time of at least " + in_words(shortest));
    return *value;
}

bool Field::yes() const {
    return choice({"yes", "no", "true", "false"}) % 2 == 0;
}

std::size_t Field::choice(std::initializer_list<std::string_view> words) const {
    std::size_t position = 0;
    std::string listed;
    for (const std::string_view word : words) {
        if (equal_ignoring_case(text(), word)) return position;
        listed.append(position++ == 0 ? "" : ", ").append(word);
    }
    refuse("write one of " + listed);
}

void Field::refuse(std::string_view cure) const {
    constexpr std::size_t longest = 60;
    throw InputError(
        *file_, line(),
        fmt::format("{}={}: {}", assignment_->key.substr(0, longest),
                    without_credentials(assignment_->key, text()).substr(0, longest), cure));
}

}  // namespace fairway
