// SPDX-License-Identifier: GPL-2.0-or-later

#include "state/codec.hpp"

#include <fmt/format.h>

#include "state/changes/change_file.hpp"
#include "state/recovery.hpp"
#include "support/check.hpp"

namespace fairway::state::codec_test {

std::string from_hex(std::string_view text) {
    std::string digits;
    for (const char digit : text) {
        if (digit != ' ') digits += digit;
    }
    std::string bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
    }
    return bytes;
}

std::string sealed(const std::string& bytes) {
    return bytes + from_hex(fmt::format("{:016x}", checksum(bytes)));
}

// Each format, spelt out. Every later release must go on reading these bytes.

std::string format_1_cycle() {
    return from_hex(
        "0000000070000010 0000000070000000"    // stamp: last cycle, last reset
        "000000007000000f 0000000070000000"    // the stamp before it
        "0000000070000008 0123456789abcdef"    // assoc_usage: written, checksum
        "4059000000000000 4069000000000000");  // totals: 100, 200
}

std::string format_1_checkpoint() {
    return sealed("FAIRWAYC" + from_hex("00000001") + format_1_cycle() +
                  from_hex("01"                                   // at shutdown
                           "00000001 000003e9"                    // TRES 1001
                           "00000001 00000007 00000003"           // association 7:
                           "4069000000000000 4024000000000000"    // usage 200, wall 10,
                           "4034000000000000"                     // TRES 20
                           "00000000 00000000"                    // no QOS
                           "00000001 0000002a"                    // job 42
                           "0000000070000001 0000000070000010"    // start, charged until
                           "02 00000003 413d31 00000002 7731"));  // maui, "A=1", "w1"
}

std::string format_1_stretch() {
    const std::string body = from_hex(
        "02 0000002a 0000000070000001 0000000070000020"  // job 42's mark
        "00000007 00000001 00000002 000003e8 00000064"   // association, QOS twice, user, group
        "00000004 00000001"                              // CPUs, nodes
        "0000000000000800 0000000000000000"              // memory, disk
        "4010000000000000 4000000000000000"              // rate 4, UsageFactor 2
        "00000003 677075"                                // partition "gpu"
        "00000001 0000000000000003"                      // 3 of the one TRES
        "4074800000000000");                             // total 328
    return from_hex(fmt::format("{:08x}", body.size())) + sealed(body);
}

std::string format_2_cycle() {
    return from_hex(
        "0000000070000010 0000000070000000"                            // stamp
        "000000007000000f 0000000070000000"                            // the stamp before it
        "0000000070000008 0123456789abcdef 4059000000000000 00000002"  // assoc_usage: 100, 2 rows
        "0000000070000009 00000000000000ff 4034000000000000 00000001"  // qos_usage: 20, 1 row
        "4059000000000000 4034000000000000"                            // totals before: 100, 20
        "4069000000000000 4044000000000000"                            // and after: 200, 40
        "0000000000000e10 00000001 00000005"                           // an hour, not for QOS 5
        "0000000070000000");                                           // reset
}

std::string format_2_stretch() {
    return from_hex(
        "0000002a 0000000070000001 0000000070000020"    // job 42's mark
        "0000000070000010"                              // from
        "00000007 00000001 00000002 000003e8 00000064"  // association, QOS twice, user, group
        "00000004 00000001"                             // CPUs, nodes
        "0000000000000800 0000000000000000"             // memory, disk
        "4010000000000000 4000000000000000"             // rate 4, UsageFactor 2
        "00000003 677075 00000003"                      // partition "gpu", account 3
        "00000001 000003e9 0000000000000003"            // 3 of TRES 1001
        "01 4074800000000000 4044000000000000");        // goes on; totals 328, 40
}

/// All that formats 2 and 3 have in common, around the one running job.
std::string checkpoint_fields(const std::string& stretch) {
    return format_2_cycle() +
           from_hex(
               "00"                                      // not at shutdown
               "00000001 000003e9 00000001 00000007"     // TRES 1001, association 7:
               "00000003 4069000000000000"               // usage 200,
               "4024000000000000 4034000000000000"       // wall 10, TRES 20
               "00000000 00000001 00000005"              // no TRES, QOS 5:
               "00000002 4044000000000000"               // usage 40,
               "4024000000000000"                        // wall 10
               "00000001 00000007 00000003 00000001") +  // 7 is in 3; one job runs
           stretch +
           from_hex(
               "00000001 00000029"                   // job 41
               "0000000070000001 0000000070000002"   // start, charged until
               "02 00000003 413d31 00000002 7731");  // maui, "A=1", "w1"
}

