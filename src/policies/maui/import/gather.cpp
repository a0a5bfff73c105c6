// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/closest_name.hpp"
#include "base/input_error.hpp"
#include "model/credentials.hpp"
#include "policies/maui/import/steps.hpp"

namespace fairway::maui {
namespace {

std::optional<Scope> scope_of(std::string_view name) {
    if (name == "SYSCFG") return Scope{};
    for (const KindName& kind : kinds) {
        if (name == capitals(kind.key) + "CFG") return Scope{kind.id};
    }
    return std::nullopt;
}

/// Old files write QOSPRIORITY[hi] 5 for QOSCFG[hi] PRIORITY=5.
std::optional<std::string> old_qos_attribute(const CfgStatement& statement) {
    static const std::map<std::string_view, std::string> attributes{
        {"QOSPRIORITY", "PRIORITY"}, {"QOSFLAGS", "QFLAGS"},      {"QOSQTWEIGHT", "QTWEIGHT"},
        {"QOSXFWEIGHT", "XFWEIGHT"}, {"QOSTARGETQT", "QTTARGET"}, {"QOSTARGETXF", "XFTARGET"},
    };
    const auto found = attributes.find(statement.name);
    if (found == attributes.end() || statement.index.empty()) return std::nullopt;
    return found->second;
}

std::string heading_of(const CfgStatement& statement) {
    return statement.index.empty() ? statement.name
                                   : fmt::format("{}[{}]", statement.name, statement.index);
}

std::string value_of(const CfgStatement& statement) {
    std::string value;
    for (const Word& word : statement.words) value.append(value.empty() ? "" : " ") += word.text;
    return value;
}

/// Whether `statement` looks like the rest of the credential's line before it.
bool continues(const CfgStatement& before, const CfgStatement& statement) {
    const std::optional<Scope> scope = scope_of(before.name);
    return scope && before.file == statement.file && !statement.words.empty() &&
           !known_parameters().contains(statement.name) &&
           (statement.name == "FLAGS" || known_attributes(*scope).contains(statement.name));
}

class Gatherer {
public:
    MauiSite run(const std::string& file, CfgStatements statements, bool rejoin) {
        std::vector<CfgStatement>& all = statements.all;
        if (std::ranges::none_of(all, [](const CfgStatement& one) {
                return known_parameters().contains(present_name(capitals(one.name)));
            })) {
            throw InputError(file, 0, "no line sets a parameter of Maui's; name a maui.cfg");
        }
        // A file that is indented as a whole was pasted from somewhere.
        pasted_ = std::ranges::all_of(all, [](const CfgStatement& one) {
            return one.indented || !known_parameters().contains(one.name);
        });
        for (auto next = all.begin(); next != all.end();) {
            CfgStatement& statement = *next++;
            const auto wrapped = next;
            while (next != all.end() && continues(statement, *next)) ++next;
            for (auto rest = wrapped; rest != next; ++rest) {
                rest->words[0].text.insert(0, heading_of(*rest) + '=');
                if (!rejoin) continue;
                statement.words.insert(statement.words.end(), rest->words.begin(),
                                       rest->words.end());
            }
            read(statement);
            for (auto rest = wrapped; rest != next && !rejoin; ++rest) {
                list_wrapped(statement, *rest);
            }
        }
        for (const Inclusion& inclusion : statements.inclusions) list_inclusion(inclusion);
        resolve_lists(site_.system);
        for (const Kind kind : {Kind::user, Kind::group, Kind::account, Kind::job_class}) {
            for (Section& section : site_.sections[kind]) resolve_lists(section);
        }
        return std::move(site_);
    }

private:
    void read(const CfgStatement& statement) {
        const std::optional<Scope> scope = scope_of(statement.name);
        if (scope && !statement.words.empty() && (!*scope || !statement.index.empty())) {
            read_attributes(*scope, statement);
            return;
        }
        const std::size_t id = site_.list(
            {statement.file, statement.line, heading_of(statement), value_of(statement)});
        if (const auto attribute = old_qos_attribute(statement)) {
            take_attribute(Kind::qos, statement.index, *attribute, {id, value_of(statement)});
        } else {
            take_parameter(statement, id);
        }
    }

