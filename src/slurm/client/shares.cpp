// SPDX-License-Identifier: GPL-2.0-or-later
#include <dlfcn.h>

#include <cerrno>
#include <exception>
#include <limits>
#include <memory>

#include "base/text.hpp"
#include "model/client/module.hpp"
#include "slurm/client/connection.hpp"
#include "slurm/compat/commands.hpp"
#include "slurm/compat/shares_wire.hpp"

namespace fairway {
namespace shares_rpc {
namespace {

struct ReplyDeleter {
    void operator()(shares_response_msg_t* reply) const { slurm_free_shares_response_msg(reply); }
};
using Reply = std::unique_ptr<shares_response_msg_t, ReplyDeleter>;

/// The list borrows the names.
slurm::OwnedList borrowed_list(std::vector<std::string>& names) {
    if (names.empty()) return nullptr;
    slurm::OwnedList list{list_create(nullptr)};
    for (std::string& name : names) list_append(list.get(), name.data());
    return list;
}

/// Null if the reply was read in place, or was a bare "success".
Reply request(ShareQuery query) {
    const slurm::OwnedList accounts = borrowed_list(query.accounts);
    const slurm::OwnedList users = borrowed_list(query.users);
    shares_request_msg_t filter{};
    filter.acct_list = accounts.get();
    filter.user_list = users.get();

    slurm_msg_t question;
    slurm_msg_t answer;
    slurm_msg_t_init(&question);
    slurm_msg_t_init(&answer);
    question.msg_type = REQUEST_SHARE_INFO;
    question.data = &filter;

    const client::WaitNotice notice;
    if (slurm_send_recv_controller_msg(&question, &answer, working_cluster_rec) >= 0) {
        if (answer.msg_type == RESPONSE_SHARE_INFO) {
            return Reply{static_cast<shares_response_msg_t*>(answer.data)};
        }
        const auto refusal = static_cast<int>(
            slurm_get_return_code(static_cast<slurm_msg_type_t>(answer.msg_type), answer.data));
        slurm_free_msg_data(static_cast<slurm_msg_type_t>(answer.msg_type), answer.data);
        if (refusal == SLURM_SUCCESS) return nullptr;
        errno = refusal;
    }
    client::throw_controller_error("the shares");
}

/// As with sshare, the algorithm is that of the local slurm.conf, even under -M.
ShareHeading heading(std::vector<std::string> tres) {
    const bool fair_tree = (slurm_conf.priority_flags & PRIORITY_FLAGS_FAIR_TREE) != 0;
    const bool dampens = xstrcmp(slurm_conf.priority_type, "priority/basic") != 0;
    return {.cluster = client::cluster_name(),
            .slurm_version = SLURM_VERSION_STRING,
            .fair_tree = fair_tree,
            .factor = fair_tree || slurm::stores_classic_factor ? FactorSource::users
                                                                : FactorSource::formula,
            .dampening = dampens ? slurm_conf.fs_dampening_factor : 1U,
            .tres = std::move(tres)};
}

/// Slurm marks a missing figure with one of the two highest values of either width.
std::optional<double> figure(double value) {
    if (value == NO_VAL || value == INFINITE || value == static_cast<double>(NO_VAL64)) return {};
    return value;
}

template <typename Count>
std::optional<Count> count(Count value) {
    if (value >= std::numeric_limits<Count>::max() - 1) return {};
    return value;
}

ShareRow as_row(const assoc_shares_object_t& share, std::size_t tres) {
    return {.id = count(share.assoc_id),
            .cluster = text_of(share.cluster),
            .name = text_of(share.name),
            .parent = text_of(share.parent),
            .partition = text_of(share.partition),
            .is_user = share.user != 0,
            .shares = count(share.shares_raw),
            .usage = count(share.usage_raw),
            .norm_shares = figure(share.shares_norm),
            .norm_usage = figure(share.usage_norm),
            .effective_usage = figure(share.usage_efctv),
            .fair_share = figure(share.fs_factor),
            .level_fs = figure(share.level_fs),
            .run_seconds = {share.tres_run_secs, tres},
            .group_minutes = {share.tres_grp_mins, tres},
            .tres_usage = {share.usage_tres_raw, share.usage_tres_raw != nullptr ? tres : 0}};
}

void list_unpacked(const shares_response_msg_t& reply, ShareSink& sink) {
    sink.begin(heading({reply.tres_names, reply.tres_names + reply.tres_cnt}));
    slurm::for_each<assoc_shares_object_t>(reply.assoc_shares_list, [&](const auto& share) {
        sink.add(as_row(share, reply.tres_cnt));
    });
    sink.end();
}

void list_in_place(buf_t* body, ShareSink& sink) {
    client::WaitNotice::cancel();
    slurm::SharesWire wire{body};
    sink.begin(heading(wire.tres()));
    while (const assoc_shares_object_t* share = wire.next()) {
        sink.add(as_row(*share, wire.tres().size()));
    }
    sink.end();
}

/// While one exists, `unpack_msg` gives a list of shares straight to its sink.
struct Diversion {
    explicit Diversion(ShareSink* target) : sink(target) { current = this; }
    ~Diversion() { current = nullptr; }
    Diversion(const Diversion&) = delete;
    Diversion& operator=(const Diversion&) = delete;

    ShareSink* sink;
    std::exception_ptr failure;
    static inline thread_local Diversion* current = nullptr;
};

}  // namespace
}  // namespace shares_rpc

void fairway_list_shares(const ShareQuery& query, ShareSink& sink) {
    const bool in_place = slurm::SharesWire::known && !query.tres_usage;
    shares_rpc::Diversion diversion{in_place ? &sink : nullptr};
    const shares_rpc::Reply reply = shares_rpc::request(query);
    if (diversion.failure) std::rethrow_exception(diversion.failure);
    if (reply) shares_rpc::list_unpacked(*reply, sink);
}

bool fairway_trims_names() {
    return slurm::trims_names;
}

bool fairway_can_serialise() {
    return slurm::serialises_shares;
}

int fairway_serialise_shares(const ShareQuery& query, const Serialisation& serialisation) {
    std::vector<std::string> words = serialisation.command;
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
    return slurm::print_serialised(shares_rpc::request(query).get(), serialisation.yaml,
                                   serialisation.parser ? serialisation.parser->c_str() : nullptr,
                                   static_cast<int>(words.size()), argv.data());
}

}  // namespace fairway

// Slurm calls this once it has received and authenticated a message. Its own version makes eight
// allocations and a scanf per TRES for every association, which costs as much time as the
// controller took and twice the reply's size in memory. This module comes before Slurm's library in
// the linker's search, so it can read the reply in place. A library that was linked to call only
// its own functions never comes here, and its unpacked reply is used.
extern "C" [[gnu::visibility("default")]] int unpack_msg(slurm_msg_t* msg, buf_t* buffer) {
    namespace rpc = fairway::shares_rpc;
    rpc::Diversion* const diversion = rpc::Diversion::current;
    if (msg->msg_type != RESPONSE_SHARE_INFO || diversion == nullptr ||
        diversion->sink == nullptr) {
        static const auto slurms_own =
            reinterpret_cast<decltype(&unpack_msg)>(dlsym(RTLD_NEXT, "unpack_msg"));
        return slurms_own(msg, buffer);
    }
    msg->data = nullptr;
    try {
        rpc::list_in_place(buffer, *diversion->sink);
    } catch (...) {
        diversion->failure = std::current_exception();
    }
    return SLURM_SUCCESS;
}
