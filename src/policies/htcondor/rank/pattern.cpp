// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/rank/pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace fairway::htcondor {
namespace {

using Letters = std::bitset<256>;

/// One state of an automaton. It leads to the next state, so pieces join by concatenation.
struct Step {
    enum class Kind : std::uint8_t { letter, fork, jump, start, end };
    Kind kind = Kind::letter;
    /// For `fork` and `jump`, the distance to the other state.
    std::ptrdiff_t offset = 0;
    Letters letters;
};
using Steps = std::vector<Step>;

Letters letter_range(char first, char last) {
    Letters result;
    const unsigned end = static_cast<unsigned char>(last);
    for (unsigned at = static_cast<unsigned char>(first); at <= end; ++at) result.set(at);
    return result;
}

class PatternCompiler {
public:
    PatternCompiler(std::string_view pattern, bool ignore_case)
        : rest_(pattern), ignore_case_(ignore_case) {}

    Steps compile() {
        if (take("(?i)")) ignore_case_ = true;
        Steps steps = alternatives(0);
        if (!rest_.empty()) fail("has a ) too many");
        return steps;
    }

    [[nodiscard]] std::size_t work() const { return work_; }

private:
    static constexpr int depth_limit = 20;
    static constexpr std::size_t step_limit = 2 * pattern_size_limit;

    [[noreturn]] static void fail(std::string_view cause) {
        throw ExpressionError(fmt::format("the pattern of regexp() {}", cause));
    }

    static std::ptrdiff_t length(const Steps& steps) { return std::ssize(steps); }

    void append(Steps& steps, const Steps& more) {
        // Counting every copy bounds the time too, and nested repetitions cannot multiply it.
        work_ += more.size() + 1;
        if (steps.size() + more.size() > step_limit || work_ > 32 * step_limit) {
            fail("is too large; make it simpler");
        }
        steps.insert(steps.end(), more.begin(), more.end());
    }

    bool take(std::string_view text) {
        if (!rest_.starts_with(text)) return false;
        rest_.remove_prefix(text.size());
        return true;
    }

    char take_letter() {
        if (rest_.empty()) fail("ends too soon; close its [ or finish its escape");
        const char letter = rest_.front();
        rest_.remove_prefix(1);
        return letter;
    }

    Steps alternatives(int depth) {
        if (depth > depth_limit) fail("nests too deeply; make it simpler");
        std::vector<std::size_t> exits;
        Steps steps;
        for (;;) {
            Steps branch;
            while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
                append(branch, repeated(atom(depth)));
            }
            const bool more = take("|");
            if (more) append(steps, {{Step::Kind::fork, length(branch) + 2}});
            append(steps, branch);
            if (!more) break;
            exits.push_back(steps.size());
            append(steps, {{Step::Kind::jump}});
        }
        for (const std::size_t at : exits) {
            steps[at].offset = static_cast<std::ptrdiff_t>(steps.size() - at);
        }
        return steps;
    }

    Steps atom(int depth) {
        if (take("(?:") || (!rest_.starts_with("(?") && take("("))) {
            Steps inner = alternatives(depth + 1);
            if (!take(")")) fail("lacks a )");
            return inner;
        }
        if (take("(?")) fail("uses a (? form other than (?: or a leading (?i); do without it");
        if (rest_.starts_with('^') || rest_.starts_with('$')) {
            const Step anchor{take_letter() == '^' ? Step::Kind::start : Step::Kind::end};
            if (count()) fail("repeats ^ or $; write .* for any text");
            return {anchor};
        }
        if (take(".")) return {{.letters = ~letter_range('\n', '\n')}};
        if (take("[")) return {{.letters = letter_class()}};
        if (count()) fail("repeats nothing; write .* for any text");
        return {{.letters = in_either_case(single())}};
    }

    [[nodiscard]] Letters in_either_case(Letters letters) const {
        constexpr std::size_t case_gap = 'a' - 'A';
        if (!ignore_case_) return letters;
        return letters | (letters & letter_range('A', 'Z')) << case_gap |
               (letters & letter_range('a', 'z')) >> case_gap;
    }

