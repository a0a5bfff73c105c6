// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <unordered_map>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "formats/json_rows.hpp"
#include "formats/sshare/row.hpp"
#include "model/pools.hpp"

namespace fairway::sshare {
namespace {

using Document = nlohmann::json;

constexpr std::string_view json_mark = "\"total_shares\"";

/// A number that is bare or wrapped as {"set", "infinite", "number"}, as a table would spell it.
std::string cell_of(const Document& value) {
    // Slurm 23.11 and 24.05 let their mark for an unset figure through.
    if (value.is_number_float() && value == 0xfffffffe) return "";
    if (value.is_number()) return value.dump();
    if (value == "Infinity" || (value.is_object() && value.value("infinite", false))) return "inf";
    const bool set =
        value.is_object() && value.value("set", false) && value.at("number").is_number();
    return set ? value.at("number").dump() : "";
}

std::string tres_cell_of(const Document& list, double units_per_minute) {
    std::string cell;
    for (const Document& tres : list) {
        const std::string amount = cell_of(tres.at("value"));
        if (amount.empty() || amount == "inf") continue;
        cell +=
            fmt::format("{}{}={:.0f}", cell.empty() ? "" : ",", tres.at("name").get<std::string>(),
                        std::floor(std::strtod(amount.c_str(), nullptr) / units_per_minute));
    }
    return cell;
}

/// Slurm 23.11 and 24.05 write an infinite Level FS as a bare word, which JSON does not allow.
std::string with_infinity_quoted(std::string_view text) {
    constexpr std::string_view word = "Infinity";
    std::string valid;
    valid.reserve(text.size());
    bool in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (!in_string && text.substr(at).starts_with(word)) {
            valid += "\"Infinity\"";
            at += word.size() - 1;
            continue;
        }
        valid += text[at];
        if (text[at] == '"') in_string = !in_string;
        if (text[at] == '\\' && ++at < text.size()) valid += text[at];
    }
    return valid;
}

/// `depths` are those of the accounts so far. Throws `std::invalid_argument` for a wrong figure.
Row row_of(const Document& share, std::unordered_map<std::string, std::size_t>& depths) {
    Row row;
    const auto store = [&](ShareField field, const Document& value) {
        const std::string cell = cell_of(value);
        if (store_cell(field, cell, row)) return;
        throw std::invalid_argument(
            fmt::format("{} where it should have {}", cell, kind_of(field)));
    };
    const auto name = share.at("name").get<std::string>();
    const std::string parent = share.value("parent", "");
    const bool is_user = share.at("type").at(0) == "USER";
    row.account = is_user ? parent : name;
    row.user = is_user ? name : "";
    row.partition = share.value("partition", "");
    row.cluster = share.value("cluster", "");
    store(ShareField::id, share.at("id"));
    if (const auto above = depths.find(parent); above != depths.end()) {
        row.indent = above->second + 1;
    }
    if (!is_user) depths[name] = row.indent;

    const Document& fair_share = share.at("fairshare");
    store(ShareField::shares, share.at("shares"));
    store(ShareField::usage, share.at("usage"));
    store(ShareField::norm_shares, share.at("shares_normalized"));
    store(ShareField::norm_usage, share.at("usage_normalized"));
    store(ShareField::effective_usage, share.at("effective_usage"));
    // Slurm writes 0 for what it has not worked out; a ranked user never has that.
    store(ShareField::fair_share, fair_share.at("factor"));
    if (row.figures.fair_share == 0) row.figures.fair_share = not_given;
    store(ShareField::level_fs, fair_share.at("level"));
    // Slurm 26.05 writes infinity as the largest 64-bit count.
    if (row.figures.level_fs == 0x1p64) row.figures.level_fs = HUGE_VAL;
    const Document& tres = share.at("tres");
    row.group_minutes = tres_cell_of(tres.at("group_minutes"), 1);
    row.tres_usage = tres_cell_of(tres.at("usage"), 60);
    for (const Document& each : tres.at("usage")) {
        const std::string pool = pool_carried_by(each.at("name").get<std::string>());
        const auto usage =
            pool.empty() ? std::nullopt : parse_number<Usage>(cell_of(each.at("value")));
        if (usage) row.pool_usage[pool] = std::clamp(*usage, 0.0, 0x1p64);
    }
    row.run_minutes = tres_cell_of(tres.at("run_seconds"), 60);
    return row;
}

}  // namespace

bool is_json(std::string_view text) {
    return text.find(json_mark) != std::string_view::npos;
}

std::vector<Row> read_json_rows(std::string_view text, const std::string& file) {
    const JsonTables tables{.keys = {"shares"},
                            .depth = 2,
                            .bytes_for_an_object = 12,
                            .cure = "save it again with sshare -a --json"};
    if (text.find(json_mark) != text.rfind(json_mark)) {
        throw InputError(file, 0,
                         "has several outputs of sshare --json; save each in a file of its own");
    }
    std::vector<Row> rows;
    std::unordered_map<std::string, std::size_t> depths;
    const auto take = [&](const Document&, const std::string&, const Document& share) {
        check_room_for_row(rows, file, 0);
        rows.push_back(row_of(share, depths));
    };
    std::string repaired;
    if (text.find("Infinity") != std::string_view::npos)
        text = repaired = with_infinity_quoted(text);
    try {
        static_cast<void>(parse_json_rows(text, file, tables, take));
    } catch (const Document::exception& failure) {
        throw InputError(file, 0,
                         fmt::format("share {} is not as sshare -a --json writes it: {}",
                                     rows.size() + 1, failure.what()));
    } catch (const std::invalid_argument& failure) {
        throw InputError(
            file, 0,
            fmt::format("share {} has {}; {}", rows.size() + 1, failure.what(), tables.cure));
    }
    return rows;
}

}  // namespace fairway::sshare
