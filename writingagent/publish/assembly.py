"""From a project's files, as they are now, to a `Book`."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec.structs import replace

from ..brain import files
from ..brain.project import Project
from ..documents.chapters.labels import is_only_a_label, read_label
from ..domain.addresses import masked, masked_links, without_secrets
from ..domain.book import Unit
from ..domain.errors import BadInput
from ..domain.settings import Settings
from ..domain.views import counted
from ..research.citations import cite
from ..text.blocks import (
    ITALIC,
    Block,
    Blocks,
    Entry,
    Figure,
    Heading,
    Paragraph,
    Role,
    Run,
    Runs,
    leaves,
    paragraph,
    plain,
    with_leaves,
    with_runs,
)
from ..text.conflicts import conflict_line
from ..text.language import detect, language_code
from ..text.markdown import parse, printable
from ..text.names import slug
from ..text.paragraphs import one_line
from . import apparatus
from .book import DEMO_LABEL, Book, Division, Layout
from .keywords import Keywords, read_keywords
from .matter import COMPUTED, Page, facts_of, page_path, read_pages
from .pictures import Picture, load_picture
from .typography import Typography
from .wording import wording

if TYPE_CHECKING:
    from ..brain.home import Home

_LANGUAGE_TAG = r"[A-Za-z]{2,3}(-[A-Za-z]{4})?(-[A-Za-z]{2}|-\d{3})?"
_OUTWARD = r"(?i)https?://[a-z0-9]([\w.-]*[a-z0-9])?(:\d+)?([/?][^#]*)?(#[^#]*)?|mailto:[\w.+%-]+@[\w.-]+(\?[^#]*)?"
_NEVER_NUMBERED = r"(?i)(pr[oó]|[eé]p[ií])log|пролог|эпилог"
_ROLES: dict[str, Role] = {
    "title": "imprint", "copyright": "copyright", "dedication": "dedication", "epigraph": "epigraph",
    "glossary": "hanging", "bibliography": "hanging",
}  # fmt: skip
_FIGURE_NUMBER = r"(?i)^fig(ure|\.)? *\d+(\.\d+)?[.:]? +"


def assemble(home: "Home", project: Project, settings: Settings, layout: Layout | None = None) -> Book:
    """Parse the committed chapters and the matter. Nothing is written."""
    return _Assembly(home, project, settings, layout or project.plan.mode).book()


def typeset(book: Book) -> Book:
    """Return the book with its language's quotation marks."""
    marks = Typography(book.language)

    def leaf(block: Block) -> Block:
        if isinstance(block, Paragraph):
            return Paragraph(marks.runs(block.runs), block.role, block.anchor)
        if isinstance(block, Figure):
            return replace(block, caption=marks.text(block.caption))
        if isinstance(block, Entry):
            places = tuple((anchor, marks.text(name)) for anchor, name in block.places)
            return replace(block, text=marks.text(block.text), places=places)
        return with_runs((block,), marks.runs)[0]

    def section(old: Division) -> Division:
        notes = tuple(with_leaves(note, leaf) for note in old.notes)
        return replace(old, title=marks.text(old.title), blocks=with_leaves(old.blocks, leaf), notes=notes)

    facts = book.facts | {key: marks.text(book.facts[key]) for key in ("author", "subtitle") if key in book.facts}
    return replace(book, title=marks.text(book.title), facts=facts, sections=tuple(map(section, book.sections)))


