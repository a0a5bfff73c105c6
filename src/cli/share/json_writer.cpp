// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "analysis/shares/listing.hpp"
#include "base/text.hpp"
#include "cli/share/writers.hpp"
#include "cli/terminal.hpp"
#include "sources/host_names.hpp"

namespace fairway::cli::share {
namespace {

/// Slurm's form for a number that may be missing or infinite.
template <typename Number>
Json wrapped(std::optional<Number> value, bool infinite = false) {
    const bool set = value && !infinite;
    return {{"set", set}, {"infinite", infinite}, {"number", set ? *value : Number{}}};
}

Json wrapped_figure(std::optional<double> value) {
    if (value && std::isnan(*value)) value.reset();
    return wrapped(value, value && std::isinf(*value));
}

class JsonWriter final : public ShareSink {
public:
    explicit JsonWriter(std::vector<std::string> command) : command_(std::move(command)) {}

    void begin(const ShareHeading& heading) override {
        heading_ = heading;
        print("{\n  \"shares\": {\n    \"shares\": [");
    }

    void add(const ShareRow& row) override {
        print(std::exchange(first_, false) ? "\n      " : ",\n      ");
        print_nested(share_of(row), "      ");
    }

    void end() override {
        print("\n    ],\n    \"total_shares\": 0\n  },\n  \"meta\": ");
        print_nested(meta(), "  ");
        print(",\n  \"errors\": [],\n  \"warnings\": []\n}\n");
    }

private:
    static void print_nested(const Json& value, std::string_view indent) {
        std::string text;
        for (const char letter : value.dump(2, ' ', true, Json::error_handler_t::replace)) {
            text += letter;
            if (letter == '\n') text += indent;
        }
        print(text);
    }

    template <typename Amount>
    [[nodiscard]] Json by_tres(std::span<const Amount> amounts) const {
        Json list = Json::array();
        for (std::size_t at = 0; at < amounts.size(); ++at) {
            Json& entry = list.emplace_back(Json{{"name", heading_.tres[at]}});
            if constexpr (std::is_floating_point_v<Amount>) {
                entry["value"] = static_cast<double>(amounts[at]);
            } else {
                entry["value"] = wrapped(std::optional{amounts[at]}, amounts[at] == no_tres_limit);
            }
        }
        return list;
    }

    [[nodiscard]] Json share_of(const ShareRow& row) const {
        const bool by_formula = heading_.factor == FactorSource::formula;
        const auto factor = by_formula ? shown_factor(row, heading_) : row.fair_share;
        return {
            {"id", row.id ? Json(*row.id) : Json()},
            {"cluster", row.cluster},
            {"name", row.name},
            {"parent", row.parent},
            {"partition", row.partition},
            {"shares_normalized", wrapped_figure(row.norm_shares)},
            {"shares", wrapped(row.shares)},
            {"tres",
             {{"run_seconds", by_tres(row.run_seconds)},
              {"group_minutes", by_tres(row.group_minutes)},
              {"usage", by_tres(row.tres_usage)}}},
            {"effective_usage", wrapped_figure(row.effective_usage)},
            {"usage_normalized", wrapped_figure(row.norm_usage)},
            {"usage", row.usage ? Json(*row.usage) : Json()},
            {"fairshare",
             {{"factor", wrapped_figure(factor)}, {"level", wrapped_figure(row.level_fs)}}},
            {"type", Json::array({row.is_user ? "USER" : "ASSOCIATION"})},
        };
    }

    [[nodiscard]] Json meta() const {
        std::vector<std::string_view> version = split(heading_.slurm_version, '.');
        version.resize(3);
        return {
            {"plugin",
             {{"type", ""},
              {"name", ""},
              {"data_parser", "data_parser/" + std::string{own_json_parser}},
              {"accounting_storage", ""}}},
            {"client",
             {{"source", ""},
              {"user", name_of_user(getuid()).value_or("")},
              {"group", name_of_group(getgid()).value_or("")}}},
            {"command", command_},
            {"slurm",
             {{"version", {{"major", version[0]}, {"micro", version[2]}, {"minor", version[1]}}},
              {"release", heading_.slurm_version},
              {"cluster", heading_.cluster}}},
        };
    }

    std::vector<std::string> command_;
    ShareHeading heading_;
    bool first_ = true;
};

}  // namespace

std::unique_ptr<ShareSink> json_writer(const std::vector<std::string>& command) {
    return std::make_unique<JsonWriter>(command);
}

}  // namespace fairway::cli::share
