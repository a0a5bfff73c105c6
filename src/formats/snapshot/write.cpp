// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>

#include "formats/snapshot/json.hpp"
#include "formats/snapshot/layout.hpp"

namespace fairway {
namespace snapshot_layout {
namespace {

/// Whether a member can be left out, as the reader would give it the same value.
template <typename Value>
bool same_as_default(const Value& value, const Value& usual) {
    if constexpr (is_optional<Value>) {
        return !value;
    } else if constexpr (Table<Value> || Sequence<Value>) {
        return value.empty() && usual.empty();
    } else if constexpr (requires { value == usual; }) {
        return value == usual;
    } else {
        return false;
    }
}

class Writer {
public:
    explicit Writer(const std::function<void(std::string_view)>& sink) : sink_(sink) {}

    void raw(std::string_view text) { text_.append(text); }

    void flush() {
        sink_(text_);
        text_.clear();
    }

    template <typename Value>
    void value(const Value& item) {
        if constexpr (std::is_same_v<Value, std::string>) {
            quoted(item);
        } else if constexpr (std::is_enum_v<Value>) {
            quoted(words(Of<Value>{}).at(static_cast<std::size_t>(item)));
        } else if constexpr (std::is_floating_point_v<Value>) {
            real(item);
        } else if constexpr (std::is_integral_v<Value>) {
            fmt::format_to(std::back_inserter(text_), "{}", item);
        } else if constexpr (std::is_same_v<Value, Seconds>) {
            value(item.count());
        } else if constexpr (std::is_same_v<Value, Time>) {
            value(to_epoch(item));
        } else if constexpr (is_optional<Value>) {
            if (item) value(*item);
        } else if constexpr (Sequence<Value>) {
            raw("[");
            for (const auto& element : item) {
                if (&element != item.data()) raw(",");
                value(element);
            }
            raw("]");
        } else if constexpr (Table<Value>) {
            raw("{");
            for (const auto& [name, element] : item) member(fmt::to_string(name), element, ",");
            raw("}");
        } else {
            raw("{");
            members(item, ",");
            raw("}");
        }
    }

    template <typename Owner>
    void members(const Owner& owner, std::string_view separator) {
        static const Owner usual{};
        fields(Of<Owner>{}, [&](auto key, auto pointer) {
            if constexpr (std::is_same_v<decltype(key), Inline>) {
                this->members(owner.*pointer, separator);
            } else if (!same_as_default(owner.*pointer, usual.*pointer)) {
                this->member(key, owner.*pointer, separator);
            }
        });
    }

    /// An array with a line for each of `count` rows.
    void rows(std::string_view key, std::size_t count, auto&& row) {
        raw(",\n");
        quoted(key);
        raw(":[");
        for (std::size_t at = 0; at < count; ++at) {
            raw(at == 0 ? "\n" : ",\n");
            value(row(at));
            if (text_.size() > mebibyte) flush();
        }
        raw("\n]");
    }

private:
    void member(std::string_view key, const auto& item, std::string_view separator) {
        if (!text_.ends_with('{')) raw(separator);
        quoted(key);
        raw(":");
        value(item);
    }

    void quoted(std::string_view text) {
        const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
        if (std::all_of(text.begin(), text.end(), plain)) {
            text_.append("\"").append(text).append("\"");
        } else {
            raw(nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true,
                                          nlohmann::json::error_handler_t::replace));
        }
    }

    void real(double number) {
        if (std::isfinite(number)) {
            fmt::format_to(std::back_inserter(text_), "{}", number);
        } else {
            raw(number > 0 ? "\"inf\"" : "null");
        }
    }

    const std::function<void(std::string_view)>& sink_;
    std::string text_;
};

AssociationRow association_row(const Snapshot& snapshot, Index at) {
    const Cluster& cluster = snapshot.cluster;
    AssociationRow row{.name = cluster.names[at], .figures = cluster.tree[at]};
    if (snapshot.reported) row.reported = snapshot.reported->rows[at];
    if (cluster.limits.contains(at)) row.limits = cluster.limits.at(at);
    if (snapshot.association_use.contains(at)) row.used = snapshot.association_use.at(at);
    return row;
}

}  // namespace
}  // namespace snapshot_layout

void write_snapshot(const Snapshot& snapshot, const std::function<void(std::string_view)>& write) {
    snapshot_layout::Writer writer{write};
    writer.raw(fmt::format("{{\"schema\":{},\n\"kind\":\"fairway snapshot\"", snapshot_schema));
    writer.members(snapshot, ",\n");
    if (snapshot.reported) writer.raw(fmt::format(",\n\"users\":{}", snapshot.reported->users));
    writer.rows("associations", snapshot.cluster.tree.size(), [&](std::size_t at) {
        return snapshot_layout::association_row(snapshot, static_cast<Index>(at));
    });
    writer.rows("jobs", snapshot.jobs.size(),
                [&](std::size_t at) -> const JobRecord& { return snapshot.jobs[at]; });
    writer.raw("}\n");
    writer.flush();
}

}  // namespace fairway
