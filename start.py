"""Build `.venv` if it is missing or out of date, then run a task: demo, app, test or lint."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SCRIPTS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
TASKS = {
    "demo": [["writing-agent", "demo", "--yes", "--output", "demo.epub"]],
    "app": [["writing-agent"]],
    "test": [["pytest", "-q", "-n", "auto"]],
    "lint": [
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["basedpyright"],
        ["python", "-m", "tests.contracts"],
    ],
}


def install(target: str) -> None:
    stamp = ROOT / ".venv" / f"installed{target}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if not SCRIPTS.exists():
        print("Building .venv, which takes a minute or two the first time.", flush=True)
        venv.create(ROOT / ".venv", with_pip=True)
    run(["python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", target])
    stamp.write_text(wanted)


def run(command: list[str]) -> None:
    if status := subprocess.call([str(SCRIPTS / command[0]), *command[1:]], cwd=ROOT):
        sys.exit(status)


if __name__ == "__main__":
    task, *extra = sys.argv[1:] or ["app"]
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Writing Agent needs Python 3.11 or later.")
    if task not in TASKS:
        sys.exit(f"Usage: python start.py [{'|'.join(TASKS)}]")
    install(".[dev]" if task in ("test", "lint") else ".")
    for command in TASKS[task]:
        run(command + extra)
