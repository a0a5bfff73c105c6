// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fairway {

std::string grouped(double number, int decimals) {
    if (!std::isfinite(number)) return std::isnan(number) ? "?" : "inf";
    const double scale = std::pow(10.0, decimals);
    const double size = std::round(std::abs(number) * scale) / scale;
    std::string text = fmt::format("{:.{}f}", size, decimals);
    for (std::size_t at = std::min(text.find('.'), text.size()); at > 3;) text.insert(at -= 3, ",");
    return number < 0 && size > 0 ? "-" + text : text;
}

std::string points_in_words(double points) {
    const bool whole = std::abs(points) >= 10 || std::abs(points - std::round(points)) < 0.005;
    return grouped(points, whole ? 0 : 2);
}

std::string counted(double count, std::string_view noun) {
    const std::string number = points_in_words(count);
    return fmt::format("{} {}{}", number, noun, number == "1" ? "" : "s");
}

std::string percent(double part) {
    if (std::isnan(part)) return "?";
    const double value = 100 * part;
    if (value > 0 && value < 0.005) return "under 0.01%";
    if (value > 99.95 && value < 100) return "over 99.9%";
    std::string text = grouped(value, value < 1 ? 2 : value < 10 || value > 99 ? 1 : 0);
    if (text.find('.') != std::string::npos) text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    return text + "%";
}

std::string listed(const std::vector<std::string>& items) {
    std::string text;
    for (std::size_t at = 0; at < items.size(); ++at) {
        text.append(at == 0 ? "" : at + 1 < items.size() ? ", " : " and ").append(items[at]);
    }
    return text;
}

std::string in_figures(double number) {
    const bool whole = std::abs(number) >= 99.95 && std::abs(number) < 1e18;
    return whole ? grouped(number) : fmt::format("{:.3g}", number);
}

}  // namespace fairway
