"""Checks that run.py fails a test for each kind of wrong comment. Usage: run_test.py DAVSIM"""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

DIRECTORY = Path(__file__).resolve().parent
DAVSIM = sys.argv.pop(1)
SOURCE = f"""#include "{DIRECTORY}/fixture.h"
// run[default]:
// output: y[0] = 30
// report: /launches 1
TEST_KERNEL(Fixture) {{
    py[0] = 30;
    DataCopy(a, x, 64);
    Abs(b, a, 64);  // expect: race.raw first_pipe=MTE2 name=bufA
}}
"""


def run_runner(source: str | None) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as directory:
        if source is not None:
            Path(directory, "test.asc").write_text(source)
        return subprocess.run([sys.executable, DIRECTORY / "run.py", DAVSIM, directory], stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True)


class RunnerTest(unittest.TestCase):
    def check_failure(self, source: str | None, *messages: str) -> None:
        result = run_runner(source)
        self.assertEqual(result.returncode, 1, result.stdout)
        for message in messages:
            self.assertIn(message, result.stdout)

    def test_correct_comments_pass(self) -> None:
        result = run_runner(SOURCE)
        self.assertEqual(result.returncode, 0, result.stdout)

    def test_wrong_values_fail(self) -> None:
        source = SOURCE.replace("=MTE2", "=MTE3").replace("y[0] = 30\n", "y[0] = 3\n")
        self.check_failure(source.replace("/launches 1", "/launches 2"), "race.raw lacks first_pipe=MTE3",
                           "the output lacks 'y[0] = 3'", "the report lacks '/launches 2'")

    def test_wrong_rule_line_and_severity_fail(self) -> None:
        source = SOURCE.replace("expect: race.raw", "expect: warning race.raw")
        source = source.replace("x, 64);", "x, 64);  // expect: race.raw")
        self.check_failure("// expect-elsewhere: race.war\n// status: 3\n" + source, "line 9: missing error race.raw",
                           "line 10: missing warning race.raw", "line 10: unexpected error race.raw",
                           "line 0: missing error race.war", "the exit status is 1, not 3")

    def test_failing_main_fails(self) -> None:
        self.check_failure("// status: 1\nint main() { return 4; }", "main returned 4")

    def test_compile_error_must_be_named(self) -> None:
        self.check_failure("// status: 2\nint main() { typo; }", "davsim wrote no report")

    def test_invalid_directives_fail(self) -> None:
        self.check_failure(SOURCE.replace("expect:", "expected:"), "malformed directive")
        self.check_failure(SOURCE.replace("expect:", "expect[other]:"), "no run has the label other")
        self.check_failure(SOURCE + "// expect: race.raw\n", "no code follows")

    def test_empty_directory_fails(self) -> None:
        self.check_failure(None, "No test found")


unittest.main()
