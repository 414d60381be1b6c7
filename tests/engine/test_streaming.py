import csv
import os
import stat

import pytest
from support.program import wait_for


def numbers(headrace, good, bad):
    lines = [f"{i}\n" for i in range(good)] + ["x\n"] * bad
    headrace.write("in.csv", "n\n" + "".join(lines))
    read = {"type": "file_input", "path": "in.csv", "schema": {"n": "int"}}
    return {"steps": {"read": read, "write": {"type": "file_output", "from": "read", "path": "out.csv"}}}


def test_unclaimed_rejects_go_to_a_private_file_and_the_report_counts_them(headrace):
    result = headrace.run_job(numbers(headrace, 3, 2), status=1)
    [path] = result.report["reject_files"]
    assert path in result.stderr and path.startswith(str(headrace.home))
    assert "in.csv:5: rejected: " in result.stderr
    with open(path, newline="") as file:
        assert [(row["n"], row["_reject_line"]) for row in csv.DictReader(file)] == [("x", "5"), ("x", "6")]
    for private in [headrace.home, *headrace.home.glob("*.*"), path]:
        assert stat.S_IMODE(os.stat(private).st_mode) & 0o077 == 0, private
    assert result.report["status"] == "done_with_rejects" and result.report["seconds"] > 0 and result.report["run"]
    counts = {
        name: [step[f"rows_{kind}"] for kind in ("in", "out", "rejected")]
        for name, step in result.report["steps"].items()
    }
    assert counts == {"read": [5, 3, 2], "write": [3, 3, 0]}


def test_linked_rejects_are_the_jobs_own_business(headrace):
    job = numbers(headrace, 3, 2)
    job["steps"]["bad"] = {"type": "file_output", "from": "read.rejects", "path": "bad.csv"}
    assert headrace.run_job(job).report["steps"]["bad"]["rows_out"] == 2


@pytest.mark.parametrize(
    ("limit", "bad", "status"),
    [(None, 100, 1), (None, 101, 3), ("0", 1, 3), ("unlimited", 500, 1), ("10%", 100, 1), ("10%", 101, 3)],
)
def test_past_max_errors_the_step_fails_and_leaves_no_output(headrace, limit, bad, status):
    setting = ["--set", f"read.max_errors={limit}"] if limit else []
    result = headrace.run_job(numbers(headrace, 900, bad), *setting, status=status)
    assert (headrace.cwd / "out.csv").exists() == (status == 1)
    assert ("more than max_errors" in result.stderr) == (status == 3)
    assert result.report["unclaimed_rejects"] == bad


def test_one_output_feeds_several_steps_and_both_sides_of_a_join(headrace):
    job = {
        "steps": {
            "rows": {"type": "fixed_input", "values": {"n": 1}, "rows": 500},
            "all": {"type": "filter", "from": "rows", "where": "n > 0"},
            "both": {"type": "sql", "from": ["rows", "all"], "query": 'SELECT count(*) AS n FROM rows, "all"'},
            "out": {"type": "file_output", "from": "both", "path": "-"},
            "twice": {"type": "file_output", "from": ["rows", "all"], "path": "twice.csv"},
        }
    }
    result = headrace.run_job(job, env={"HEADRACE_BATCH_ROWS": "3", "HEADRACE_CHECKPOINT_INTERVAL": "0"})
    assert result.stdout == "n\n250000\n"
    assert result.report["steps"]["twice"]["rows_out"] == 1000


def test_a_slow_reader_holds_the_source_back_and_ctrl_c_drains(headrace):
    endless = {"type": "fixed_input", "values": {"text": "x" * 50}, "rows": 10**12}
    job = headrace.write(
        "job.yaml", {"steps": {"rows": endless, "out": {"type": "file_output", "from": "rows", "path": "-"}}}
    )
    running = headrace.spawn("run", job, stdout=-1, env={"HEADRACE_BATCH_ROWS": "1000"})
    assert running.process.stdout.readline() == b"text\n"
    running.interrupt()
    wait_for(lambda: "Stopping" in running.stderr)
    lines = sum(1 for _ in running.process.stdout)
    steps = running.wait(130).report["steps"]
    assert lines == steps["rows"]["rows_out"] == steps["out"]["rows_out"] < 1_000_000


def test_a_dry_run_judges_every_row_and_writes_nothing(headrace):
    result = headrace.run_job(numbers(headrace, 3, 1), "--dry-run", status=1)
    assert result.report["steps"]["write"]["rows_out"] == 3
    assert not (headrace.cwd / "out.csv").exists()


def test_a_report_on_stdout_follows_what_is_there(headrace):
    log = headrace.write("log", "earlier\n")
    with log.open("ab") as appended:
        headrace.run_job(numbers(headrace, 1, 0), "--report", "-", stdout=appended)
    assert log.read_text().startswith("earlier\n{")