std::string format_2_checkpoint() {
    return sealed("FAIRWAYC" + from_hex("00000002") + checkpoint_fields(format_2_stretch()));
}

std::string format_3_stretch() {
    std::string bytes = format_2_stretch();
    bytes.insert(bytes.size() - 17, from_hex("000003ea"));         // before "goes on": pool 1002
    return bytes + from_hex("00000002 4e46 0000000070000000 01");  // "NF", submission, forgotten
}

std::string format_3_checkpoint() {
    return sealed("FAIRWAYC" + from_hex("00000003") + checkpoint_fields(format_3_stretch()) +
                  from_hex("0000000000000009 00000001 65"  // 9 entries, "e" unrecorded
                           "00000001") +                   // one refund is due
                  format_3_stretch());
}

std::string record(const std::string& kind, const std::string& fields) {
    const std::string body = from_hex(kind) + fields;
    return from_hex(fmt::format("{:08x}", body.size())) + sealed(body);
}

std::optional<DecodedJournal> journal_of(const std::string& bytes, const std::string& checkpoint) {
    return decode_journal(bytes, checkpoint, decode_checkpoint(checkpoint));
}

std::string format_1_journal() {
    const std::string checkpoint = format_1_checkpoint();
    return "FAIRWAYJ" + from_hex("00000001") + checkpoint.substr(checkpoint.size() - 8) +
           format_1_stretch() + record("01", format_1_cycle());
}

SCENARIO(the_checksum_gives_the_published_values_of_fnv_1a) {
    ck_assert(checksum("") == 0xcbf29ce484222325);
    ck_assert(checksum("a") == 0xaf63dc4c8601ec8c);
    ck_assert(checksum("foobar") == 0x85944171f73967e8);
}

SCENARIO(a_checkpoint_of_format_1_opens_whole) {
    const Checkpoint read = decode_checkpoint(format_1_checkpoint());
    ck_assert(read.cycle.stamp == (DecayStamp{from_epoch(0x70000010), from_epoch(0x70000000)}));
    ck_assert(read.cycle.previous_stamp.last_ran == from_epoch(0x7000000f));
    ck_assert(
        read.cycle.files.associations.is_same_file({from_epoch(0x70000008), 0x0123456789abcdef}));
    ck_assert(read.cycle.previous_totals.associations == 100);
    ck_assert(read.cycle.totals.associations == 200 && read.at_shutdown);
    const auto& [associations, qos] = read.usage;
    ck_assert(associations.tres_ids == std::vector<std::uint32_t>{1001});
    ck_assert(associations.ids == std::vector<std::uint32_t>{7});
    ck_assert(associations.values == (std::vector<double>{200, 10, 20}));
    ck_assert(qos.ids.empty() && qos.tres_ids == associations.tres_ids);
    const Mark& mark = read.runs.marks.at(0);
    ck_assert(mark.job == 42 && mark.charged_until - mark.start == Seconds{15});
    ck_assert(read.policy.id == 2);
    ck_assert(read.policy.tables == "A=1" && read.policy.usage == "w1");
}

SCENARIO(a_journal_of_format_1_opens_whole) {
    const DecodedJournal read = journal_of(format_1_journal(), format_1_checkpoint()).value();
    ck_assert(read.unread == 0 &&
              std::get<CycleRecord>(read.journal.at(1)).totals.associations == 200);
    const auto& stretch = std::get<Stretch>(read.journal.at(0));
    ck_assert(stretch.payer ==
              (Payer{7, 1, 2, 1000, 100, 4, 1, 2048, 0, 4, 2, "gpu", 0, {{1001, 3}}}));
    ck_assert(stretch.totals.associations == 328 && !stretch.goes_on);
}

SCENARIO(a_crash_under_format_1_is_recovered_from) {
    Found found{.checkpoint = decode_checkpoint(format_1_checkpoint())};
    found.journal = journal_of(format_1_journal(), format_1_checkpoint()).value().journal;
    found.stamp = found.checkpoint->cycle.stamp;
    found.files = {{from_epoch(0x70000008), 0x0123456789abcdef}, {from_epoch(0x70000008), 1}};

    const Recovery plan = plan_recovery(found, {{Seconds{60}}}, from_epoch(0x70000030));
    const auto& [associations, qos] = plan.restoration.value().tables;
    ck_assert(associations.rows.value().values.at(0) == 200 && qos.rows);
    const Period& last = associations.periods.back();
    ck_assert(last.decay.half_life == Seconds{60} && plan.decayed_to == last.until);
    std::vector<Seconds> charged;
    for (const Period& period : associations.periods) {
        for (const Stretch& stretch : period.charges) charged.push_back(stretch.length());
    }
    ck_assert(charged == std::vector{Seconds{16}});
    ck_assert(plan.replay.runs.marks.at(0).charged_until == from_epoch(0x70000020));

    found.files.qos = {};
    ck_assert(
        !plan_recovery(found, {}, from_epoch(0x70000030)).restoration.value().tables.qos.rows);
}

