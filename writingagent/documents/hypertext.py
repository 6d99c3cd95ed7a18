"""HTML to blocks of markdown. DOCX and EPUB files are read through this too."""

import re
from base64 import b64decode
from collections.abc import Callable, Iterator, Mapping
from textwrap import indent

from msgspec.structs import replace

from ..text.code import fence_for
from .document import LINE_BREAK, NEW_PAGE, SCENE_BREAK, Block, is_scene_break
from .escaping import escape_inline, escape_line_starts, unmarked
from .inline import Run, code_span, destination, written
from .pages import Element, Pages, classes, declared, resolved, role_of

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    "p div section article main header footer aside nav hgroup blockquote ul ol li dl dt dd pre hr table figure "  # noqa: SIM905
    "figcaption center address details summary body h1 h2 h3 h4 h5 h6 tr td th caption".split()
)
_UNSEEN = frozenset(["script", "style", "head", "title", "template", "rt", "rp"])
_MARKS = {
    "em": "*",
    "i": "*",
    "cite": "*",
    "dfn": "*",
    "strong": "**",
    "b": "**",
    "s": "~~",
    "del": "~~",
    "strike": "~~",
}
_STYLED = {"font-style:italic": "*", "font-weight:bold": "**", "font-weight:700": "**"}
_VERSE = frozenset(["stanza", "linegroup", "lg", "verse", "poem"])
_COMPUTED = frozenset(["pagenum", "figure-number"])
_STORY = ("chapter", "unnumbered")
_DATA = re.compile(r"data:image/(\w+)[\w+]*;base64,(.*)", re.S)


