import shutil
import subprocess

import pytest


@pytest.fixture
def git(writer, tmp_path, monkeypatch):
    """The author's own git, in their brain, with none of this computer's settings."""
    if not shutil.which("git"):
        pytest.skip("git is not installed.")
    (settings := tmp_path / "gitconfig").write_text("[user]\nname = Mara\nemail = mara@example.org\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg"))

    def run(*words, folder=None, check=True):
        command = ["git", "-C", folder or writer.home.user_folder, *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=check).stdout.strip()

    return run