SCENARIO(a_checkpoint_of_format_2_opens_whole) {
    const Checkpoint read = decode_checkpoint(format_2_checkpoint());
    ck_assert(read.cycle.files.qos.total == 20 && read.cycle.files.associations.rows == 2);
    ck_assert(read.cycle.previous_totals == (Totals{100, 20}) &&
              read.cycle.totals == (Totals{200, 40}));
    ck_assert(read.cycle.decay == (Decay{Seconds{3600}, {5}}));
    ck_assert(read.cycle.reset_at == from_epoch(0x70000000) && !read.at_shutdown);
    ck_assert(read.usage.associations.values == (std::vector<double>{200, 10, 20}));
    ck_assert(read.usage.qos.values == (std::vector<double>{40, 10}));
    ck_assert(read.tree.at(0).child == 7 && read.tree.at(0).parent == 3);
    ck_assert(read.runs.running.at(0).mark.job == 42 && read.runs.marks.at(0).job == 41);
    ck_assert(read.policy.usage == "w1" && read.format == 2);
}

SCENARIO(a_checkpoint_and_a_journal_of_format_3_open_whole) {
    const std::string checkpoint = format_3_checkpoint();
    const Checkpoint read = decode_checkpoint(checkpoint);
    ck_assert(read.entries == 9 && read.unrecorded == "e" && encode(read) == checkpoint);
    ck_assert(read.runs.running.at(0).payer.pool == 1002);
    ck_assert(read.refunds_due.at(0).refund_state == "NF");

    const std::string ended = record("02", format_3_stretch());
    const DecodedJournal journal =
        journal_of(journal_header(checkpoint) + ended, checkpoint).value();
    const auto& stretch = std::get<Stretch>(journal.journal.at(0));
    ck_assert(stretch.submit == from_epoch(0x70000000) && encode(stretch) == ended);
    ck_assert(stretch.was_forgotten);
}

SCENARIO(a_journal_of_format_2_opens_whole) {
    const std::string checkpoint = format_2_checkpoint();
    const std::string records =
        record("02", format_2_stretch()) + record("01", format_2_cycle()) +
        record("03", from_hex("0000000070000021 000000000000003c 00000000"));
    const std::string header =
        "FAIRWAYJ" + from_hex("00000002") + checkpoint.substr(checkpoint.size() - 8);
    const DecodedJournal read = journal_of(header + records, checkpoint).value();
    const auto& stretch = std::get<Stretch>(read.journal.at(0));
    ck_assert(stretch.payer ==
              (Payer{7, 1, 2, 1000, 100, 4, 1, 2048, 0, 4, 2, "gpu", 3, {{1001, 3}}}));
    ck_assert(stretch.length() == Seconds{16} && stretch.goes_on &&
              stretch.totals == (Totals{328, 40}));
    const auto& heartbeat = std::get<Heartbeat>(read.journal.at(2));
    ck_assert(heartbeat.at == from_epoch(0x70000021) && heartbeat.decay == Decay{Seconds{60}});
    ck_assert(
        records.ends_with(encode(std::get<CycleRecord>(read.journal.at(1))) + encode(heartbeat)));
}

