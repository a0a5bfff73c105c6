// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/import/import_files.hpp"

namespace fairway {
namespace {

std::string shell_word(std::string_view word) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@+=,:/-";
    if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
        return std::string{word};
    }
    std::string quoted = "'";
    for (const char letter : word) {
        quoted += letter == '\'' ? std::string{"'\\''"} : std::string{letter};
    }
    return quoted + '\'';
}

/// Each after a space.
std::string shell_words(std::span<const std::string> words) {
    std::string text;
    for (const std::string& word : words) text += ' ' + shell_word(word);
    return text;
}

constexpr std::string_view script_start = R"sh(
if [ -z "$cluster" ]; then
    unset SLURM_CLUSTERS
    # Before slurmctld's first start, only the file knows.
    cluster=$({ scontrol show config || cat "${SLURM_CONF:-/dev/null}"; } 2>/dev/null |
        tr '[:upper:]' '[:lower:]' | sed -n 's/^ *clustername *= *\([^ #]*\).*/\1/p' | tail -n 1)
fi
cluster=$(printf %s "$cluster" | tr '[:upper:]' '[:lower:]')
clusters=$(sacctmgr -nP show cluster format=cluster) || exit 1
if [ $# -gt 1 ] || [ -z "$cluster" ] || ! printf '%s\n' "$clusters" | grep -qxF -e "$cluster"; then
    printf "Nothing was changed: no cluster '%s' is known. Run %s CLUSTER with one of:\n%s\n" \
        "$cluster" "$0" "$clusters" >&2
    exit 1
fi

failures=0
# sacctmgr fails when there is nothing to do, which must not stop a second run.
apply() {
    if reply=$(sacctmgr -i "$@" 2>&1); then return; fi
    case $reply in
    *[Ee]rror* | *"doesn't exist"*) ;;
    *"Nothing "*"added"* | *"Nothing modified"* | *"Already existing"*) return ;;
    esac
    printf 'sacctmgr %s\n%s\n' "$*" "$reply" >&2
    failures=$((failures + 1))
}
)sh";

constexpr std::string_view qos_functions = R"sh(
# All clusters of a database share its QOS. Where there are several, a QOS is changed only if it
# was made for this one, and no association of another may use it.
mark="imported for $cluster"
is_ours() {
    [ "$clusters" = "$cluster" ] && return
    [ "$(sacctmgr -nP show qos where name="$1" format=description)" = "$mark" ] &&
        users=$(sacctmgr -nP show assoc where qos="$1" format=cluster) &&
        ! printf %s "$users" | grep -qvxF -e "$cluster"
}
modify_qos() {
    qos=$1
    shift
    if is_ours "$qos"; then
        apply modify qos where name="$qos" set "$@"
        return
    fi
    echo "QOS $qos may serve other clusters, so it did not get: $*" >&2
    echo "Rename it in the import, or if only $cluster uses it, give it Description='$mark'." >&2
    failures=$((failures + 1))
}
)sh";

constexpr std::string_view user_functions = R"sh(
# sacctmgr does not take a cluster as the only condition on users.
all_accounts() {
    sacctmgr -nP show assoc where cluster="$cluster" format=account | sort -u | paste -sd , -
}
)sh";

constexpr std::string_view partition_functions = R"sh(
# A job is charged to the association for its partition in the account that it names.
accounts_of() {
    sacctmgr -nP show assoc where cluster="$cluster" user="$1" format=account |
        sort -u | paste -sd , -
}
)sh";

bool adds_user_to_partition(const AccountCommand& command) {
    return !command.words.empty() && command.words[0] == "add" &&
           command.words.back().starts_with("partition=");
}

bool is_about_qos(const AccountCommand& command) {
    return !command.words.empty() && command.words[1] == "qos";
}

bool is_about_all_users(const AccountCommand& command) {
    return !command.words.empty() && command.words[2] == "set";
}

std::string script_line(const AccountCommand& command) {
    const std::span<const std::string> words = command.words;
    const auto set = std::ranges::find(words, "set");
    const std::string subject = shell_words({words.begin(), set});
    if (is_about_qos(command)) {
        if (set == words.end()) return "apply" + subject + R"( description="$mark")";
        const std::string& name = *(set - 1);
        return "modify_qos " + shell_word(name.substr(name.find('=') + 1)) +
               shell_words({set + 1, words.end()});
    }
    if (adds_user_to_partition(command)) {
        return fmt::format(R"sh(apply{} account="$(accounts_of {})" cluster="$cluster")sh", subject,
                           shell_word(words[2].substr(words[2].find('=') + 1)));
    }
    return fmt::format(R"(apply{}{} cluster="$cluster"{})", subject,
                       is_about_all_users(command) ? R"sh( where account="$(all_accounts)")sh" : "",
                       shell_words({set, words.end()}));
}

}  // namespace

std::string accounts_script_text(const Import& import) {
    std::string text = fmt::format(
        "#!/bin/sh\n"
        "# Imported from {}. Read it, then run it as a Slurm administrator.\n"
        "# It changes one cluster: the one that its argument names, or else {}.\n"
        "set -u\n\n"
        "cluster=${{1:-{}}}{}",
        import.scheduler, import.cluster.empty() ? "the local one" : import.cluster, import.cluster,
        script_start);
    if (std::ranges::any_of(import.accounts, is_about_qos)) text += qos_functions;
    if (std::ranges::any_of(import.accounts, is_about_all_users)) text += user_functions;
    if (std::ranges::any_of(import.accounts, adds_user_to_partition)) text += partition_functions;
    for (const AccountCommand& command : import.accounts) {
        if (!command.comment.empty()) text += '\n' + comment_line(command.comment);
        if (!command.words.empty()) text += script_line(command) + '\n';
    }
    return text + "\n[ \"$failures\" -eq 0 ]\n";
}

}  // namespace fairway
