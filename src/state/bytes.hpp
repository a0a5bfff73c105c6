// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Values to bytes and back. Numbers are big-endian, like Slurm's; strings and lists follow a
// 32-bit count, and a variant follows its index.

#include <bit>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "base/units.hpp"
#include "state/codec.hpp"

namespace fairway::state {

/// A struct takes part by having a `fields(archive, value)` that lists its members.
class Writer {
public:
    template <typename... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

    [[nodiscard]] static std::uint32_t format() { return format_version; }
    [[nodiscard]] std::string take() { return std::move(bytes_); }

private:
    template <typename Value>
    void put(const Value& value) {
        if constexpr (std::is_same_v<Value, Time>) {
            put(value.time_since_epoch());
        } else if constexpr (std::is_same_v<Value, Seconds>) {
            put(static_cast<std::uint64_t>(value.count()));
        } else if constexpr (std::is_same_v<Value, double>) {
            put(std::bit_cast<std::uint64_t>(value));
        } else if constexpr (std::is_enum_v<Value> || std::is_same_v<Value, bool>) {
            put(static_cast<std::uint8_t>(value));
        } else if constexpr (std::unsigned_integral<Value>) {
            for (std::size_t byte = sizeof(Value); byte-- > 0;) {
                bytes_.push_back(static_cast<char>(value >> (8 * byte)));
            }
        } else {
            fields(*this, value);
        }
    }

    void put(const std::string& text) {
        put(static_cast<std::uint32_t>(text.size()));
        bytes_ += text;
    }

    template <typename Item>
    void put(const std::vector<Item>& items) {
        put(static_cast<std::uint32_t>(items.size()));
        for (const Item& item : items) put(item);
    }

    template <typename... Kinds>
    void put(const std::variant<Kinds...>& value) {
        put(static_cast<std::uint8_t>(value.index()));
        std::visit([this](const auto& held) { this->put(held); }, value);
    }

    std::string bytes_;
};

/// Throws `Damaged` rather than read past the end.
class Reader {
public:
    explicit Reader(std::string_view bytes, std::uint32_t format = format_version)
        : bytes_(bytes), format_(format) {}

    [[nodiscard]] std::uint32_t format() const { return format_; }

    template <typename... Values>
    void operator()(Values&... values) {
        (get(values), ...);
    }

    template <typename Value>
    [[nodiscard]] Value next() {
        Value value{};
        get(value);
        return value;
    }

    [[nodiscard]] std::string_view take(std::size_t count) {
        if (count > bytes_.size()) throw Damaged{"it is cut short"};
        const std::string_view taken = bytes_.substr(0, count);
        bytes_.remove_prefix(count);
        return taken;
    }

    [[nodiscard]] std::size_t left() const { return bytes_.size(); }

private:
    template <typename Value>
    void get(Value& value) {
        if constexpr (std::is_same_v<Value, Time>) {
            value = Time{next<Seconds>()};
        } else if constexpr (std::is_same_v<Value, Seconds>) {
            value = Seconds{static_cast<std::int64_t>(next<std::uint64_t>())};
        } else if constexpr (std::is_same_v<Value, double>) {
            value = std::bit_cast<double>(next<std::uint64_t>());
        } else if constexpr (std::is_enum_v<Value> || std::is_same_v<Value, bool>) {
            value = static_cast<Value>(next<std::uint8_t>());
        } else if constexpr (std::unsigned_integral<Value>) {
            std::uint64_t whole = 0;
            for (const char byte : take(sizeof(Value))) {
                whole = whole << 8 | static_cast<unsigned char>(byte);
            }
            value = static_cast<Value>(whole);
        } else {
            fields(*this, value);
        }
    }

    void get(std::string& text) { text = take(next<std::uint32_t>()); }

    template <typename Item>
    void get(std::vector<Item>& items) {
        for (auto count = next<std::uint32_t>(); count > 0; --count) items.push_back(next<Item>());
    }

    template <typename... Kinds>
    void get(std::variant<Kinds...>& value) {
        const auto wanted = next<std::uint8_t>();
        if (wanted >= sizeof...(Kinds)) throw Damaged{"it has a record of no known kind"};
        std::size_t index = 0;
        ((index++ == wanted ? get(value.template emplace<Kinds>()) : void()), ...);
    }

    std::string_view bytes_;
    std::uint32_t format_;
};

template <typename... Values>
[[nodiscard]] std::string bytes_of(const Values&... values) {
    Writer writer;
    writer(values...);
    return writer.take();
}

/// One record of a file that grows: its length, its fields and their checksum.
template <typename... Values>
[[nodiscard]] std::string framed(const Values&... values) {
    const std::string body = bytes_of(values...);
    return bytes_of(body, checksum(body));
}
/// A reader of the next such record's fields. Throws `Damaged`.
[[nodiscard]] Reader next_frame(Reader& reader);

/// How each of our files begins: eight letters and the format's version.
[[nodiscard]] std::string file_header(std::string_view magic);
/// A reader of what follows that. `kind` is for the message of `Damaged`, as in "a checkpoint".
[[nodiscard]] Reader after_header(std::string_view bytes, std::string_view magic,
                                  std::string_view kind);

/// A file that is written whole: the header, the fields, and a checksum of all that.
template <typename Value>
[[nodiscard]] std::string sealed_file(std::string_view magic, const Value& value) {
    std::string bytes = file_header(magic) + bytes_of(value);
    bytes += bytes_of(checksum(bytes));
    return bytes;
}
/// A reader of such a file's fields. Throws `Damaged`.
[[nodiscard]] Reader unsealed(std::string_view bytes, std::string_view magic,
                              std::string_view kind);

}  // namespace fairway::state
