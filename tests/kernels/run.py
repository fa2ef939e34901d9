#!/usr/bin/python3 -IS
# The options above shorten the start-up, which each test pays.
"""Runs kernel tests, and compares each report with the comments of its source file.

Usage: run.py DAVSIM FILE_OR_DIRECTORY...
docs/developing.md describes the comments.
"""
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]
DIRECTIVE = re.compile(r"//\s*(run|status|output|report|expect(?:-elsewhere)?)(?:\[([\w-]+)\])?:(.*)")
NO_LINE = 0


class Directive(NamedTuple):
    name: str
    label: str | None  # None applies to every run.
    text: str
    line: int  # The line of code that the comment is on, or else the next one.


class InvalidTest(Exception):
    pass


def parse_directives(source: str) -> list[Directive]:
    directives: list[Directive] = []
    pending: list[re.Match[str]] = []
    for number, line in enumerate(source.splitlines(), 1):
        if match := DIRECTIVE.search(line):
            pending.append(match)
        elif re.search(r"//\s*(?i:expect|run|status|output|report)[\w\[\]-]*\s*:", line):
            raise InvalidTest(f"line {number}: malformed directive")
        if line.partition("//")[0].strip():
            directives += [Directive(match[1], match[2], match[3].strip(), number) for match in pending]
            pending = []
    if pending:
        raise InvalidTest(f"no code follows '{pending[0][0]}'")
    run_labels = {directive.label for directive in directives if directive.name == "run"}
    if unknown_labels := {directive.label for directive in directives} - run_labels - {None}:
        raise InvalidTest(f"no run has the label {unknown_labels.pop()}")
    return directives


def find_line(finding: Json, path: str) -> int:
    """Returns the innermost line of `path` in the site that heads the finding's text, or else in its other sites."""
    for site in finding["sites"] if finding["kind"] == "deadlock" else reversed(finding["sites"]):
        for frame in site["stack"]:
            if os.path.realpath(frame["file"]) == os.path.realpath(path):
                return frame["line"]
    return NO_LINE


def list_message_fields(message: Json) -> Iterator[str]:
    """Yields the template ID and each argument as NAME=VALUE, of `message` and the messages nested in it."""
    yield message["id"]
    for name, value in message["arguments"].items():
        if isinstance(value, dict):
            yield f"{name}={value['id']}"
            yield from list_message_fields(value)
        else:
            yield f"{name}={value}"


def list_fields(finding: Json) -> set[str]:
    notes = [site["note_data"] for site in finding["sites"] if "note_data" in site]
    messages = [finding, *notes, *finding.get("remark_data", [])]
    fields = {field for message in messages for field in list_message_fields(message)}
    fields |= {f"{key}={finding[key]}" for key in ("memory", "launch") if key in finding}
    for key in ("fix", "extent"):
        fields |= {f"{key}.{name}={value}" for name, value in finding.get(key, {}).items()}
    return fields


def compare_findings(directives: list[Directive], findings: list[Json], path: str) -> Iterator[str]:
    actual: dict[tuple[int, str, str], list[set[str]]] = {}
    for finding in findings:
        key = (find_line(finding, path), finding["severity"], finding["rule"])
        actual.setdefault(key, []).append(list_fields(finding))
    expected = set()
    for directive in directives:
        if not directive.name.startswith("expect"):
            continue
        tokens = shlex.split(directive.text)
        severity = tokens.pop(0) if tokens[:1] == ["warning"] else "error"
        if not tokens:
            raise InvalidTest(f"line {directive.line}: '{directive.name}' names no rule")
        key = (directive.line if directive.name == "expect" else NO_LINE, severity, tokens[0])
        expected.add(key)
        if key not in actual:
            yield "line {}: missing {} {}".format(*key)
        elif not any(fields.issuperset(tokens[1:]) for fields in actual[key]):
            fields = sorted(actual[key][0])
            yield f"line {key[0]}: {key[2]} lacks {shlex.join(tokens[1:])}; it has {shlex.join(fields)}"
    for key in sorted(actual.keys() - expected):
        yield "line {}: unexpected {} {}".format(*key)


def matches_report(report: Json, pointer: str, expected: str) -> bool:
    value: Any = report
    try:
        for token in pointer.split("/")[1:]:
            value = value[int(token) if isinstance(value, list) else token]
    except (LookupError, TypeError, ValueError):
        return False
    if isinstance(value, str):
        return expected != "" and expected in value
    return json.dumps(len(value) if isinstance(value, list) else value) == expected


def compare_run(directives: list[Directive], path: str, result: subprocess.CompletedProcess[str],
                report: Json | None) -> Iterator[str]:
    def list_texts(*names: str) -> list[str]:
        return [directive.text for directive in directives if directive.name in names]

    expects_error = any(not text.startswith("warning ") for text in list_texts("expect", "expect-elsewhere"))
    expected_status = (list_texts("status") or [str(int(expects_error))])[-1]
    if str(result.returncode) != expected_status:
        yield f"the exit status is {result.returncode}, not {expected_status}"
    if report is None and (expected_status in ("0", "1") or not list_texts("output")):
        yield "davsim wrote no report"
    report = report or {}
    yield from compare_findings(directives, report.get("findings", []), path)
    # An expected error gives status 1 too, which would hide a failed check in the program's `main`.
    if report.get("exit_code", 0) != 0 and not any(text.startswith("/exit_code ") for text in list_texts("report")):
        yield f"main returned {report['exit_code']}"
    for text in list_texts("output"):
        # The guards keep "y = 3" from matching "y = 30" or "y = 3.5".
        if not text or not re.search(rf"(?<!\w){re.escape(text)}(?!\.?\w)", result.stdout):
            yield f"the output lacks '{text}'"
    for text in list_texts("report"):
        pointer, _, expected = text.partition(" ")
        if not matches_report(report, pointer, expected):
            yield f"the report lacks '{text}'"


def run_test(davsim: str, path: str) -> bool:
    """Prints the differences of each run of the test at `path`, and returns whether there are none."""
    with open(path, encoding="utf-8") as file:
        directives = parse_directives(file.read())
    runs = [directive for directive in directives if directive.name == "run"] or [Directive("run", None, "", NO_LINE)]
    has_passed = True
    for run in runs:
        with tempfile.TemporaryDirectory() as directory:
            report_path = f"{directory}/report.json"
            command = [davsim, "run", path, f"--report={report_path}", *shlex.split(run.text)]
            result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                                    errors="replace")
            report = None
            if os.path.exists(report_path):
                with open(report_path, encoding="utf-8") as file:
                    report = json.load(file)
        applicable = [directive for directive in directives if directive.label in (None, run.label)]
        if differences := list(compare_run(applicable, path, result, report)):
            print(f"FAILED: davsim run {path} {run.text}", *differences, sep="\n  ")
            print(result.stdout, flush=True)
            has_passed = False
    return has_passed


def list_tests(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    return sorted(f"{directory}/{name}" for directory, _, names in os.walk(path) for name in names
                  if name.endswith(".asc"))


def main() -> int:
    paths = [test for path in sys.argv[2:] for test in list_tests(path)]
    if not paths:
        sys.exit(f"No test found.\n{__doc__}")
    passed_count = 0
    for path in paths:
        try:
            passed_count += run_test(sys.argv[1], path)
        except InvalidTest as error:
            print(f"FAILED: {path}: {error}")
    print(f"{passed_count} of {len(paths)} tests passed")
    return int(passed_count != len(paths))


if __name__ == "__main__":
    sys.exit(main())
