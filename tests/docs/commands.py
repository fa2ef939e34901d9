"""Runs the commands that the manual shows. Usage: commands.py BUILD_DIRECTORY [PAGE...]

A command is a line of an `sh` block, or a line of another block that starts with `$ `. It must exit with 0, or with N
if its comment ends in `exit status N`. Each page is one shell session in a temporary mirror of the checkout. A block
that cannot run has `<!-- not run: REASON -->` above it; there, and in prose, only the names of davsim's commands and
options are checked.
"""
import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

SOURCE_DIRECTORY = Path(__file__).resolve().parents[2]
BUILD_DIRECTORY = Path(sys.argv[1]).resolve()
# The path is fixed, so that all pages share the cached kernels.
CHECKOUT_DIRECTORY = BUILD_DIRECTORY / "docs-commands/davsim"
BLOCK_PATTERN = re.compile(
    r"^(?:<!-- not run: (?P<skip_reason>.+) -->\n)?```(?P<language>.*)\n(?P<body>(?:.*\n)*?)```$", re.M)


def extract_commands(block: re.Match[str]) -> list[str]:
    body = block["body"].replace("\\\n", " ")
    return body.splitlines() if block["language"] == "sh" else re.findall(r"^\$ (.*)", body, re.M)


@functools.cache
def get_help_text(command: str) -> str:
    result = subprocess.run([BUILD_DIRECTORY / "davsim", command, "--help"], capture_output=True, text=True)
    return result.stdout if result.returncode == 0 else ""


def find_unknown_names(text: str) -> list[str]:
    errors = []
    for command, arguments in re.findall(r"(?:^|`|build/)davsim ([a-z]+)\b([^`#\n]*)", text, re.M):
        known_options = re.findall(r"--[\w-]+", get_help_text(command))
        if not known_options:
            errors.append(f"davsim has no command {command}")
        errors += [f"davsim {command} has no option {option}"
                   for option in re.findall(r" (--\w[\w-]*)", arguments.split(" -- ")[0])
                   if option not in known_options]
    return errors


def run_commands(commands: list[str]) -> bool:
    shutil.rmtree(CHECKOUT_DIRECTORY.parent, ignore_errors=True)
    (CHECKOUT_DIRECTORY / "build").mkdir(parents=True)
    for name in ("configs", "docs", "kernels", "platforms", "tests"):
        (CHECKOUT_DIRECTORY / name).symlink_to(SOURCE_DIRECTORY / name)
    for name in ("davsim", "cmake", "compiler"):
        (CHECKOUT_DIRECTORY / "build" / name).symlink_to(BUILD_DIRECTORY / name)
    script = ""
    for command in filter(None, commands):
        status = "".join(re.findall(r"#.*exit status (\d+)$", command)) or "0"
        script += f"echo {shlex.quote('$ ' + command)}\n{command}\n"
        script += f'status=$?; [ $status = {status} ] || {{ echo "exit status $status, not {status}"; exit 1; }}\n'
    identity = {f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    environment = os.environ | identity | {
        "PATH": f"{BUILD_DIRECTORY}:{os.environ['PATH']}", "GIT_CONFIG_GLOBAL": os.devnull}
    session = subprocess.run(["bash", "-c", script], cwd=CHECKOUT_DIRECTORY, env=environment,
                             stdin=subprocess.DEVNULL)
    return session.returncode == 0


def check_page(page: Path) -> list[str]:
    text = page.read_text(encoding="utf-8")
    errors = find_unknown_names(" ".join(re.findall(r"`[^`]+`", BLOCK_PATTERN.sub("", text))))
    commands = []
    for block in BLOCK_PATTERN.finditer(text):
        if not block["language"]:
            errors.append("a block names no language, so its commands would be missed")
        if block["skip_reason"]:
            print(f"not run, as {block['skip_reason']}:", *extract_commands(block), sep="\n    ", flush=True)
            errors += find_unknown_names("\n".join(extract_commands(block)))
        else:
            commands += extract_commands(block)
    global command_count
    command_count += len(commands)
    if not run_commands(commands):
        errors.append("a command failed; see above")
    return [f"{page}: {error}" for error in errors]


pages = [Path(name) for name in sys.argv[2:]] or sorted(
    [*SOURCE_DIRECTORY.glob("README*.md"), *SOURCE_DIRECTORY.glob("docs/**/*.md")])
command_count = 0
errors = [error for page in pages for error in check_page(page)]
if command_count == 0:
    errors.append("no page has a command, so nothing was checked")
sys.exit("\n".join(errors) or 0)
