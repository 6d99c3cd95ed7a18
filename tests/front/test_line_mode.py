import json
import os
import re
import select
import sys
import threading

import pytest

from bench.standin.answers import FLAW, MENDED
from writingagent.linemode.speech import spoken_change
from writingagent.text.diff import Pair

TEXT = "She weighed forty grams.\n\n* * *\n\nThe shop was quiet.\n\nIt rained."


def test_the_demo_by_ear_has_only_sentences(line):
    ran = line("demo", "1", "5", "2", "8", "1", "")
    assert ran.status == 0 and "Phase: done." in ran.out
    assert "Nobody had ever been glad" in ran.out, "a draft is read in full before it is chosen"
    assert "In chapter 2: “She would ring her father" in ran.out and "I held the torch" in ran.out
    assert "Paragraph 4: 'She would ring her father" in ran.out
    assert not re.search(r"[\x00-\x09\x0b-\x1f─-◿]", ran.out)


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("It was forty grams.", "It was ninety grams.", "Paragraph 4: 'forty' became 'ninety'."),
        ("It was cold.", "It was very cold.", "Paragraph 4: 'very' was added after 'It was'."),
        ("Gone.", "", "Removed, at paragraph 4: 'Gone.'"),
        ("", "New.", "Added, at paragraph 4: 'New.'"),
    ],
)
def test_a_diff_is_spoken_as_changes(before, after, said):
    assert spoken_change(Pair(4, before, after)) == said


def test_reading_moves_by_paragraph_across_chapters_and_keeps_its_place(line, writer):
    writer.book(TEXT, "Next day.")
    said = line("chapter 1", "more", "paragraph 4", "more", "more", "back").out.splitlines()
    assert [s for s in said if s.startswith(("Paragraph", "That"))] == [
        "Paragraph 1. She weighed forty grams.", "Paragraph 2. Scene break.", "Paragraph 4. It rained.",
        "Paragraph 1. Next day.", "That is the end of what is written.", "Paragraph 4. It rained.",
    ]  # fmt: skip
    assert "Paragraph 4. It rained." in line("where").out


def test_a_paragraph_is_edited_and_undone(line, writer):
    writer.book(TEXT, by="engine")
    assert "'forty' became 'ninety'" in line("chapter 1", "this", "1", "w", "forty", "ninety", "s").out
    assert writer.text(1) == TEXT.replace("forty", "ninety")
    assert writer.project.history(writer.project.unit(1)).head.by == "author"
    line("versions 1", "1", "3")
    assert writer.text(1) == TEXT


def test_typed_changes_are_dropped_only_after_a_yes(line, writer):
    writer.book(TEXT)
    line("edit 1", "a", "0", "Not this.", "b", "yes")
    line("edit 1", "a", "0", "A new start.", "b", "", "s")
    assert writer.text(1) == f"A new start.\n\n{TEXT}"


def test_an_edit_cut_short_comes_back(line, writer):
    writer.book(TEXT)
    assert line("edit 1", "a", "0", "A new start.").status == 3 and writer.text(1) == TEXT
    assert "are back" in line("edit 1", "s").out
    assert writer.text(1) == f"A new start.\n\n{TEXT}"


def test_hunks_are_taken_one_by_one(line, writer, host):
    writer.book(TEXT)
    host.once("patch", {"edits": [{"find": "forty", "replace": "ninety"}, {"find": "rained", "replace": "snowed"}]})
    line("revise --chapter 1 --instruction colder", "2", "n", "y")
    assert writer.text(1) == TEXT.replace("rained", "snowed")


def test_commands_work_inside_a_question_and_quitting_keeps_it(line, writer, host):
    host.answers.flawed = (1,)
    ran = line(
        "new Harbour --chapters 1 --words 200 --set drafts=1 --yes", "run", "nonsense", "scorecard 1", "quit", "list"
    )
    assert "not one of the choices" in ran.out and "The question is still open" in ran.out
    assert ran.status == 3 and "Projects" not in ran.out and writer.project.reviews.waiting()
    assert line("run", "1").status == 0
    assert MENDED in writer.text(1) and FLAW not in writer.text(1)


