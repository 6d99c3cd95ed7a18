"""Tidying references and figures with no model. Code is never touched."""

import re
from collections.abc import Collection

from ..text.code import without_code
from ..text.paragraphs import joined, paragraphs

_REFERENCES = re.compile(r"(?i)(?:#+ *|\*\*)?(?:references|sources|bibliography|works cited|citations):?(?:\*\*)?:?")
_ENTRY = re.compile(r"(?:[-*] +|\d+\. +|\\?\[(?:\d+|@[^\]]+)\\?\]:? +)\S")
_NUMBERED_ENTRY = re.compile(r"\\?\[\d+\\?\]:? +\S.*(?:https?://|\b\d{4}\b)")
_PICTURE = re.compile(r"""!\[(?P<alt>[^\]]*)\]\((?P<source>[^\s)]+)(?: +"(?P<caption>.*)")?\)""")
_TYPED_CAPTION = re.compile(r"(?i)(?:#+ *)?[*_]*fig(?:ure|\.) *\d+(?:\.\d+)?[*_]*[.:][*_]* *(?P<text>[^\n]*?)[*_]*")
_NEIGHBOURS = re.compile(r"\[@[^\]\[]+\](?: *\[@[^\]\[]+\])+")


def polished(text: str, shown_before: Collection[str] = ()) -> tuple[str, list[str]]:
    """Return the text and what was done to it. `shown_before` are the pictures of earlier units."""
    done: list[str] = []
    shown, kept, in_list = set(shown_before), list[str](), False
    blocks = paragraphs(text)
    is_code = [without_code(block) != block and not without_code(block).strip() for block in blocks]
    # A typed list is the only record of its sources unless the text has real citations.
    cites = "[@" in without_code(text)
    for index, block in enumerate(blocks):
        lines = block.split("\n")
        following = blocks[index + 1] if index + 1 < len(blocks) else ""
        picture = _PICTURE.fullmatch(block)
        before = _PICTURE.fullmatch(kept[-1]) if kept else None
        headed = _REFERENCES.fullmatch(lines[0]) and _ENTRY.match(lines[1] if len(lines) > 1 else following)
        listed = all(map(_NUMBERED_ENTRY.match, lines)) or (in_list and all(map(_ENTRY.match, lines)))
        if is_code[index]:
            kept.append(block)
        elif cites and (headed or listed):
            done.append("removed a typed list of references, since the bibliography is computed")
        elif picture and picture["source"] in shown:
            done.append(f"removed the second showing of {picture['source']}")
        elif before and (caption := _TYPED_CAPTION.fullmatch(block)):
            words = caption["text"].replace('"', '\\"')
            title = (
                words
                if not before["caption"]
                else before["caption"]
                if words in before["caption"]
                else f"{words} {before['caption']}"
            )
            kept[-1] = f'![{before["alt"]}]({before["source"]} "{title}")'
            done.append("made a typed caption the figure's own, so that it is numbered at export")
        else:
            shown |= {picture["source"]} if picture else set()
            kept.append(_merged_citations(block))
            if kept[-1] != block:
                done.append("joined citations that stood side by side")
        in_list = bool(cites and (headed or listed))
    return (joined(kept), list(dict.fromkeys(done))) if done else (text, [])


def pictures_in(text: str) -> set[str]:
    return {found["source"] for found in _PICTURE.finditer(without_code(text))}


def _merged_citations(block: str) -> str:
    for found in reversed(list(_NEIGHBOURS.finditer(without_code(block)))):
        cites = dict.fromkeys(
            cite.strip() for mark in re.findall(r"\[([^\]]+)\]", found[0]) for cite in mark.split(";")
        )
        block = f"{block[: found.start()]}[{'; '.join(cites)}]{block[found.end() :]}"
    return block