    void take_parameter(const CfgStatement& statement, std::size_t id) {
        const std::string name{present_name(statement.name)};
        if (!known_parameters().contains(name)) return ignore_unknown(id, name, known_parameters());
        const Verdict& verdict = known_parameters().at(name);
        site_.settle(id, verdict.fate, std::string{verdict.note});
        if (verdict.fate == Fate::no_effect) return;
        const bool global =
            statement.index.empty() || statement.index == "0" || statement.index == "ALL";
        if (statement.words.empty()) {
            site_.settle(id, Fate::no_effect, "it has no value");
        } else if (statement.indented && !pasted_ && !name.ends_with("CFG")) {
            site_.settle(id, Fate::no_effect, "Maui skips a parameter that is indented");
            site_.warn("indented", id,
                       name +
                           " is indented, so Maui skipped it. If it should count, start the "
                           "line with it and import again.");
        } else if (global && !name.ends_with("CFG")) {
            const Item item{id, statement.words[0].text};
            if (!weighting_key(name) || site_.integer(&item)) keep(site_.parameters, name, item);
        } else if (weighting_key(name)) {
            site_.settle(id, Fate::not_mappable,
                         "it is for one of Maui's sets of nodes; here all jobs share one formula");
        }
    }

    void read_attributes(Scope scope, const CfgStatement& statement) {
        const std::vector<Word>& words = statement.words;
        for (std::size_t at = 0; at < words.size(); ++at) {
            const std::size_t line = words[at].line;
            std::string text = words[at].text;
            bool spaced = false;
            while (at + 1 < words.size() &&
                   (words[at + 1].text.starts_with('=') ||
                    (text.ends_with('=') && words[at + 1].text.find('=') == std::string::npos))) {
                text += words[++at].text;
                spaced = true;
            }
            const std::size_t equals = std::min(text.find('='), text.size());
            const std::string name = text.substr(0, equals);
            std::string value = text.substr(std::min(equals + 1, text.size()));
            std::erase_if(value, [](char letter) { return letter == '"' || letter == '\''; });
            const std::size_t id =
                site_.list({statement.file, line, heading_of(statement) + ' ' + name, value});
            if (spaced || value.empty()) {
                site_.settle(id, Fate::no_effect,
                             "Maui reads only ATTRIBUTE=VALUE, with no space in or between them");
            } else {
                take_attribute(scope, statement.index, name, {id, std::move(value)});
            }
        }
    }

    void take_attribute(Scope scope, const std::string& subject, const std::string& name,
                        Item item) {
        Section* const section = scope ? site_.section(*scope, subject, item.id) : &site_.system;
        if (section == nullptr) return;
        const std::string stem = name.substr(0, name.find('['));
        const Verdicts& known = known_attributes(scope);
        if (name == "FLAGS") {
            ignore_flags(scope, item);
        } else if (!known.contains(stem)) {
            ignore_unknown(item.id, stem, known);
        } else if (stem != name) {
            if (const auto place = place_pair_limit(site_, *section, name, item.id)) {
                keep(*place->items, place->name, std::move(item));
            }
        } else {
            site_.settle(item.id, known.at(stem).fate, std::string{known.at(stem).note});
            keep(section->items, name, std::move(item));
        }
    }

    void keep(Items& items, const std::string& name, Item item) {
        if (const Item* const earlier = find_item(items, name)) {
            const ImportedSetting& later = site_.setting(item.id);
            site_.settle(earlier->id, Fate::no_effect,
                         fmt::format("{}:{} sets it again", later.file, later.line));
        }
        items[name] = std::move(item);
    }

