"""Check the import contracts on the package as the wheel lays it out: `python -m tests.contracts`.

import-linter finds a package's modules by walking its folder, so in a checkout it never meets the folders that
`pyproject.toml` maps into `writingagent`.
"""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / "pyproject.toml"


def lay_out(folder):
    """Copy every module to where its import name puts it."""
    sources = tomllib.loads(CONFIG.read_text(encoding="utf-8"))["tool"]["setuptools"]["package-dir"]
    for package, source in sources.items():
        for module in (ROOT / source).rglob("*.py"):
            copy = folder.joinpath(*package.split("."), module.relative_to(ROOT / source))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(module, copy)


def lint(folder):
    """Run `lint-imports`, which prefers the package in its working folder to the installed one."""
    program = Path(sysconfig.get_path("scripts"), "lint-imports")
    return subprocess.call([program, "--no-cache", CONFIG], cwd=folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lay_out(Path(scratch))
        sys.exit(lint(scratch))
