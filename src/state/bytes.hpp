// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Values to bytes and back. Numbers are big-endian, like Slurm's; strings and lists follow a
// 32-bit count.

#include <bit>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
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

    std::string bytes_;
};

/// Throws `Damaged` rather than read past the end.
class Reader {
public:
    explicit Reader(std::string_view bytes) : bytes_(bytes) {}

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

    std::string_view bytes_;
};

}  // namespace fairway::state
