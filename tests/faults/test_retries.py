"""What is sent again after each kind of fault, and what is not."""

import csv

import pytest
from support.program import wait_for
from support.proxy import corrupt, delay, disconnect, drop, forge, overloaded_on_stream_zero, reads, writes
from support.wire import PREPARE

NOT_APPLIED = [forge("unavailable"), forge("overloaded"), forge("bootstrapping"), forge("unprepared")]
UNKNOWN = [
    forge("write_timeout", applied=True),
    forge("write_failure", applied=True),
    forge("server_error", applied=True),
    forge("too_many_hints", applied=True),
    disconnect(applied=True),
    drop(applied=True),
    corrupt(),
]
UNKNOWN_BUT_LOST = [forge("write_timeout"), disconnect(), drop(), overloaded_on_stream_zero()]
IMPATIENT = ["--request-timeout", "1s"]


def name(fault):
    return "-".join(filter(None, [fault.kind, fault.error, "applied" * fault.applied]))


def rejects_of(result):
    with open(result.report["reject_files"][0], newline="") as file:
        return list(csv.DictReader(file))


def note_file(headrace, count):
    return headrace.write("in.csv", "id,note\n" + "".join(f"{i},n{i}\n" for i in range(count)))


@pytest.mark.parametrize("fault", NOT_APPLIED + UNKNOWN + UNKNOWN_BUT_LOST, ids=name)
def test_an_insert_is_sent_again_and_its_list_does_not_grow(headrace, proxy, notes, fault):
    proxy.rule(writes, fault)
    path = headrace.write("in.csv", 'id,note,tags\n1,a,"[""p"",""q""]"\n')
    headrace("load", path, proxy.url(notes), *IMPATIENT)
    assert len(proxy.sent(writes)) >= 2
    assert notes.rows("id, note, tags") == [(1, "a", ["p", "q"])]


@pytest.mark.parametrize("version", [3, 4])
@pytest.mark.parametrize("fault", [corrupt(), disconnect(applied=True), forge("write_failure")], ids=name)
def test_older_protocols_recover_too(headrace, proxy, notes, fault, version):
    proxy.rule(writes, fault)
    headrace("load", note_file(headrace, 200), proxy.url(notes, protocol_version=version))
    assert len(proxy.struck) == 1
    assert sorted(notes.rows("id, note")) == [(i, f"n{i}") for i in range(200)]


def test_a_list_with_a_given_timestamp_does_not_grow(headrace, proxy, notes):
    proxy.rule(writes, forge("write_timeout", applied=True))
    path = headrace.write("in.csv", 'id,tags\n1,"[""p"",""q""]"\n')
    headrace("load", path, proxy.url(notes), "--timestamp", "1700000000000000")
    assert notes.rows("tags") == [(["p", "q"],)]


def test_a_write_that_arrives_late_loses_to_the_later_record(headrace, proxy, notes):
    proxy.rule(writes, delay(2))
    load = headrace.spawn("load", "-", proxy.url(notes), *IMPATIENT)
    load.feed('id,note,tags\n1,old,"[""a""]"\n')
    wait_for(notes.rows)
    load.feed('1,new,"[""b""]"\n')
    wait_for(lambda: notes.rows("note") == [("new",)])
    wait_for(lambda: proxy.delivered_late == 1)
    load.wait(0)
    assert notes.rows("note, tags") == [("new", ["b"])]


@pytest.mark.parametrize("fault", NOT_APPLIED, ids=name)
def test_an_increment_that_was_not_applied_is_sent_again(headrace, proxy, tallies, fault):
    proxy.rule(writes, fault)
    headrace("load", headrace.write("in.csv", "id,hits\n1,5\n"), proxy.url(tallies))
    assert len(proxy.sent(writes)) == 2
    assert tallies.rows() == [(1, 5)]


@pytest.mark.parametrize("fault", UNKNOWN, ids=name)
def test_an_increment_with_an_unknown_outcome_is_reported_and_not_repeated(headrace, proxy, tallies, fault):
    proxy.rule(writes, fault)
    path = headrace.write("in.csv", "id,hits\n1,5\n")
    result = headrace("load", path, proxy.url(tallies), *IMPATIENT, status=1)
    [reject] = rejects_of(result)
    assert (reject["id"], reject["hits"], reject["_reject_line"]) == ("1", "5", "2")
    assert "uncertain" in reject["_reject_reason"]
    assert len(proxy.sent(writes)) == 1
    assert wait_for(tallies.rows) == [(1, 5)]


def test_increments_of_several_partitions_share_no_request_which_could_be_applied_in_part(headrace, proxy, tallies):
    headrace("load", headrace.write("in.csv", "id,hits\n1,5\n2,5\n3,5\n"), proxy.url(tallies))
    assert len(proxy.sent(writes)) == 3


