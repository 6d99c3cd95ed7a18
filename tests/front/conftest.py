import io
import sys

import pytest

from writingagent.cli import main


class Ran:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err


@pytest.fixture
def cli(writer, monkeypatch, tmp_path):
    """Run the real entry point in this process, with files for its three streams."""
    for name in ("WRITINGAGENT_A11Y", "WRITINGAGENT_DEBUG", "PYTHONIOENCODING"):
        monkeypatch.delenv(name, raising=False)
    for name, value in writer.environment.items():
        monkeypatch.setenv(name, value)

    def run(*words, stdin=""):
        (tmp_path / "stdin").write_bytes(stdin if isinstance(stdin, bytes) else stdin.encode())
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n") for _ in range(2))
        with (tmp_path / "stdin").open() as typed, monkeypatch.context() as patch:
            for name, stream in {"stdin": typed, "stdout": out, "stderr": err}.items():
                patch.setattr(sys, name, stream)
            status = main([str(word) for word in words])
        return Ran(status, *(stream.buffer.getvalue().decode(stream.encoding) for stream in (out, err)))

    return run


@pytest.fixture
def line(cli):
    return lambda *lines: cli("--line", stdin="\n".join(lines) + "\n")
