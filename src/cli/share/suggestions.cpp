// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/why/known_names.hpp"
#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "cli/share/writers.hpp"
#include "cli/terminal.hpp"

namespace fairway::cli::share {
namespace {

/// Notes the names in a listing, and passes it on if there is somewhere to.
class NameCollector final : public ShareSink {
public:
    explicit NameCollector(ShareSink* next) : next_(next) {}

    void begin(const ShareHeading& heading) override {
        if (next_ != nullptr) next_->begin(heading);
    }
    void add(const ShareRow& row) override {
        if (row.is_user) users.insert(lower_case(row.name));
        accounts.insert(lower_case(row.is_user ? row.parent : row.name));
        if (next_ != nullptr) next_->add(row);
    }
    void end() override {
        if (next_ != nullptr) next_->end();
    }

    std::set<std::string> users;
    std::set<std::string> accounts;

private:
    ShareSink* next_;
};

/// The first few: each costs a search of all names.
std::vector<std::string> absent(std::vector<std::string> typed, const std::set<std::string>& seen) {
    std::erase_if(typed, [&](const std::string& name) {
        const auto is_cut = [&](const std::string& one) { return why::is_cut_from(one, name); };
        return seen.contains(lower_case(name)) || std::ranges::any_of(seen, is_cut);
    });
    typed.resize(std::min<std::size_t>(typed.size(), 5));
    return typed;
}

void suggest(std::string_view kind, const std::vector<std::string>& typed,
             const std::set<std::string>& all) {
    const std::vector<std::string> names(all.begin(), all.end());
    for (const std::string& name : absent(typed, all)) {
        const std::string guess = did_you_mean(name, names);
        if (!guess.empty()) print_message(fmt::format("no {} '{}'{}", kind, name, guess));
    }
}

}  // namespace

void list_with_suggestions(const Lister& list, const ShareQuery& query, const ShareQuery& typed,
                           ShareSink& sink) {
    if (typed.users.empty() && typed.accounts.empty()) return list(query, sink);
    NameCollector listed{&sink};
    list(query, listed);
    const std::vector<std::string> users = absent(typed.users, listed.users);
    const std::vector<std::string> accounts = absent(typed.accounts, listed.accounts);
    if (users.empty() && accounts.empty()) return;

    NameCollector all{nullptr};
    list({}, all);
    suggest("user", users, all.users);
    suggest("account", accounts, all.accounts);
}

}  // namespace fairway::cli::share
