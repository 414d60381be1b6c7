"""The command line of scripts/sandbox."""

import argparse
import os
import sys
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

import yaml

from .cache import SandboxError
from .distribution import VERSIONS, Distribution
from .sandbox import QUIET_LOG, TOOLS, Sandbox
from .settings import SUPERUSER, Settings

_NODE_ACTIONS = {
    "stop": "shut one node down in order, keeping its data",
    "kill": "end one node at once, as a crash would",
    "start": "start a stopped or killed node again",
    "restart": "stop and start one node",
    "pause": "freeze one node",
    "resume": "let a paused node go on",
}


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def _add_settings(up: argparse.ArgumentParser) -> None:
    add = up.add_argument
    add("--version", choices=VERSIONS, help="Cassandra's release line (default: 5.0)")
    add("--nodes", type=int, help="how many nodes, on 127.0.0.1, 127.0.0.2 and so on (default: 1)")
    add("--port", type=int, help="the CQL port (default: 9042)")
    add("--datacenters", nargs="+", metavar="NAME", help="each node's data centre")
    add("--passwords", action="store_true", help=f"require a login; user and password are both {SUPERUSER}")
    add("--tls", action="store_true", help="require TLS, with certificates from an authority of the sandbox's own")
    add("--client-certificates", action="store_true", help="require TLS and a client certificate")
    kerberos = "require a login, by password or through a KDC of the sandbox's own; dse has DSE's exchange"
    add("--kerberos", nargs="?", const="cassandra", choices=["cassandra", "dse"], help=kerberos)
    add("--heap", metavar="SIZE", help="each node's heap (default: 3G for a single node, else 1G)")
    add("--fast-ddl", action="store_true", help="skip fsync and schema flushes; a killed node may lose tables")
    add("--short-lived", action="store_true", help="tune the JVM for a quick start, not for speed")
    pairs = {"action": "append", "type": _assignment, "default": [], "metavar": "NAME=VALUE"}
    add("--yaml", help="a setting of cassandra.yaml; the value is YAML", **pairs)  # type: ignore[arg-type]
    add("-D", "--property", dest="properties", help="a JVM system property", **pairs)  # type: ignore[arg-type]
    add("--classpath", action="append", type=lambda path: str(Path(path).resolve()), help="one more jar or folder")


def _settings(arguments: argparse.Namespace) -> Settings:
    given = {field.name: getattr(arguments, field.name) for field in fields(Settings)}
    given["yaml"] = {name: yaml.safe_load(value) for name, value in arguments.yaml}
    given["properties"] = dict(arguments.properties)
    return Settings(**{name: value for name, value in given.items() if value is not None})


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sandbox", description="Real Apache Cassandra nodes on loopback.")
    parser.add_argument("--name", default="default", help="which sandbox; several can run side by side")
    parser.add_argument("--node", type=int, default=1, help="which node, counted from 1")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=text, description=text)
        added.add_argument("--name", default=argparse.SUPPRESS, help="which sandbox")
        return added

    _add_settings(command("up", "start a new, empty sandbox unless one is up, and wait until it is ready"))
    command("down", "end the sandbox's nodes and delete their data")
    command("status", "list all sandboxes; the exit status is 0 if the named one is up")
    for name, text in _NODE_ACTIONS.items():
        command(name, text).add_argument("--node", type=int, default=argparse.SUPPRESS, help="which node")
    for name in TOOLS:
        commands.add_parser(name, help=f"run Cassandra's {name} with the arguments that follow")
    commands.add_parser("java", help="run Java with Cassandra 5.0's classes and the arguments that follow")
    command("classpath", "print Cassandra's classpath").add_argument("--version", choices=VERSIONS, default="5.0")
    return parser


def _print_status(sandbox: Sandbox) -> None:
    release = VERSIONS[sandbox.settings.version]
    for node in sandbox.nodes:
        state = f"up, pid {node.pid}" if node.pid else "stopped"
        print(f"{sandbox.name}: Cassandra {release} on {node.host}:{node.port} is {state}; its log is {node.log}")
    for line in sandbox.security.advice():
        print(f"{sandbox.name}: {line}")


def main(words: list[str]) -> int:
    # Whatever follows a tool's name is the tool's, even if it looks like a flag of ours.
    end = next((index + 1 for index, word in enumerate(words) if word in (*TOOLS, "java")), len(words))
    arguments = _parser().parse_args(words[:end])
    sandbox = Sandbox(arguments.name)
    match arguments.command:
        case "up":
            sandbox.up(_settings(arguments))
            _print_status(sandbox)
        case "down":
            sandbox.down()
        case "status":
            for each in Sandbox.all():
                with suppress(SandboxError, FileNotFoundError):  # Another process may be taking it down.
                    _print_status(each)
            return 0 if sandbox.is_up else 1
        case "classpath":
            print(Distribution(arguments.version).classpath)
        case "java":
            command = [*Distribution().java(), *QUIET_LOG, *words[end:]]
            os.execv(command[0], command)
        case tool if tool in TOOLS:
            command = sandbox.tool(tool, arguments.node) + words[end:]
            os.execv(command[0], command)
        case action:
            getattr(sandbox.node(arguments.node), action)()
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except SandboxError as error:
        print(f"sandbox: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
