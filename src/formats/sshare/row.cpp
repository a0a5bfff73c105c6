// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/sshare/row.hpp"

#include <algorithm>
#include <cmath>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "model/share_tree.hpp"

namespace fairway::sshare {
namespace {

bool store_figure(std::string_view cell, double& figure) {
    if (equal_ignoring_case(cell, "inf")) {
        figure = std::numeric_limits<double>::infinity();
        return true;
    }
    if (equal_ignoring_case(cell, "nan") || equal_ignoring_case(cell, "-nan")) return true;
    // A spreadsheet may have made the point a comma.
    std::string digits{cell};
    std::replace(digits.begin(), digits.end(), ',', '.');
    figure = parse_number<double>(digits).value_or(-1);
    return figure >= 0;
}

bool store_fraction(std::string_view cell, double& figure) {
    return store_figure(cell, figure) && !(figure > 1.000001);
}

/// A spreadsheet writes a large one as 4.63E+09. Without the exponent, a point or a comma could
/// as well separate thousands.
bool store_usage(std::string_view cell, Row& row) {
    constexpr double most = 0x1p64;
    const bool scientific = cell.find_first_of("eE") != std::string_view::npos;
    double usage = not_given;
    if (!scientific && !parse_number<std::uint64_t>(cell)) return false;
    if (!store_figure(cell, usage) || !(usage <= most)) return false;
    row.usage = std::floor(usage);
    return true;
}

/// Data tools write whole numbers so when their column has a gap.
std::string_view without_point_zero(std::string_view cell) {
    return cell.ends_with(".0") ? cell.substr(0, cell.size() - 2) : cell;
}

bool store_tres(std::string_view cell, std::string& list) {
    // Before Slurm 15.08 these columns counted CPUs alone.
    list = parse_number<std::uint64_t>(cell) ? "cpu=" + std::string{cell} : std::string{cell};
    return list.find('=') != std::string::npos || list.ends_with('+');
}

}  // namespace

bool store_cell(ShareField field, std::string_view cell, Row& row) {
    const std::string_view value = trimmed(cell);
    if (value.empty()) return true;
    switch (field) {
        case ShareField::account:
            row.indent = static_cast<std::size_t>(value.data() - cell.data());
            row.account = value;
            return true;
        case ShareField::user: row.user = value; return true;
        case ShareField::partition: row.partition = value; return true;
        case ShareField::cluster: row.cluster = value; return true;
        case ShareField::id:
            row.id = parse_number<std::uint32_t>(value).value_or(0);
            return row.id > 0;
        case ShareField::shares:
            row.shares = may_be_same_name(value, "parent")
                             ? parent_shares
                             : parse_number<std::uint32_t>(without_point_zero(value));
            return row.shares.has_value();
        case ShareField::usage: return store_usage(without_point_zero(value), row);
        case ShareField::norm_shares: return store_fraction(value, row.figures.norm_shares);
        case ShareField::norm_usage: return store_fraction(value, row.figures.norm_usage);
        case ShareField::fair_share: return store_fraction(value, row.figures.fair_share);
        case ShareField::effective_usage: return store_figure(value, row.figures.effective_usage);
        case ShareField::level_fs: return store_figure(value, row.figures.level_fs);
        case ShareField::group_minutes: return store_tres(value, row.group_minutes);
        case ShareField::tres_usage: return store_tres(value, row.tres_usage);
        case ShareField::run_minutes: return store_tres(value, row.run_minutes);
    }
    return false;
}

std::string_view kind_of(ShareField field) {
    switch (field) {
        case ShareField::shares: return "a whole number or 'parent'";
        case ShareField::id:
        case ShareField::usage: return "a whole number without separators";
        case ShareField::norm_shares:
        case ShareField::norm_usage:
        case ShareField::fair_share: return "a number from 0 to 1";
        case ShareField::effective_usage:
        case ShareField::level_fs: return "a number";
        default: return "a list such as cpu=60,mem=1024";
    }
}

bool may_be_same_name(std::string_view left, std::string_view right) {
    const auto begins = [](std::string_view cut, std::string_view other) {
        return cut.ends_with('+') && other.starts_with(cut.substr(0, cut.size() - 1));
    };
    return left == right || begins(left, right) || begins(right, left);
}

void check_room_for_row(const std::vector<Row>& rows, const std::string& file, std::size_t line) {
    if (rows.size() < 1'000'000) return;
    throw InputError(file, line, "more than 1000000 rows; save only some accounts, with sshare -A");
}

}  // namespace fairway::sshare