class _Assembly:
    def __init__(self, home: "Home", project: Project, settings: Settings, layout: Layout) -> None:
        self.home = home
        self.project = project
        self.settings = settings
        self.plan = project.plan
        self.layout: Layout = layout
        self.chapters = project.manuscript.chapters()
        if not self.chapters:
            raise BadInput(f"No {self.plan.noun} is written yet, so there is no text to use. `run` writes the first.")
        self.language = language_of(project)
        self.facts = facts_of(home, project)
        self.title = one_line(self.facts.get("title", "")) or project.id
        self.words = wording(self.language)
        self.notices = project.manuscript.warnings()
        self.pictures: dict[str, Picture] = {}
        self._names: dict[str, str] = {}
        self._anchors = {slug(unit.title): unit.id for unit, _ in self.chapters}
        self._wanting: list[str] = []
        self._linking: set[str] = set()
        self._figures = self._captions = 0

    def book(self) -> Book:
        pages = [page for page in read_pages(self.project, self.facts, self.language) if page.included]
        if self.layout == "manuscript":
            pages = [page for page in pages if page.kind in ("title", "bibliography")]
        for _, chapter in self.chapters:
            _refuse_conflict(chapter.path, chapter.saved)
        for path in filter(None, (page.file for page in pages)):
            _refuse_conflict(path, files.read(path))
        texts = [chapter.text for _, chapter in self.chapters]
        cited = cite(
            self.project,
            texts + [page.text for page in pages],
            self._citation_style([*texts, *(page.text for page in pages)]),
        )
        self.notices += map(str, cited.problems)
        pages = [replace(page, text=text) for page, text in zip(pages, cited.texts[len(texts) :], strict=True)]
        front = self._matter([page for page in pages if page.place == "front"], ())
        body = self._body(cited.texts[: len(texts)])
        back = self._matter([page for page in pages if page.place == "back"], cited.bibliography)
        sections = _computed(*([self._linked(section) for section in group] for group in (front, body, back)))
        self._report_gaps()
        pack, cover = read_keywords(self.project), self.facts.get("cover")
        return Book(
            title=self.title,
            language=self.language,
            layout=self.layout,
            fiction=self.plan.fiction,
            facts=self.facts,
            sections=tuple(sections),
            pictures=self.pictures,
            cover=self._picture(cover, "The cover") if cover else None,
            identifier=self._identifier(),
            description=one_line(printable(self._description(pack))),
            keywords=tuple(printable(word) for word in (pack.keyword, *pack.secondary) if word),
            demo=self.project.demo,
            notices=tuple(map(masked, self.notices)),
        )

    def _description(self, pack: Keywords) -> str:
        """The author's own, else the keyword pack's. The plan is private, and so is a pack's copy of its opening."""
        opening = pack.description.removesuffix("…")
        from_plan = printable(self.plan.goal).startswith(opening)
        return self.facts.get("description") or ("" if from_plan else pack.description)

    def _citation_style(self, texts: Sequence[str]) -> str:
        if self.settings.citation_style != "auto":
            return self.settings.citation_style
        if not any("[@" in text for text in texts):
            return "numeric"
        from ..craft.registers import register_for

        return register_for(self.plan, self.settings, self.home).citation_style or "numeric"

    def _body(self, texts: Sequence[str]) -> list[Division]:
        numbers, sections, part = self._numbers(), [], ""
        for (unit, _), text in zip(self.chapters, texts, strict=True):
            if unit.part and unit.part != part:
                sections.append(Division(f"part-{unit.id}", "part", "body", printable(unit.part), ()))
            part = unit.part
            number = numbers.get(unit.id, "")
            where = f"{self.plan.noun.capitalize()} {unit.number}"
            title = printable(unit.title) or self.words["chapter"].format(unit.number)
            blocks, notes = self._parsed(text, unit.id, title, where)
            label = self.words["chapter"].format(number) if number else ""
            sections.append(Division(unit.id, "chapter", "body", title, blocks, notes, number, label, unit.number))
        return sections

    def _numbers(self) -> dict[str, str]:
        """Chapters get no number if most of their titles bring one. Unwritten ones keep theirs."""
        units: list[Unit] = [u for u in self.project.units if not (u.unnumbered or re.match(_NEVER_NUMBERED, u.title))]
        own = {unit.id for unit in units if not unit.title or _has_number(unit.title)}
        if self.plan.mode == "article" or self.layout == "article" or 2 * len(own) > len(units):
            return {}
        return {unit.id: str(number) for number, unit in enumerate(units, 1) if unit.id not in own}

    def _matter(self, pages: Sequence[Page], bibliography: Sequence[str]) -> list[Division]:
        sections = []
        for number, page in enumerate(pages):
            anchor, path = f"{page.place}-{number}", page_path(self.project, page.kind)
            if page.kind == "bibliography":
                page = replace(page, text="\n\n".join([page.text, *bibliography]))
            blocks, notes = self._parsed(page.text, anchor, page.title, str(path))
            if role := _ROLES.get(page.kind):
                blocks = tuple(replace(b, role=role) if isinstance(b, Paragraph) else b for b in blocks)
            if page.kind == "title":
                blocks = self._title_page(blocks)
            if not blocks and page.kind not in COMPUTED:
                self._wanting.append(page.kind.replace("-", " "))
            elif path.exists():
                self._wanting += page.missing
            if blocks or page.kind in COMPUTED:
                sections.append(Division(anchor, page.kind, page.place, page.title, blocks, notes))
        return sections

    def _title_page(self, more: Blocks) -> Blocks:
        lines: list[tuple[str, Role]] = [
            (self.title, "title"),
            (self.facts.get("subtitle", ""), "subtitle"),
            (self.facts.get("author", ""), "byline"),
            (self.facts.get("publisher", "") if self.layout == "book" else "", "imprint"),
            (DEMO_LABEL * self.project.demo, "imprint"),
        ]
        return (*(paragraph(one_line(text), role) for text, role in lines if text), *more)

    def _parsed(self, text: str, anchor: str, title: str, where: str) -> tuple[Blocks, tuple[Blocks, ...]]:
        parsed = parse(text)
        self.notices += [f"{where}: {problem}" for problem in parsed.problems]
        blocks = parsed.blocks
        if masked_links(text) != text:
            self.notices.append(f"{where}: an address seems to hold a password or a token. It is printed as typed.")
        if blocks and isinstance(blocks[0], Heading) and plain(blocks[0].runs).casefold() == title.casefold():
            blocks = blocks[1:] if not any(run.note for run in blocks[0].runs) else blocks
        levels = sorted({block.level for block in leaves(blocks) if isinstance(block, Heading)})
        headings = 0

        def settled(block: Block) -> Block:
            nonlocal headings
            if isinstance(block, Heading):
                own = f"{anchor}-h{(headings := headings + 1)}"
                self._anchors.setdefault(slug(plain(block.runs)), own)
                return Heading(block.runs, min(4, 1 + sum(level < block.level for level in levels)), own)
            return self._figure(block, where) if isinstance(block, Figure) else block

        if any(sign in text for sign in ("](", "]:", "<")):
            self._linking.add(anchor)
        return with_leaves(blocks, settled), tuple(with_leaves(note, settled) for note in parsed.notes)

    def _figure(self, figure: Figure, where: str) -> Block:
        caption = without_secrets(re.sub(_FIGURE_NUMBER, "", figure.caption))
        if figure.source not in self._names:
            picture = self._picture(figure.source, f"{where}: the picture")
            if picture is None:
                return Paragraph((Run(f"[{caption or figure.alt or '…'}]", ITALIC),))
            name = self._names[figure.source] = f"figure-{len(self.pictures) + 1}.{picture.suffix}"
            self.pictures[name] = picture
        self._figures += 1
        self._captions += bool(caption)
        label = f"{self.words['figure'].format(self._captions)}. " if caption and not self.plan.fiction else ""
        return Figure(self._names[figure.source], figure.alt or caption, caption, label, f"figure-{self._figures}")

    def _picture(self, source: str, what: str) -> Picture | None:
        try:
            return load_picture(self.project.folder, source)
        except BadInput as error:
            self.notices.append(f"{what} {source[:200]} is left out: {error}.")
            return None

    def _linked(self, section: Division) -> Division:
        """Keep the links that lead to the web or to a place in the book. Any other is only its text."""

        def checked(run: Run) -> Run:
            if not run.href or re.fullmatch(_OUTWARD, run.href):
                return run
            if run.href[0] == "#" and (anchor := self._anchors.get(slug(unquote(run.href)))):
                return replace(run, href=f"#{anchor}")
            self.notices.append(
                f"{section.name}: the link to {run.href[:200]} leads nowhere, so only its text is kept."
            )
            return replace(run, href="")

        def change(runs: Runs) -> Runs:
            return tuple(map(checked, runs))

        if section.anchor not in self._linking:
            return section
        notes = tuple(with_runs(note, change) for note in section.notes)
        return replace(section, blocks=with_runs(section.blocks, change), notes=notes)

    def _report_gaps(self) -> None:
        if unwritten := len(self.project.units) - len(self.chapters):
            self.notices.append(f"This is the piece so far, with {counted(unwritten, self.plan.noun)} still to write.")
        if self.project.demo:
            return
        if self._wanting:
            listed = ", ".join(dict.fromkeys(self._wanting))
            self.notices.append(f"Left out until you supply them: {listed}. `matter` shows where each goes.")
        if "author" not in self.facts:
            self.notices.append('No author is named. Give the name with `profile name "Your Name"`.')
        if self.layout == "manuscript" and not any(self.facts.get(key) for key in ("email", "phone", "address")):
            self.notices.append("The first page gives an editor no way to reach you. Add one with `profile email`.")

    def _identifier(self) -> str:
        """The ISBN, or else an id that stays the same from one export of the project to the next."""
        if isbn := re.sub(r"[^\dX]", "", self.facts.get("isbn", "").upper()):
            return f"urn:isbn:{isbn}"
        name = blake2b(str(self.project.folder).encode(errors="replace"), digest_size=16).hexdigest()
        return f"urn:uuid:{name[:8]}-{name[8:12]}-4{name[13:16]}-8{name[17:20]}-{name[20:]}"


