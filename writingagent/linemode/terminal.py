"""Writing to a stream that may be narrow in what it can show."""

import codecs
import errno
import os
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ..domain.errors import Paused

_PLAIN = str.maketrans(
    dict.fromkeys("‘’", "'") | dict.fromkeys("“”«»", '"') | dict.fromkeys("–─·•", "-") | {"—": "--", "█": "#", "→": ">"}
)


def _nearest(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    spelled = unicodedata.normalize("NFKD", error.object[error.start : error.end].translate(_PLAIN))
    return "".join(c if c.isascii() else "?" for c in spelled if not unicodedata.combining(c)), error.end


codecs.register_error("nearest", _nearest)


def interrupted() -> Paused:
    return Paused(
        "Stopped. Every finished text and answered call is saved. If it was writing, `run` carries on from there."
    )


def prepared(stream: Any) -> TextIO:
    """Make a standard stream take any text. A file or pipe gets UTF-8, so that redirecting a chapter loses nothing."""
    stream = stream or Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
    stream.reconfigure(encoding=stream.encoding if chosen else "utf-8", errors="nearest")
    return stream


class Output:
    """Whole lines, from any thread. Losing the reader never stops the work.

    A full disk is an error only for the stream that carries `results`.
    """

    def __init__(self, stream: TextIO, *, results: bool = True) -> None:
        self.stream = stream
        self.live = stream.isatty()
        self._results = results
        self._lock = threading.RLock()
        self._prompted = False
        self._passing = ""
        self._held: list[str] | None = None

    def say(self, *lines: str) -> None:
        with self._lock:
            self._write(self._wipe() + ("\n" if self._prompted else "") + "".join(f"{line}\n" for line in lines))
            self._prompted = False

    def prompt(self, text: str) -> None:
        """Invite a typed line. A pipe gets no prompt, so that it holds only whole sentences."""
        with self._lock:
            if self.live:
                self._write(self._wipe() + ("\n" if self._prompted else "") + text)
                self._prompted = True

    def answered(self) -> None:
        self._prompted = False

    def ring(self) -> None:
        self._write("\a" if self.live else "")

    def passing(self, text: str) -> None:
        """Show a line that the next one replaces."""
        with self._lock:
            if not self._prompted:
                self._passing = text
                self._write(f"\r{text}\x1b[K")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep everything back while another program has the terminal."""
        self._held = []
        try:
            yield
        finally:
            with self._lock:
                held, self._held = self._held, None
                self._write("".join(held))

    def _wipe(self) -> str:
        shown, self._passing = self._passing, ""
        return "\r\x1b[K" if shown else ""

    def _write(self, text: str) -> None:
        if self._held is not None:
            return self._held.append(text)
        try:
            self.stream.write(text)
            self.stream.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stream.fileno())
            # A closed pipe is EINVAL on Windows, and a closed terminal is EIO.
            if self._results and error.errno not in (errno.EPIPE, errno.EINVAL, errno.EIO):
                raise
