// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "formats/json_rows.hpp"
#include "formats/snapshot/json.hpp"
#include "formats/snapshot/layout.hpp"

namespace fairway {
namespace snapshot_layout {
namespace {

using Json = nlohmann::json;

constexpr std::size_t most_rows = 4'000'000;
constexpr std::size_t longest_short_table = 100'000;
/// The end of the year 9999.
constexpr std::int64_t latest_time = 253'402'300'799;

/// A value of the wrong kind. `path` grows as the exception leaves each object.
struct Mismatch : std::exception {
    explicit Mismatch(std::string kind) : wanted(std::move(kind)) {}
    std::string wanted;
    std::string path;
};

template <typename Number>
Number whole_number(const Json& json, Number least = std::numeric_limits<Number>::min(),
                    Number most = std::numeric_limits<Number>::max()) {
    const auto fits = [&](auto number) {
        return std::cmp_greater_equal(number, least) && std::cmp_less_equal(number, most);
    };
    if (json.is_number_unsigned() ? fits(json.get<std::uint64_t>())
                                  : json.is_number_integer() && fits(json.get<std::int64_t>())) {
        return json.get<Number>();
    }
    throw Mismatch(fmt::format("a whole number from {} to {}", least, most));
}

double real_number(const Json& json) {
    if (json.is_number()) return json.get<double>();
    if (json.is_null()) return std::numeric_limits<double>::quiet_NaN();
    if (json == "inf") return std::numeric_limits<double>::infinity();
    throw Mismatch("a number");
}

const std::string& text_of(const Json& json) {
    if (!json.is_string()) throw Mismatch("a string");
    return json.get_ref<const std::string&>();
}

template <typename Choice>
Choice choice_of(const Json& json) {
    constexpr auto known = words<Choice>;
    const auto* const found = std::find(known.begin(), known.end(), text_of(json));
    if (found != known.end()) return static_cast<Choice>(found - known.begin());
    throw Mismatch(fmt::format("one of \"{}\"", fmt::join(known, "\" \"")));
}

EndStates end_states_of(const Json& json) {
    if (!json.is_array()) throw Mismatch("an array");
    EndStates states;
    for (const Json& name : json) {
        const auto state = end_state_named(text_of(name));
        if (!state) throw Mismatch("an array of states such as \"NODE_FAIL\"");
        states.add(*state);
    }
    return states;
}

template <typename Value>
void read_value(const Json& json, Value& target);

/// `place` is a key or a position.
template <typename Place>
void read_part(const Json& json, const Place& place, auto& target) {
    try {
        read_value(json, target);
    } catch (Mismatch& mismatch) {
        mismatch.path.insert(0, fmt::format(std::is_integral_v<Place> ? "[{}]" : ".{}", place));
        throw;
    }
}

void read_member(const Json& object, const std::string& key, auto& target) {
    if (const auto found = object.find(key); found != object.end()) read_part(*found, key, target);
}

template <Table Map>
void read_table(const Json& object, Map& target) {
    using Key = typename Map::key_type;
    for (const auto& member : object.items()) {
        if constexpr (std::is_same_v<Key, std::string>) {
            read_value(member.value(), target[member.key()]);
        } else {
            const std::optional<Key> key = parse_number<Key>(member.key());
            if (!key) throw Mismatch("an object with numbers for keys");
            read_value(member.value(), target[*key]);
        }
    }
}

template <typename Value>
void read_value(const Json& json, Value& target) {
    if constexpr (std::is_same_v<Value, std::string>) {
        target = text_of(json);
    } else if constexpr (std::is_same_v<Value, bool>) {
        if (!json.is_boolean()) throw Mismatch("true or false");
        target = json.get<bool>();
    } else if constexpr (std::is_enum_v<Value>) {
        target = choice_of<Value>(json);
    } else if constexpr (std::is_floating_point_v<Value>) {
        target = real_number(json);
    } else if constexpr (std::is_integral_v<Value>) {
        target = whole_number<Value>(json);
    } else if constexpr (std::is_same_v<Value, EndStates>) {
        target = end_states_of(json);
    } else if constexpr (std::is_same_v<Value, Seconds>) {
        target = Seconds{whole_number<std::int64_t>(json, 0, unlimited_time.count())};
    } else if constexpr (std::is_same_v<Value, Time>) {
        target = from_epoch(whole_number<std::int64_t>(json, 0, latest_time));
    } else if constexpr (is_optional<Value>) {
        if (!json.is_null()) read_value(json, target.emplace(typename Value::value_type{}));
    } else if constexpr (Sequence<Value>) {
        if (!json.is_array()) throw Mismatch("an array");
        target.assign(json.size(), {});
        for (std::size_t at = 0; at < target.size(); ++at) read_part(json[at], at, target[at]);
    } else if (!json.is_object()) {
        throw Mismatch("an object");
    } else if constexpr (Table<Value>) {
        read_table(json, target);
    } else {
        fields(Of<Value>{}, [&]<typename Member>(std::string_view key, Member Value::*pointer) {
            if constexpr (is_inline<Member>) {
                read_value(json, target.*pointer);
            } else {
                read_member(json, std::string{key}, target.*pointer);
            }
        });
    }
}

class Reader {
public:
    explicit Reader(const std::string& file) : file_(file) {}