def test_a_users_own_batch_that_ran_out_of_replicas_is_not_repeated(headrace, proxy, tallies):
    proxy.rule(
        lambda request: request.text.startswith("BEGIN") and request.envelope.opcode != PREPARE,
        forge("unavailable", applied=True),
    )
    add = f"UPDATE {tallies} SET hits = hits + 1 WHERE id ="
    statement = f"BEGIN COUNTER BATCH {add} :a; {add} :b; APPLY BATCH"
    path = headrace.write("in.csv", "a,b\n1,2\n")
    result = headrace("load", path, proxy.url(tallies), "--statement", statement, status=1)
    assert "uncertain" in rejects_of(result)[0]["_reject_reason"]
    assert sorted(tallies.rows()) == [(1, 1), (2, 1)]


def test_a_list_append_with_an_unknown_outcome_is_not_repeated(headrace, proxy, notes):
    proxy.rule(writes, forge("write_timeout", applied=True))
    statement = f"UPDATE {notes} SET tags = tags + :tags WHERE id = :id"
    path = headrace.write("in.csv", 'id,tags\n1,"[""p""]"\n')
    result = headrace("load", path, proxy.url(notes), "--statement", statement, status=1)
    assert "uncertain" in rejects_of(result)[0]["_reject_reason"]
    assert notes.rows("tags") == [(["p"],)]


@pytest.mark.parametrize("error", ["unauthorized", "syntax_error", "config_error", "protocol_error"])
def test_a_refusal_that_is_not_about_the_row_fails_and_rejects_nothing(headrace, proxy, notes, error):
    proxy.rule(writes, forge(error), times=None)
    result = headrace("load", note_file(headrace, 1), proxy.url(notes), status=3)
    assert len(proxy.sent(writes)) == 1
    assert result.report["steps"]["write"]["rows_rejected"] == 0


@pytest.mark.parametrize("error", ["invalid", "function_failure"])
def test_a_refused_batch_is_split_until_only_the_bad_row_is_rejected(headrace, proxy, notes, error):
    proxy.rule(lambda request: writes(request) and b"n177" in request.body, forge(error), times=None)
    result = headrace("load", note_file(headrace, 300), proxy.url(notes), status=1)
    assert [reject["id"] for reject in rejects_of(result)] == ["177"]
    assert sorted(row.id for row in notes.rows()) == [i for i in range(300) if i != 177]


def test_overload_slows_the_load_and_does_not_fail_it(headrace, proxy, notes):
    turns = iter(range(10**9))
    proxy.rule(writes, lambda _: forge("overloaded") if next(turns) % 3 else None, times=300)
    headrace("load", note_file(headrace, 2000), proxy.url(notes))
    assert len(proxy.struck) > 50
    assert len(notes.rows()) == 2000


def test_a_short_outage_is_waited_out(headrace, proxy, notes):
    load = headrace.spawn("load", "-", proxy.url(notes))
    load.feed("id,note\n1,a\n")
    wait_for(notes.rows)
    proxy.set_away()
    load.feed("2,b\n")
    wait_for(lambda: "trying again for up to" in load.stderr)
    proxy.set_away(False)
    load.wait(0)
    assert sorted(notes.rows("id, note")) == [(1, "a"), (2, "b")]


def test_a_long_outage_fails_without_rejects_and_resumes(headrace, proxy, notes):
    proxy.rule(writes, lambda _: proxy.set_away(), after=20)
    command = ["load", note_file(headrace, 5000), proxy.url(notes, outage_timeout="1s")]
    result = headrace(*command, status=3)
    assert result.report["steps"]["write"]["rows_rejected"] == 0
    assert "--resume" in result.stderr
    proxy.set_away(False)
    headrace(*command, "--resume")
    assert len(notes.rows()) == 5000


READ_FAULTS = [*NOT_APPLIED, forge("read_timeout"), forge("read_failure"), forge("server_error")]


@pytest.mark.parametrize("fault", [*READ_FAULTS, disconnect(applied=True), drop(), corrupt()], ids=name)
def test_a_scan_goes_on_where_it_was(headrace, proxy, notes, fault):
    notes.insert("id", [(i,) for i in range(300)])
    proxy.rule(reads, fault, times=2, after=5)
    result = headrace("unload", proxy.url(notes), "-", "--columns", "id", "--page-size", "7", *IMPATIENT)
    assert len(proxy.struck) == 2
    assert sorted(map(int, result.stdout.split()[1:])) == list(range(300))


@pytest.mark.parametrize("error", ["read_failure", "unauthorized", "unavailable"])
def test_a_scan_that_breaks_never_looks_complete(headrace, proxy, notes, error):
    notes.insert("id", [(i,) for i in range(300)])
    proxy.rule(reads, forge(error), times=None, after=5)
    url = proxy.url(notes, outage_timeout="500ms")
    headrace("unload", url, "out.csv", "--page-size", "7", status=3)
    assert not (headrace.cwd / "out.csv").exists()
    assert headrace("count", url, status=3).stdout == ""
