import io
import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from writingagent import __version__
from writingagent.cli.drawing import drawn
from writingagent.cli.ink import Ink, cells
from writingagent.commands import commands
from writingagent.commands.parsing import parse
from writingagent.domain.views import Action, Bars, Changes, Fields, Item, Items, Note, Prose, Table, View
from writingagent.linemode.speech import spoken

HOSTILE = "a\x1b[2Jb\x1b]0;title\x07c\x9b"
EVERY_BLOCK = View(
    HOSTILE,
    (
        Note(HOSTILE, "warn"),
        Prose(HOSTILE),
        Fields(((HOSTILE, HOSTILE),), HOSTILE),
        Items((Item(HOSTILE, HOSTILE, 1, HOSTILE),), HOSTILE),
        Table((HOSTILE,), ((HOSTILE,),), HOSTILE),
        Bars(((HOSTILE, 0, HOSTILE),), HOSTILE),
        Changes("one", HOSTILE, HOSTILE),
    ),
    (Action(HOSTILE, "steer", {"note": HOSTILE}),),
)


def test_version_and_help_need_no_project(cli):
    assert cli("--version").out == f"writing-agent {__version__}\n"
    assert [entry["name"] for entry in json.loads(cli("--help", "--json").out)] == list(commands())
    assert "--chapters CHAPTERS" in cli("write", "-h").out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["statsu"], "Did you mean status?"),
        (["read", "--chaptr", "1"], "Did you mean --chapter?"),
        (["status", "--set", "max_ussd=1"], "Did you mean max_usd?"),
        (["status", "--project", "the-harbor"], "Did you mean the-harbour?"),
        (["read", "--chapter", "many"], "whole number"),
        (["versions"], "needs --chapter"),
        (["status", "now"], "does not know what to do with now"),
    ],
)
def test_bad_usage_is_one_json_document_and_status_2(cli, writer, host, words, said):
    writer.book("One.")
    ran = cli(*words, "--json")
    assert (ran.status, json.loads(ran.out)["exit_status"]) == (2, 2)
    assert said in ran.err and not host.asked


def test_write_keeps_progress_out_of_the_document(cli, tmp_path):
    (tmp_path / "notes.md").write_text("# Tides\n\nThe spring tide at Polwith reaches the chapel step.")
    ran = cli("write", "A harbour", "--chapters", 1, "--words", 200, "--title", "Slack Water", "--json",
              "--source", tmp_path / "notes.md", "--output", tmp_path / "book.md")  # fmt: skip
    status = json.loads(ran.out)
    assert (ran.status, status["phase"], status["title"]) == (0, "done", "Slack Water")
    assert "Drafting chapter 1." in ran.err and "Slack Water" in (tmp_path / "book.md").read_text()
    assert "[@notes]" in cli("sources").out


def test_a_missing_source_is_refused_before_anything_is_made(cli, writer, host):
    assert cli("new", "A harbour", "--source", "nowhere.md").status == 2
    assert not host.asked and not writer.home.project_ids()


def test_neither_a_named_project_nor_a_setting_stays(cli, writer):
    first, second = writer.book("One."), writer.book("Two.")
    assert json.loads(cli("config", "drafts", "--project", first.id, "--set", "drafts=4", "--json").out) == {
        "drafts": 4
    }
    assert json.loads(cli("status", "--json").out)["id"] == second.id
    assert json.loads(cli("config", "drafts", "--json").out) == {"drafts": "auto"}


def test_words_need_no_quotes_where_only_one_reading_is_possible():
    assert parse(["steer", "more", "rain", "--yes"]).arguments == {"note": "more rain"}
    assert parse(["read", "3"]).arguments == {"chapter": "3"}
    assert parse(["steer", "--", "--yes"]).arguments == {"note": "--yes"}


