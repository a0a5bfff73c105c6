// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/anonymise/vocabulary.hpp"

#include <algorithm>
#include <bitset>
#include <unordered_set>

#include "base/text.hpp"
#include "engine/policy.hpp"

namespace fairway::anonymous {
namespace {

/// What reasons, dependencies, plugins' names and the values of the kept settings are made of.
constexpr std::string_view known_words =
    "account accounting accounts accrue admin after age all allow allowed always any array as "
    "assoc association associations at avail avg backfill backup bad basic batch bb begin bf "
    "billing binding block boot buffer build builtin burst busy calc calculate cancel channels "
    "cleaning cloud cnt code completing config cons constraint constraints continue core cores "
    "corr correspond count cpu cr daily dead def default defer delay deleted dependency depth "
    "disable dist down duration enable end energy enforce events exit expand extra fail failed "
    "failure fair fairway false fed first frag front gang gpu gres grp held hetjob hold "
    "ignore imex immediate in inactive incr infinite interleave interval invalid "
    "iterations job jobs launch lic license licenses limit limits line linear ll lln lock "
    "magnetic max mem memory min mins minutes monthly mpi mps multiple never "
    "no node nodes nohold non none normal nosteps not now numa nvidia oblivious of off ok on "
    "one only operation other out pack part partition partitions per period pj policy ports "
    "power powered pre preempt prefer prio priority prolog qos quarterly queue raised rc reduce "
    "relative req requeue res reservation reservations reserve resolution resource resources "
    "resume resv retry rpc run running safe salloc satisfied sbatch sched scheduling script "
    "select serial shard shared sharing shrink signal singleton size sleep slot slurmdbd small "
    "socket soft space spec stage start step steps stop storage submit suspend switch system "
    "task tasks test thread threshold time timeout to top topo topopt tree tres true "
    "unfulfilled unknown unlimited up usage user users validation wait wall wckeys weekly whole "
    "window within yearly yes yield zero refund cancelled preempted oom";

/// Whether `word` is known ones run together, as QOSGrpCpuLimit and afterok are.
bool is_made_of_known_words(std::string_view word) {
    static const auto known = [] {
        const PolicyNames policies = policy_names();
        std::unordered_set<std::string_view> words(policies.begin(), policies.end());
        for (const std::string_view listed : split(known_words, ' ')) words.insert(listed);
        return words;
    }();
    constexpr std::size_t longest = 48;
    if (word.size() > longest) return false;
    const std::string lower = lower_case(word);
    std::bitset<longest + 1> ends_a_word{1};
    for (std::size_t start = 0; start < lower.size(); ++start) {
        for (std::size_t end = start + 1; ends_a_word[start] && end <= lower.size(); ++end) {
            if (known.contains(std::string_view{lower}.substr(start, end - start))) {
                ends_a_word.set(end);
            }
        }
    }
    return ends_a_word[lower.size()];
}

bool is_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           static_cast<unsigned char>(letter) >= 0x80;
}

}  // namespace

std::string with_known_words(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const bool is_word = is_letter(text.front());
        // Digits after a letter belong to the name, as in ana42.
        const auto* const end = std::ranges::find_if(text, [&](char letter) {
            return is_word ? !is_letter(letter) && (letter < '0' || letter > '9')
                           : is_letter(letter);
        });
        const std::string_view piece{text.begin(), end};
        result += !is_word || is_made_of_known_words(piece) ? piece : "other";
        text.remove_prefix(piece.size());
    }
    return result;
}

}  // namespace fairway::anonymous