    void take_row(const Json& document, const std::string& table, const Json& row) {
        const std::size_t at = rows_[table]++;
        if (at == most_rows) refuse(fmt::format("has more than the limit of {} {}", at, table));
        try {
            if (table == "jobs") {
                read_value(row, snapshot_.jobs.emplace_back());
            } else if (table == "nodes") {
                read_value(row, nodes_.emplace_back());
            } else {
                take_association(row, static_cast<Index>(at));
            }
        } catch (const Mismatch& mismatch) {
            // Another format or a newer schema is the likelier cause, if it is known by now.
            if (document.contains("schema") || document.contains("meta")) check_kind(document);
            refuse_value(fmt::format("{}[{}]{}", table, at, mismatch.path), mismatch);
        }
    }

    Snapshot finish(const Json& document) {
        check_kind(document);
        for (const char* table : {"qos", "partitions", "tres", "config", "unseen"}) {
            if (document.contains(table) && document[table].size() > longest_short_table) {
                refuse(fmt::format("has more than the limit of {} entries in '{}'",
                                   longest_short_table, table));
            }
        }
        for (const char* table : {"nodes", "associations", "jobs"}) {
            if (document.contains(table) && !document[table].is_array()) {
                refuse_value(table, Mismatch{"an array"});
            }
        }
        try {
            read_value(document, snapshot_);
            read_member(document, "pool_usage", snapshot_.cluster.pool_usage);
            if (snapshot_.reported) read_member(document, "users", snapshot_.reported->users);
        } catch (const Mismatch& mismatch) {
            refuse_value(mismatch.path.substr(1), mismatch);
        }
        if (document.contains("nodes")) snapshot_.nodes = std::move(nodes_);
        if (const auto fault = snapshot_fault(snapshot_)) refuse(*fault + advice);
        drop_credentials(snapshot_);
        return std::move(snapshot_);
    }

private:
    static constexpr const char* advice = "; correct it, or take the snapshot again";

    [[noreturn]] void refuse(const std::string& cause) const { throw InputError(file_, 0, cause); }

    [[noreturn]] void refuse_value(const std::string& path, const Mismatch& mismatch) const {
        refuse(fmt::format("{} must be {}{}", path, mismatch.wanted, advice));
    }

    void check_kind(const Json& document) const {
        if (!document.contains("kind") || document["kind"] != "fairway snapshot") {
            refuse("is JSON, but not a snapshot; make one with 'fairway snapshot'");
        }
        if (!document.contains("schema") || !document["schema"].is_number_unsigned()) {
            refuse(fmt::format("schema must be a whole number without quotes{}", advice));
        }
        const auto schema = document["schema"].get<std::uint64_t>();
        if (schema <= snapshot_schema) return;
        refuse(fmt::format("has schema {}, and this release reads up to {}; use a newer Fairway",
                           schema, snapshot_schema));
    }

    void take_association(const Json& json, Index at) {
        AssociationRow row;
        read_value(json, row);
        snapshot_.cluster.tree.push_back(row.figures);
        snapshot_.cluster.names.push_back(std::move(row.name));
        if (row.limits) snapshot_.cluster.limits[at] = std::move(*row.limits);
        if (row.used) snapshot_.association_use[at] = std::move(*row.used);
        if (row.access) snapshot_.cluster.access[at] = std::move(*row.access);
        if (!row.reported) return;
        if (!snapshot_.reported) snapshot_.reported = Standings{};
        snapshot_.reported->rows.push_back(*row.reported);
    }

    const std::string& file_;
    Snapshot snapshot_;
    std::vector<Node> nodes_;
    /// How many each long table has had.
    std::map<std::string, std::size_t> rows_;
};

}  // namespace
}  // namespace snapshot_layout

bool looks_like_snapshot(std::string_view text) {
    return text.find("\"fairway snapshot\"") != std::string_view::npos;
}

Snapshot parse_snapshot(std::string_view text, const std::string& file) {
    const JsonTables tables{.keys = {"nodes", "associations", "jobs"},
                            .bytes_for_an_object = 24,
                            .cure = "copy the whole file again, or take another snapshot"};
    snapshot_layout::Reader reader{file};
    return reader.finish(parse_json_rows(
        text, file, tables, std::bind_front(&snapshot_layout::Reader::take_row, &reader)));
}

}  // namespace fairway