class Converter:
    """`picture` is given a page and an address on it, and returns the picture's new path, or nothing."""

    def __init__(
        self, pages: Pages, picture: Callable[[str, str], str], titles: Mapping[Element, Block] | None = None
    ) -> None:
        self.pages = pages
        self._picture = picture
        self._titles = titles or {}
        self._page, self._gap, self._in_note = "", 1, False
        self._labels: dict[Element, int] = {}
        self._due: list[tuple[str, Element]] = []

    def blocks(self) -> list[Block]:
        """Return every page's blocks. A footnote follows the block that first refers to it."""
        found: list[Block] = []
        for name, root in self.pages.roots.items():
            self._page, self._gap = name, NEW_PAGE
            for block in self._block(root, "", ()):
                found.append(replace(block, gap=self._gap))
                self._gap = 1
                while self._due:
                    found.append(Block(self._note(*self._due.pop(0)), role=block.role))
        # A note whose mark stood where marks are not read, as in code, is kept as text.
        for page, body in dict.fromkeys(self.pages.notes.values()):
            if body not in self._labels:
                self._page = page
                found += self._children(body, "", ())
        return found

    def _note(self, page: str, body: Element) -> str:
        outer = (self._page, self._gap)
        self._page = page
        self._in_note = True
        text = "\n\n".join(block.text for block in self._children(body, "", ()))
        (self._page, self._gap), self._in_note = outer, False
        text = re.sub(rf"\A(?:\[{self._labels[body]}\]|{self._labels[body]}\\?\.|\\?[.:])\s+", "", text)
        return f"[^{self._labels[body]}]: " + indent(text, "    ").lstrip()

    def _block(self, element: Element, role: str, marks: tuple[str, ...]) -> Iterator[Block]:
        tag, style = element.tag, self.pages.style(element)
        if element in self.pages.bodies or "page-list" in declared(element):
            return
        own = role_of(element) if tag not in ("blockquote", "p") or not role else ""
        role = own if own and not (role in (*_STORY, "part") and own in ("epigraph", "notes", "dedication")) else role
        if element in self._titles:
            yield replace(self._titles[element], role=role)
        if "break-before:always" in style or "break-before:page" in style or (own and tag == "section"):
            self._gap = NEW_PAGE
        if tag == "hr":
            yield Block(SCENE_BREAK, role=role)
        elif tag in _HEADINGS:
            if text := written(self._inside(element, ())):
                yield Block(text, _HEADINGS[tag], role=role)
        elif tag in ("pre", "table", "ul", "ol", "blockquote", "figure"):
            yield from (Block(text, role=role) for text in self._compound(element, marks) if text.strip())
        else:
            blocks = self._children(element, role, self._marks(element, marks))
            if _VERSE & set(classes(element)):
                lines = list(blocks)
                single = len(lines) > 1 and not any(line.level or "\n" in line.text for line in lines)
                blocks = [Block(LINE_BREAK.join(line.text for line in lines), role=role)] if single else lines
            centred = "text-align:center" in style or tag == "center" or "center" in classes(element)
            yield from (replace(block, set_off=True) if centred else block for block in blocks)

    def _children(self, element: Element, role: str, marks: tuple[str, ...]) -> Iterator[Block]:
        runs: list[Run] = [(element.text or "", marks, False)]
        for child in element:
            if child.tag in _BLOCKS or (child.tag not in _UNSEEN and any(e.tag in _BLOCKS for e in child.iter())):
                yield from self._paragraph(runs, role)
                yield from self._block(child, role, marks)
                runs = []
            else:
                if child in self._titles and not self._in_note:
                    yield from self._paragraph(runs, role)
                    yield replace(self._titles[child], role=role)
                    runs = []
                runs += self._runs(child, marks)
            runs.append((child.tail or "", marks, False))
        if element.tag == "p" and not len(element) and not (element.text or "").strip():
            self._gap += 1
        yield from self._paragraph(runs, role)

    def _paragraph(self, runs: list[Run], role: str) -> Iterator[Block]:
        if any(run[0].strip() for run in runs):
            text = written(runs)
            breaks = len(text) < 200 and is_scene_break("".join(run[0] for run in runs))
            yield Block(SCENE_BREAK if breaks else escape_line_starts(text), role=role)

    def _joined(self, element: Element, marks: tuple[str, ...], between: str = "\n\n") -> str:
        return between.join(block.markdown for block in self._children(element, "", marks))

    def _compound(self, element: Element, marks: tuple[str, ...]) -> list[str]:
        if element.tag == "pre":
            for line_break in element.iter("br"):
                line_break.tail = "\n" + (line_break.tail or "")
            code = element.text_content().strip("\n")
            fence = fence_for(code, 3)
            named = [
                name[9:] for e in element.iter() for name in classes(e) if re.fullmatch(r"language-[\w+#-]+", name)
            ]
            return [f"{fence}{''.join(named[:1])}\n{code}\n{fence}"] if code.strip() else []
        if element.tag == "blockquote":
            return ["\n".join(f"> {line}" if line else ">" for line in self._joined(element, marks).splitlines())]
        if element.tag == "table":
            return self._table(element, marks)
        if element.tag == "figure":
            pictures, caption = element.findall(".//img"), element.find("figcaption")
            if (
                len(pictures) == 1
                and caption is not None
                and element.text_content().strip() == caption.text_content().strip()
            ):
                return [self._image(pictures[0], unmarked(written(self._inside(caption, ()))))]
            return [self._joined(element, marks)]
        items, start = [], element.get("start", "1")
        for number, item in enumerate(element, int(start) if start.isdecimal() and len(start) < 9 else 1):
            if item not in self.pages.bodies:
                bullet = f"{number}. " if element.tag == "ol" else "- "
                text = self._joined(item, marks, "\n\n" if len(item.findall("p")) > 1 else "\n")
                if text:
                    items.append(bullet + indent(text, " " * len(bullet)).lstrip())
        loose = "".join([element.text or "", *(item.tail or "" for item in element)])
        return ["\n".join(items), escape_line_starts(written([(loose, marks, False)]))]

    def _table(self, table: Element, marks: tuple[str, ...]) -> list[str]:
        rows = [row.xpath("td|th") for row in table.xpath("tr|*/tr")]
        width = max(map(len, rows), default=0)
        if width < 2 or table.xpath(".//table|.//h1|.//h2|.//h3"):
            # Such a table lays out a page, and holds no data.
            return [block.markdown for block in self._children(table, "", marks)]
        lines = [
            [" ".join(self._joined(cell, marks, " ").split()).replace("|", "\\|") for cell in row]
            for row in rows
            if row
        ]
        lines[0] += [""] * (width - len(lines[0]))
        lines.insert(1, ["---"] * width)
        captions = [self._joined(caption, marks) for caption in table.findall("caption")]
        return [*captions, "\n".join(f"| {' | '.join(cells)} |" for cells in lines)]

    def _marks(self, element: Element, marks: tuple[str, ...]) -> tuple[str, ...]:
        style = self.pages.style(element)
        own = [_MARKS.get(element.tag), *(mark for rule, mark in _STYLED.items() if rule in style)]
        return tuple(dict.fromkeys([*marks, *filter(None, own)]))

    def _inside(self, element: Element, marks: tuple[str, ...]) -> Iterator[Run]:
        yield element.text or "", marks, False
        for child in element:
            yield from self._runs(child, marks)
            yield child.tail or "", marks, False

    def _runs(self, element: Element, marks: tuple[str, ...]) -> Iterator[Run]:
        tag = element.tag
        address = element.get("href", "")
        kinds = declared(element)
        if tag in _UNSEEN or {"pagebreak", "backlink"} & set(kinds) or _COMPUTED & set(classes(element)):
            return
        if tag == "br":
            yield "\n", marks, True
        elif tag in ("img", "image"):
            yield self._image(element, element.get("title", "")), (), True
        elif tag in ("code", "kbd", "tt", "samp") and element.text_content().strip():
            yield code_span(element.text_content()), marks, True
        elif note := self.pages.notes.get(element):
            if note[1] not in self._labels:
                self._labels[note[1]] = len(self._labels) + 1
                self._due.append(note)
            yield f"[^{self._labels[note[1]]}]", marks, True
        elif tag == "a" and self._in_note and self._links_back(element):
            return
        elif tag == "a" and re.match(r"(?i)https?:|mailto:", address) and element.text_content().strip():
            runs = list(self._inside(element, ()))
            text, raw = written(runs), element.text_content()
            text = text if any(run[2] for run in runs) else re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", text)
            yield (
                (" " if raw[0].isspace() else "")
                + f"[{text}]({destination(address)})"
                + (" " if raw[-1].isspace() else ""),
                marks,
                True,
            )
        else:
            own_line = tag in _BLOCKS or "display:block" in self.pages.style(element)
            yield from [("\n", marks, True)] if own_line else []
            yield from self._inside(element, self._marks(element, marks))
            yield from [("\n", marks, True)] if own_line else []

    def _links_back(self, link: Element) -> bool:
        target = self.pages.ids.get(resolved(self._page, link.get("href", "")))
        near = () if target is None else (target, target.getnext(), *target[:1])
        return any(element in self.pages.notes for element in near)

    def _image(self, element: Element, caption: str) -> str:
        source = element.get("src") or element.get("xlink:href") or element.get("href") or ""
        if inlined := _DATA.fullmatch(source):
            path = self.pages.gallery.add(f"picture.{inlined[1]}", b64decode(inlined[2] + "=="))
        else:
            path = self._picture(self._page, source) or destination(source)
        alt = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", escape_inline(" ".join(element.get("alt", "").split())))
        caption = re.sub(r'["\\]', r"\\\g<0>", " ".join(caption.split()))
        return f'![{alt}]({path} "{caption}")' if caption else f"![{alt}]({path})"
