"""What tells one run of a job from another, and what is kept out of its record."""

import pytest
from support.files import conversion

NOWHERE = "127.0.0.1:1/shop/orders"


def test_another_value_of_an_environment_variable_is_another_run(headrace):
    for day in "ab":
        headrace.write(f"{day}.csv", f"day\n{day}\n")
        headrace.run_job(conversion("${env.DAY}.csv", "out.csv"), "--resume", env={"DAY": day})
        assert (headrace.cwd / "out.csv").read_text() == f"day\n{day}\n"
    assert "finished already" in headrace("run", "job.yaml", "--resume", env={"DAY": "b"}).stderr


def test_the_users_own_names_count_even_if_an_option_has_them_too(headrace):
    def job(field):
        rows = {"type": "fixed_input", "values": {"trace": field, "text": "${description}"}}
        return {"steps": {"rows": rows, "out": {"type": "file_output", "from": "rows", "path": "out.csv"}}}

    for text in "ab":
        headrace.run_job(job("x"), "--param", f"description={text}", "--resume")
        assert (headrace.cwd / "out.csv").read_text() == f"trace,text\nx,{text}\n"
    assert "has changed" in headrace.run_job(job("y"), "--param", "description=b", "--resume", status=2).stderr


def reader(url):
    return {"read": {"type": "cassandra_input", "connection": url}}


@pytest.mark.parametrize(
    ("job", "flags"),
    [
        ({"params": {"pw": "", "url": f"cassandra://u:${{pw}}@{NOWHERE}"}, "steps": reader("${url}")}, ["--param=pw="]),
        ({"params": {"pw": "", "who": "u:${pw}"}, "steps": reader(f"cassandra://${{who}}@{NOWHERE}")}, ["--param=pw="]),
        ({"steps": {"child": {"type": "run_job", "job": "child.yaml", "params": {"key": "${pw}"}}}}, ["--param=pw="]),
        (
            {
                "steps": {
                    "role": {
                        "type": "cql",
                        "connection": f"cassandra://{NOWHERE}",
                        "script": "CREATE ROLE a WITH PASSWORD = '${pw}';",
                    }
                }
            },
            ["--param=pw="],
        ),
        (
            {"steps": {"role": {"type": "cql", "connection": f"cassandra://{NOWHERE}"}}},
            ["--set=role.script=ALTER ROLE a WITH PASSWORD = '"],
        ),
    ],
    ids=["in another parameter", "in a login", "in another job", "of a role", "in a string that is not closed"],
)
def test_a_password_that_takes_a_detour_is_still_hidden(headrace, job, flags):
    headrace.write("child.yaml", {"steps": reader(f"cassandra://u:${{key}}@{NOWHERE}")})
    flags = [flag + "hunter2" for flag in flags]
    results = [headrace.run_job(job, *flags, "--print-job", status=None), headrace.run_job(job, *flags, status=None)]
    assert results[1].status in (2, 3)
    kept = b"".join(path.read_bytes() for path in headrace.home.rglob("*") if path.is_file())
    assert b"hunter2" not in kept + "".join(f"{each.stdout}{each.stderr}{each.report}" for each in results).encode()