    Letters single() {
        const bool escaped = take("\\");
        const char letter = take_letter();
        const Letters own = letter_range(letter, letter);
        if (!escaped) return own;
        const Letters digits = letter_range('0', '9');
        const Letters plain = digits | letter_range('a', 'z') | letter_range('A', 'Z');
        const Letters word = plain | letter_range('_', '_');
        const Letters blanks = letter_range('\t', '\r') | letter_range(' ', ' ');
        switch (letter) {
            case 'd': return digits;
            case 'D': return ~digits;
            case 'w': return word;
            case 'W': return ~word;
            case 's': return blanks;
            case 'S': return ~blanks;
            default: break;
        }
        if ((own & plain).any()) fail(fmt::format("uses \\{}; only \\d, \\w and \\s work", letter));
        return own;
    }

    Letters letter_class() {
        const bool negated = take("^");
        Letters letters;
        do {
            if (take("[:")) fail("uses a [:name:] class; list its letters");
            if (rest_.size() > 2 && rest_[0] != '\\' && rest_[1] == '-' && rest_[2] != ']') {
                const Letters range = letter_range(rest_[0], rest_[2]);
                if (range.none()) fail("has a range that runs backwards");
                letters |= range;
                rest_.remove_prefix(3);
            } else {
                letters |= single();
            }
        } while (!take("]"));
        return negated ? ~in_either_case(letters) : in_either_case(letters);
    }

    struct Count {
        std::size_t least = 0;
        std::optional<std::size_t> most;
    };

    std::optional<Count> count() {
        if (take("*")) return Count{0, {}};
        if (take("+")) return Count{1, {}};
        if (take("?")) return Count{0, 1};
        const std::size_t end = rest_.starts_with('{') ? rest_.find('}') : std::string_view::npos;
        if (end == std::string_view::npos) return {};
        const auto bounds = split(rest_.substr(1, end - 1), ',');
        const auto least = parse_number<std::size_t>(bounds.front());
        const auto most = parse_number<std::size_t>(bounds.back());
        // Anything else in braces is literal text.
        if (bounds.size() > 2 || !least || (!most && !bounds.back().empty())) return {};
        if (most && *most < *least) fail("has a count that runs backwards");
        rest_.remove_prefix(end + 1);
        return Count{*least, most};
    }

    Steps repeated(Steps piece) {
        const std::optional<Count> times = count();
        if (!times) return piece;
        take("?");  // Laziness changes what is matched, but not whether anything is.
        Steps steps;
        for (std::size_t done = 0; done < times->least; ++done) append(steps, piece);
        if (!times->most) append(piece, {{Step::Kind::jump, -length(piece) - 1}});
        for (std::size_t done = times->least; done < times->most.value_or(times->least + 1);
             ++done) {
            append(steps, {{Step::Kind::fork, length(piece) + 1}});
            append(steps, piece);
        }
        return steps;
    }

    std::string_view rest_;
    bool ignore_case_;
    std::size_t work_ = 0;
};

}  // namespace

bool pattern_found(std::string_view pattern, std::string_view text, bool ignore_case,
                   std::size_t& work) {
    if (std::max(pattern.size(), text.size()) > pattern_size_limit) {
        throw ExpressionError(fmt::format("regexp() takes at most {} characters in each argument",
                                          pattern_size_limit));
    }
    PatternCompiler compiler{pattern, ignore_case};
    const Steps steps = compiler.compile();
    work += compiler.work() + steps.size() * text.size();
    std::vector<std::size_t> seen_at(steps.size(), std::string_view::npos);
    std::vector<std::size_t> now;
    std::vector<std::size_t> next;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        now.swap(next);
        now.push_back(0);
        while (!now.empty()) {
            const std::size_t state = now.back();
            now.pop_back();
            if (state == steps.size()) return true;
            if (std::exchange(seen_at[state], at) == at) continue;
            const Step& step = steps[state];
            switch (step.kind) {
                case Step::Kind::letter:
                    if (at < text.size() && step.letters[static_cast<unsigned char>(text[at])]) {
                        next.push_back(state + 1);
                    }
                    break;
                case Step::Kind::fork: now.push_back(state + 1); [[fallthrough]];
                case Step::Kind::jump:
                    now.push_back(state + static_cast<std::size_t>(step.offset));
                    break;
                case Step::Kind::start:
                case Step::Kind::end:
                    if (at == (step.kind == Step::Kind::start ? 0 : text.size())) {
                        now.push_back(state + 1);
                    }
                    break;
            }
        }
    }
    return false;
}

}  // namespace fairway::htcondor