def _refuse_conflict(path: Path, text: str) -> None:
    if line := conflict_line(text):
        raise BadInput(
            f"{path}, line {line}, is a marker from an unfinished git merge, so the piece cannot be published. "
            "Keep the wording that you want there, delete the <<<<<<<, ======= and >>>>>>> lines, and try again."
        )


def _has_number(title: str) -> bool:
    label = read_label(title)
    return bool(label and label.rank == "chapter") or is_only_a_label(title)


def language_of(project: Project) -> str:
    """Return a well-formed tag for the plan's language, or failing that for the text's."""
    tag = language_code(project.plan.language).replace("_", "-")
    sample = max((chapter.text for _, chapter in project.manuscript.chapters()), key=len, default="")
    tag = tag if re.fullmatch(_LANGUAGE_TAG, tag) else detect(sample) or "en"
    if tag == "zh" and sum(map(sample.count, "這個們說來為時")) > sum(map(sample.count, "这个们说来为时")):
        return "zh-Hant"
    return tag


def _computed(front: list[Division], body: list[Division], back: list[Division]) -> list[Division]:
    """Fill the computed pages, and drop those that have nothing to list."""
    gathered: list[Block] = []
    if any(section.kind == "notes" for section in back):
        body, notes = map(list, zip(*map(apparatus.endnotes, body), strict=True))
        gathered = [block for blocks in notes for block in blocks]

    def filled(section: Division, kind: str, listed: Sequence[Block]) -> Division:
        blocks = (*section.blocks, *listed) if listed else ()
        return replace(section, blocks=blocks) if section.kind == kind else section

    figures = apparatus.figure_list([*front, *body, *back]) if any(s.kind == "figures" for s in front) else ()
    front = [filled(section, "figures", figures) for section in front]
    back = [filled(section, "notes", gathered) for section in back]
    back = [replace(s, blocks=apparatus.index(s.blocks, body)) if s.kind == "index" else s for s in back]
    sections = [s for s in (*front, *body, *back) if s.blocks or s.place == "body" or s.kind == "contents"]
    listed = apparatus.contents(sections)
    return [filled(section, "contents", listed) for section in sections]