SCENARIO(a_record_of_changes_of_format_3_opens_whole) {
    const std::string when = from_hex("0000000070000020");
    // That of format_3_stretch, from its association to its pool.
    const std::string payer = format_3_stretch().substr(28, 91);
    const std::string run = from_hex("0000002a") + when + when + when +  // job 42 and its times
                            from_hex("00000001 46 00000000 00000001 75 00000001 61") +  // F, u, a
                            payer + from_hex("00000001") + when + payer +  // an earlier price
                            from_hex("0000000000000000");                  // no note
    const std::string refund =
        from_hex("00000004 00") + when +                                 // change 4
        from_hex("00000001 72 00000001 77 0000000000000005 00000000") +  // by "r" for "w", token 5
        when + from_hex("00000001") + run +
        from_hex(
            "3fd0000000000000 3fe0000000000000 01"  // 25% before, 50% now, as charged
            "00000001 00 00000007"                  // association 7:
            "c069000000000000 c024000000000000"     // usage -200, wall -10,
            "00000001 000003e9 c034000000000000"    // TRES -20
            "00000000") +                           // no postings of its own
        when +
        from_hex("0000000000000002 0000000000000000 01");  // a recount's basis
    const std::string bytes =
        record("00", refund) +
        record("01", when + from_hex("000000000000003c 00000000 01 00"    // a minute, with TRES
                                     "00000001 00000001 67 000003ea")) +  // "g" is in pool 1002
        // RawUsage=0 of QOS 5, and 3 inherits from 7.
        record("02", from_hex("01 01 00000001 00000005") + when + when + when) +
        record("03", when + from_hex("00000001 00000007 00000003"));

    ChangeLog log;
    for (Entry& entry : decode_entries(bytes, 3).entries) log.add(std::move(entry));
    ck_assert(encode_entries(log, 0) == bytes);
    const Change& change = *log.changes().at(0);
    ck_assert(change.number == 4 && change.who == "r" && added_usage(change) == -200);
    ck_assert(change.runs[0].run.user == "u" && change.runs[0].run.payer.rate == 4);
    ck_assert(log.refunds().refunded(42, change.at, change.at) == 0.75);
    ck_assert(log.timeline().charging_at(change.at).pools.at(0).tres == 1002);
    const auto& reset = std::get<Reset>(log.entries()[2]);
    ck_assert(reset.cause == ResetCause::command && reset.table == Table::qos);
    ck_assert(log.timeline().holder(7, change.at) == 3);
}

SCENARIO(a_checkpoint_cut_or_altered_at_any_byte_is_refused) {
    for (const std::string& good :
         {format_1_checkpoint(), format_2_checkpoint(), format_3_checkpoint()}) {
        for (std::size_t at = 0; at < good.size(); ++at) {
            test::failure_of([&] { return decode_checkpoint(good.substr(0, at)); });
            std::string altered = good;
            altered[at] ^= 0x10;
            test::failure_of([&] { return decode_checkpoint(altered); });
        }
    }
}

SCENARIO(a_checkpoint_of_a_later_format_is_named_as_such) {
    std::string later = format_1_checkpoint();
    later[11] = 9;
    test::expect_contains(test::failure_of([&] { return decode_checkpoint(later); }), "format 9");
}

SCENARIO(a_journal_cut_at_any_byte_keeps_its_whole_records) {
    const std::string checkpoint = format_2_checkpoint();
    const std::string one = record("02", format_2_stretch());
    const std::string records = one + one + one;
    for (std::size_t kept = 0; kept <= records.size(); ++kept) {
        const std::string bytes = journal_header(checkpoint) + records.substr(0, kept);
        const DecodedJournal read = journal_of(bytes, checkpoint).value();
        ck_assert_uint_eq(read.journal.size(), kept / one.size());
        ck_assert_uint_eq(read.unread, kept % one.size());
    }
}

SCENARIO(the_journal_of_another_checkpoint_is_not_replayed) {
    const std::string bytes = journal_header(encode(Checkpoint{})) + format_1_stretch();
    ck_assert(!journal_of(bytes, format_1_checkpoint()));
}

SCENARIO(a_file_of_usage_is_known_by_its_date_and_total) {
    const auto row = [](const std::string& usage) {
        return from_hex(fmt::format("00000007 {:08x}", usage.size() + 1)) + usage +
               from_hex("00 00000000 00000009");
    };
    const std::string bytes =
        from_hex("2600 0000000070000008") + row("1.500000") + row("20.250000");
    const UsageFile file = identify_usage_file(bytes);
    ck_assert(file.written == from_epoch(0x70000008) && file.total == 21.75 && file.rows == 2);
    ck_assert(identify_usage_file(bytes.substr(0, 9)).written == no_time);
}

SCENARIO(the_decay_stamp_has_the_sixteen_bytes_that_stock_reads) {
    const DecayStamp stamp{from_epoch(0x70000010), from_epoch(0x70000000)};
    const std::string bytes = from_hex("0000000070000010 0000000070000000");
    ck_assert(encode(stamp) == bytes && decode_decay_stamp(bytes) == stamp);
    ck_assert(!decode_decay_stamp(bytes.substr(0, 15)));
}

}  // namespace fairway::state::codec_test