def test_no_block_lets_an_escape_code_through():
    for lines in (drawn(EVERY_BLOCK, Ink(io.StringIO(), {})), spoken(EVERY_BLOCK)):
        text = "\n".join(lines)
        assert text.lower().count("abc") >= 15 and not {"\x1b", "\x07", "\x9b"} & set(text)


def test_a_table_with_wide_characters_fits_a_narrow_terminal():
    ink = Ink(io.StringIO(), {})
    ink.width = 40
    lines = drawn(View("", (Table(("Title", "Words"), (("港" * 40, "1,200"), ("A long way " * 8, "3"))),)), ink)
    assert max(map(cells, lines)) <= 40 and "".join(lines).count("港") == 40


@pytest.mark.skipif(os.name == "nt", reason="Windows quotes differently")
def test_a_hint_is_inert_when_pasted_into_a_shell():
    note = "it's $(echo run) `echo run`"
    [hint] = drawn(View("", (), (Action("Go", "steer", {"note": note}),)), Ink(io.StringIO(), {}))
    pasted = hint.replace("next: writing-agent steer", "printf %s")
    assert subprocess.run(["sh", "-c", pasted], capture_output=True, text=True).stdout == note


def test_an_ascii_console_gets_the_nearest_letters_and_exact_json(cli, writer):
    writer.book("“Café”—港.")
    writer.environment["PYTHONIOENCODING"] = "ascii"
    assert '"Cafe"--?.' in writer.cli("read", 1).stdout
    assert json.loads(writer.cli("read", 1, "--json").stdout)["text"] == "“Café”—港."


def test_a_closed_pipe_is_not_an_error(writer):
    writer.book("A long paragraph.\n\n" * 20_000)
    with writer.spawn("read") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_says_what_is_saved_and_run_carries_on(cli, writer, host):
    reached, released = threading.Event(), threading.Event()

    def hold(_):
        reached.set()
        released.wait(60)

    host.once("review", hold)
    with writer.spawn("write", "A harbour", "--chapters", 1, "--words", 200, "--json") as process:
        assert reached.wait(60)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    released.set()
    assert (process.returncode, json.loads(out)["exit_status"]) == (3, 3)
    assert "saved" in err and "Traceback" not in err
    drafts = len(host.calls("draft"))
    assert cli("run").status == 0 and len(host.calls("draft")) == drafts


@pytest.mark.parametrize("word", ["--help", "status"])
def test_quick_commands_import_nothing_heavy(writer, word):
    writer.book("One.")
    code = f"import sys; from writingagent.cli import main; main([{word!r}]); print(*sys.modules, file=sys.stderr)"
    ran = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | writer.environment, capture_output=True, text=True
    )
    loaded = set(ran.stderr.split())
    assert "writingagent.commands.read.status" in loaded
    assert not loaded & {"asyncio", "pydantic", "openai", "textual", "rich.console", "dulwich", "lxml", "markdown_it"}


@pytest.mark.parametrize(
    ("words", "found"),
    [
        (["stat"], ["status"]),
        (["status", "--project", "the"], ["the-harbour"]),
        (["--yes", "use", ""], ["the-harbour"]),
        (["use", "the-harbour", ""], []),
        (["sources", "ad"], ["add"]),
        (["write", "--mo"], ["--mode"]),
        (["write", "--mode", "a"], ["article"]),
        (["read", "--chapter", ""], ["1", "2"]),
        (["write", "--output", ""], []),
    ],
)
def test_completion(cli, writer, words, found):
    writer.book("One.", "Two.")
    assert cli("--complete", *words).out.split() == found


@pytest.mark.skipif(os.name == "nt", reason="needs bash")
def test_the_bash_script_completes_a_project_id(cli, writer):
    writer.book("One.")
    script = f"""writing-agent() {{ "{sys.executable}" -m writingagent "$@"; }}
        {cli("completion", "bash").out}
        COMP_WORDS=(writing-agent use th); COMP_CWORD=2; _writing_agent; echo "${{COMPREPLY[@]}}" """
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout == "the-harbour\n"
