// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/line_reader.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "base/text.hpp"

namespace fairway::trace {
namespace {

constexpr std::size_t block_size = mebibyte / 4;
constexpr std::size_t most_lines = 200'000'000;
constexpr std::size_t most_bytes = 32768 * mebibyte;

/// How many of `bytes`, a block or more, lie before the end of their last whole line.
std::size_t whole_lines(std::string_view bytes) {
    // The last byte is left out of the search, as it may be the first half of a CRLF.
    const std::size_t whole = bytes.find_last_of("\r\n", bytes.size() - 2) + 1;
    return whole > 0 && bytes[whole] == '\n' ? whole + 1 : whole;
}

}  // namespace

void LineReader::fail(const std::string& cause) const {
    throw InputError(file_, pointed_at_, cause);
}

bool LineReader::refill() {
    if (ended_) return false;
    const std::size_t kept = unfinished_.size();
    if (kept > longest_line) {
        throw InputError(file_, line_ + 1, "a line longer than 1 MiB; is it the right file?");
    }
    unfinished_.resize(kept + block_size);
    const std::size_t count = source_(unfinished_.data() + kept, block_size);
    unfinished_.resize(kept + count);
    ended_ = count < block_size;
    bytes_ += count;
    if (bytes_ > most_bytes || line_ > most_lines) {
        fail("past the limit of 32 GiB or 200,000,000 lines; take a shorter period");
    }

    const std::size_t whole = ended_ ? unfinished_.size() : whole_lines(unfinished_);
    try {
        text_ = clean_text(std::string_view{unfinished_}.substr(0, whole), file_);
    } catch (const InputError& failure) {
        throw InputError(file_, line_ + failure.line(), failure.cause());
    }
    unfinished_.erase(0, whole);
    unread_ = text_;
    return true;
}

std::optional<std::string_view> LineReader::next() {
    while (!unread_.empty() || refill()) {
        if (unread_.empty()) continue;
        const std::string_view line = unread_.substr(0, unread_.find('\n'));
        unread_.remove_prefix(std::min(line.size() + 1, unread_.size()));
        pointed_at_ = ++line_;
        if (!line.empty()) return line;
    }
    return std::nullopt;
}

}  // namespace fairway::trace