def test_a_mistyped_command_gets_a_suggestion_and_no_call(line, writer, host):
    writer.book(TEXT)
    ran = line("statsu", "who is the baker", "chaptr 1", 'read "', "99", "²", "paragraph 1", "chapter 9")
    assert all(
        said in ran.out for said in ("mean status?", "start with ask", "mean chapter?", "not closed", "no item 99")
    )
    assert "fault of its own" not in ran.out and ran.status == 2 and not host.asked


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_script_saved_on_windows_runs(cli, writer, encoding):
    writer.book(TEXT)
    ran = cli(stdin='# a note\r\nedit 1 --find forty --text "fünfzig"\r\nstatus --json'.encode(encoding))
    assert "fünfzig" in writer.text(1) and json.loads(ran.out.splitlines()[-1])["id"] == "the-harbour"


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        (["--find", "forty", "--text", "ninety"], 0, TEXT.replace("forty", "ninety")),
        (["--paragraph", 4, "--text", ""], 0, TEXT.removesuffix("\n\nIt rained.")),
        (["--after", 4, "--text", "End."], 0, f"{TEXT}\n\nEnd."),
        (["--find", "e", "--text", "x"], 2, TEXT),
        (["--paragraph", 0, "--text", "x"], 2, TEXT),
        (["--text", " "], 2, TEXT),
        (["--file", "missing.md"], 2, TEXT),
        ([], 2, TEXT),
    ],
)
def test_edit_from_a_script_is_exact_or_refuses(cli, writer, words, status, text):
    writer.book(TEXT)
    assert (cli("edit", "--chapter", 1, *words).status, writer.text(1)) == (status, text)


class Terminal:
    """Line mode on a real pseudo-terminal."""

    def __init__(self, writer):
        self.keys, theirs = os.openpty()
        self.process, self.unread = writer.spawn("--line", stdin=theirs, stdout=theirs, stderr=theirs), b""
        os.close(theirs)

    def say(self, line, then):
        os.write(self.keys, f"{line}\n".encode())
        while then.encode() not in self.unread:
            assert select.select([self.keys], [], [], 60)[0], self.unread
            self.unread += os.read(self.keys, 65536)
        self.unread = self.unread.partition(then.encode())[2]


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
async def test_at_a_keyboard_the_author_works_while_it_writes(writer, host, tmp_path):
    await writer.write(chapters=2, command="new")
    writer.set(drafts=1)
    (editor := tmp_path / "editor.py").write_text("import sys; open(sys.argv[1], 'a').write('\\nMy own ending.')")
    writer.environment |= {"VISUAL": f'"{sys.executable}" "{editor}"'}
    released = threading.Event()
    host.answers.flawed = (1,)
    host.once("draft", lambda _: released.wait(60) and None)
    terminal = Terminal(writer)
    try:
        terminal.say("run", then="while it writes")
        terminal.say("run", then="A run is under way")
        released.set()
        terminal.say("brief", then="What should happen?")
        terminal.say("stop", then="Command: ")
        terminal.say("edit 1", then="Open it in your editor")
        terminal.say("e", then="My own ending.")
        terminal.say("s", then="Saved as version")
        terminal.say("quit", then="quit")
        assert terminal.process.wait(60) == 0
    finally:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.keys)
    assert writer.text(1).endswith("My own ending.")


def test_deleting_the_project_or_changing_user_moves_the_whole_session(line, writer):
    writer.book("One.", title="Kept")
    writer.book("Two.", title="Dropped")
    said = line("delete --yes", "status", "user ada", "list").out
    assert "Project: kept." in said and "There are no projects yet." in said


def test_a_long_list_of_chapters_is_read_after_a_run_only_on_request(line, writer):
    writer.book(*["It rained."] * 7)
    before, _, after = line("run --yes", "again").out.partition("A table of 7 rows is left out.")
    assert "Day 7" not in before
    assert "Chapter 7. Day 7. State: committed. 2 words." in after
