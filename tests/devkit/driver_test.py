#!/usr/bin/python3
"""Tests how --devkit finds, checks and caches a checkout. Usage: driver_test.py DAVSIM"""
import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

DAVSIM = sys.argv.pop(1)
KERNEL = """#include "kernel_operator.h"
#include "lib/math/floor.h"
static_assert(ASC_DEVKIT_MINOR == 2);
__global__ void print_values() { printf("values %d %d\\n", kMiniatureValue, int(sizeof(MiniatureTiling))); }
"""


class DriverTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.checkout = shutil.copytree(Path(__file__).parent / "library", self.directory / "checkout")
        (self.directory / "kernel.asc").write_text(KERNEL)
        case = {"version": 1, "kernel": "kernel.asc", "entry": "print_values", "args": [], "devkit": "checkout"}
        (self.directory / "case.json").write_text(json.dumps(case))

    def check_command(self, command: list[str | Path], expected_status: int, expected_output: str) -> None:
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.assertEqual(result.returncode, expected_status, result.stdout)
        self.assertIn(expected_output, result.stdout)

    def check_run(self, expected_status: int, expected_output: str, *options: str) -> None:
        self.check_command([DAVSIM, "run", self.directory / "case.json", *options], expected_status, expected_output)

    def edit_file(self, name: str, old_text: str, new_text: str) -> None:
        path = self.checkout / name
        self.assertIn(old_text, path.read_text())
        path.write_text(path.read_text().replace(old_text, new_text))

    def test_edits_of_the_checkout_take_effect_and_no_file_is_added(self) -> None:
        original_files = set(self.checkout.rglob("*"))
        self.check_run(0, "values 7 16")
        self.edit_file("include/adv_api/math/floor.h", "= 7", "= 8")
        self.check_run(0, "values 8 16")
        self.edit_file("include/adv_api/math/floor_tilingdata.h", "12", "20")
        self.check_run(0, "values 8 24")
        self.assertEqual(set(self.checkout.rglob("*")), original_files)

    def test_hook_without_a_function_is_unsupported_although_the_kernel_has_no_queue(self) -> None:
        self.edit_file("impl/basic_api/dav_3510/queues.h", "FreeBuffer", "ReleaseBuffer")
        self.check_run(3, "no function of the library matches AscendC::TQueBind::FreeBuffer")

    def test_library_that_does_not_compile_is_unsupported(self) -> None:
        self.edit_file("impl/basic_api/dav_3510/calls.h", "get_block_idx", "future_intrinsic")
        self.check_run(3, "future_intrinsic")

    def test_header_that_the_checkout_lacks_is_not_taken_from_davsim(self) -> None:
        (self.directory / "kernel.asc").write_text(KERNEL + '#include "adv_api/kernel_api.h"\n')
        self.check_run(2, "checkout lacks an included header")

    def test_soc_without_an_implementation_is_unsupported(self) -> None:
        self.check_run(3, "no impl/basic_api/dav_9201", "--soc=960DT")

    def test_constants_that_the_960_implementation_lacks_are_supplied(self) -> None:
        (self.checkout / "impl/basic_api/dav_9201").mkdir()
        self.edit_file("include/adv_api/math/floor.h", "= 7", "= AscendC::B64_DATA_NUM_PER_REPEAT")
        self.check_run(0, "values 32 16", "--soc=960DT")

    def test_directory_that_is_not_a_checkout_is_rejected(self) -> None:
        self.check_run(2, "is not a checkout of asc-devkit", f"--devkit={self.directory}")

    def test_executable_of_davsim_cc_uses_and_names_the_checkout(self) -> None:
        checkout = (Path(__file__).parent / "library").resolve()
        source, executable = self.directory / "kernel.asc", self.directory / "program"
        source.write_text(KERNEL + "int main() { print_values<<<1, 0, nullptr>>>(); }\n")
        self.check_command([DAVSIM, "cc", "--devkit", checkout, source, "-o", executable], 0, "")
        self.check_command([executable], 0, "values 7 16")
        self.check_command([executable], 0, f"library: {checkout}")


if __name__ == "__main__":
    unittest.main()
