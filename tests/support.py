"""A writer at the keyboard: real commands, on a real folder, against the stand-in host."""

import os
import subprocess
import sys

from writingagent.brain.changes import submit
from writingagent.brain.home import Home
from writingagent.brain.saves import save
from writingagent.commands import Session, commands
from writingagent.domain.book import Plan, Unit
from writingagent.domain.changes import Change, Instate
from writingagent.domain.questions import Absent, Answer

# Nothing in a test may reach an outside service.
OFFLINE = {"research": "off", "images": "off", "auto_promote": False, "find_local": False}


def typed(project, unit, text, *, by="author", base=None):
    """Put a text in the book, as typed by the author or as written by another hand."""
    if by == "author":
        return save(project, unit.id, text, base=base)
    current = project.manuscript.current(unit)
    origin = {"engine": "draft", "imported": "import"}[by]
    version = project.history(unit).add(text, origin, "given", parent=current.number if current else 0)
    return submit(project, Change("draft", "given", steps=(Instate(unit.id, version.number),)))


def hands(project, number):
    """Return whose each paragraph of a unit is."""
    unit = project.unit(number)
    return tuple(hand for _, hand in project.history(unit).by_paragraph(project.manuscript.current(unit).number))


class Scripted:
    """An author who answers by the kind of question, and takes the default once the script runs out."""

    present = True

    def __init__(self, **answers):
        self.answers, self.questions = {kind: list(given) for kind, given in answers.items()}, []

    async def ask(self, question):
        self.questions.append(question)
        if not (script := self.answers.get(question.kind)):
            return await Absent().ask(question)
        answer = script.pop(0)
        return answer if isinstance(answer, Answer) else Answer(answer) if question.choices else Answer(text=answer)


class Writer:
    def __init__(self, environment):
        self.environment = environment | {"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}
        self.events = []
        self.home = Home(self.environment)
        self.home.store_settings(OFFLINE)
        self.session = Session(self.home, emit=self.events.append)

    @property
    def project(self):
        return self.session.project

    def set(self, **settings):
        self.home.store_settings(settings)

    def answers(self, **answers):
        self.session.author = Scripted(**answers)
        return self.session.author

    async def do(self, command, /, **arguments):
        return await commands()[command].invoke(self.session, arguments)

    async def write(self, chapters=3, words=300, command="write", topic="A harbour town", **arguments):
        """Write a piece whose units have `words` each. With `command="new"`, only plan it."""
        return await self.do(command, topic=topic, chapters=chapters, words=chapters * words, **arguments)

    def book(self, *texts, by="author", **plan):
        """Make a project from given chapters, with no model."""
        fields = {"title": "The Harbour", "language": "en", "units": len(texts), "body": "## Premise\n\nA town."}
        project = self.home.create(Plan(**fields | plan), {})
        project.change_outline(lambda _: [Unit("", f"Day {n}") for n in range(1, len(texts) + 1)])
        for unit, text in zip(project.units, texts, strict=True):
            typed(project, unit, text, by=by)
        self.session.switch_to(project)
        return project

    def text(self, number):
        return self.project.manuscript.text(self.project.unit(number))

    def spawn(self, *words, **options):
        """Start the real command in a process of its own."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "writingagent", *map(str, words)]
        return subprocess.Popen(command, env=os.environ | self.environment, encoding="utf-8", **pipes | options)

    def cli(self, *words, stdin=""):
        with self.spawn(*words) as process:
            out, err = process.communicate(stdin, timeout=120)
        return subprocess.CompletedProcess(words, process.returncode, out, err)
