// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/pattern.hpp"

#include <fmt/format.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <new>
#include <string>

namespace fairway::htcondor {
namespace {

// A search runs inside slurmctld, so it gets some milliseconds and a megabyte.
constexpr std::uint32_t match_limit = 100'000;
constexpr std::uint32_t depth_limit = 10'000;
constexpr std::uint32_t heap_limit_kib = 1024;
constexpr std::size_t search_work_limit = 5'000'000;

template <typename Object>
auto owned_by_pcre(Object* object, void (*release)(Object*)) {
    if (object == nullptr) throw std::bad_alloc{};
    return std::unique_ptr<Object, decltype(release)>{object, release};
}

/// PCRE2 wants unsigned letters, and before 10.43 no null pointer even for none.
PCRE2_SPTR pcre_letters(std::string_view text) {
    return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::string pcre_message(int failure) {
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(failure, message.data(), message.size());
    return reinterpret_cast<const char*>(message.data());
}

/// Called before each item of the pattern is tried, which may scan the whole text. The match limit
/// alone would not do: it starts afresh at each position in the text, and reports no count.
int count_search_work(pcre2_callout_block* block, void* counter) {
    std::size_t& work = *static_cast<std::size_t*>(counter);
    work += 4 + block->subject_length / 4;
    return work > search_work_limit ? PCRE2_ERROR_MATCHLIMIT : 0;
}

}  // namespace

bool pattern_found(std::string_view pattern, std::string_view text, bool ignore_case,
                   std::size_t& work) {
    if (std::max(pattern.size(), text.size()) > pattern_size_limit) {
        throw ExpressionError(fmt::format("regexp() takes at most {} characters in each argument",
                                          pattern_size_limit));
    }
    int failure = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code* const compiled = pcre2_compile(
        pcre_letters(pattern), pattern.size(),
        PCRE2_AUTO_CALLOUT | (ignore_case ? PCRE2_CASELESS : 0), &failure, &offset, nullptr);
    if (compiled == nullptr) {
        throw ExpressionError(
            fmt::format("the pattern of regexp() is wrong after {} characters: {}", offset,
                        pcre_message(failure)));
    }
    const auto code = owned_by_pcre(compiled, pcre2_code_free);
    const auto match = owned_by_pcre(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
    const auto limits =
        owned_by_pcre(pcre2_match_context_create(nullptr), pcre2_match_context_free);
    pcre2_set_match_limit(limits.get(), match_limit);
    pcre2_set_depth_limit(limits.get(), depth_limit);
    pcre2_set_heap_limit(limits.get(), heap_limit_kib);
    // Compiling took about a step for each byte that it made.
    std::size_t spent = 0;
    pcre2_pattern_info(code.get(), PCRE2_INFO_SIZE, &spent);
    pcre2_set_callout(limits.get(), count_search_work, &spent);

    const int result =
        pcre2_match(code.get(), pcre_letters(text), text.size(), 0, 0, match.get(), limits.get());
    work += spent;
    if (result >= 0 || result == PCRE2_ERROR_NOMATCH) return result >= 0;
    throw ExpressionError(
        fmt::format("regexp() gave up ({}); make its pattern simpler", pcre_message(result)));
}

}  // namespace fairway::htcondor