    void ignore_unknown(std::size_t id, const std::string& name, const Verdicts& known) {
        // Suggestions are slow, and a file with this many strangers needs none.
        constexpr std::size_t most_suggestions = 200;
        std::string note = "Maui does not know this name";
        if (++unknown_ <= most_suggestions) {
            const std::string upper{present_name(capitals(name))};
            if (const auto working = working_name(upper)) {
                note += fmt::format(", whatever its manual says; it reads {}", *working);
            } else if (known.contains(upper)) {
                note = "Maui reads names in capitals only: " + upper;
            } else {
                std::vector<std::string> names;
                for (const auto& [other, verdict] : known) names.emplace_back(other);
                note += did_you_mean(name, names);
            }
        }
        site_.settle(id, Fate::no_effect, std::move(note));
    }

    void ignore_flags(Scope scope, const Item& item) {
        const std::string_view right = scope == Kind::qos ? "QFLAGS" : "JOBFLAGS";
        std::string text = fmt::format(
            "Maui ignores FLAGS=, so these flags were never set{}. Write {}= and import again.",
            item.value.find("PREEMPT") == std::string::npos ? "" : " and nothing was preempted",
            right);
        for (const std::string& stranger : unknown_qos_flags(item.value)) {
            if (scope == Kind::qos)
                text += fmt::format(" {} is no flag at all.", excerpt(stranger));
        }
        site_.settle(item.id, Fate::no_effect, fmt::format("Maui reads {}=, not FLAGS=", right));
        site_.warn("flags-ignored", item.id, std::move(text));
    }

    void list_wrapped(const CfgStatement& before, const CfgStatement& rest) {
        const std::string value = value_of(rest);
        const std::size_t id = site_.list({rest.file, rest.line, value, "", Fate::no_effect,
                                           "it is not on its credential's line"});
        site_.warn("wrapped-line", id,
                   fmt::format("This looks like the rest of {0} on line {1}, but Maui does not "
                               "join lines, so {0} lacks {2}. If a mailer or an editor wrapped "
                               "it, import with --rejoin.",
                               heading_of(before), before.line, value));
    }

    void list_inclusion(const Inclusion& inclusion) {
        const std::size_t id = site_.list({inclusion.file, inclusion.line, "#INCLUDE",
                                           inclusion.path, Fate::mapped, "read last, as in Maui"});
        if (inclusion.found) return;
        site_.settle(id, Fate::not_mappable, "there is no such file here");
        site_.warn("include-missing", id,
                   fmt::format("{} is not here, so its settings are missing. Copy it from Maui's "
                               "host and import again.",
                               without_credentials(inclusion.path)));
    }

    /// Naming a QOS creates it.
    void resolve_lists(Section& section) {
        std::set<std::string> seen;
        for (const std::string_view key : {"QLIST", "QDEF"}) {
            const Item* const item = find_item(section.items, key);
            if (item == nullptr) continue;
            QosList list = qos_list(item->value);
            if (key == "QDEF" && list.names.size() > 1) list.names = {item->value};
            if (section.allowed.mark.empty()) section.allowed.mark = list.mark;
            bool whole = !list.names.empty();
            for (const std::string& spelt : list.names) {
                const Section* const qos = site_.section(Kind::qos, spelt, item->id);
                whole = whole && qos != nullptr;
                if (qos == nullptr) continue;
                if (key == "QDEF") section.default_qos = qos->name;
                if (seen.insert(qos->name).second) section.allowed.names.push_back(qos->name);
            }
            // Its verdict stands, though the rest of its names count.
            if (!whole) section.items.erase(std::string{key});
        }
    }

    MauiSite site_;
    bool pasted_ = false;
    std::size_t unknown_ = 0;
};

}  // namespace

MauiSite gather(const std::string& file, CfgStatements statements, bool rejoin) {
    return Gatherer{}.run(file, std::move(statements), rejoin);
}

}  // namespace fairway::maui
