"""Code inside markdown: passing over it, and fencing it."""

import re

_SPAN = re.compile(r"(?<!`)(`{1,9})(?!`)(?:[^\n]|\n(?!\n)){1,2000}?(?<!`)\1(?!`)")
_BLOCK_HINT = re.compile(r"```|~~~|^[> ]*(?: {4}|\t)", re.M)


def without_code(text: str) -> str:
    """Return the text with its code blanked out, so that every offset stays the same."""
    if _BLOCK_HINT.search(text):
        from markdown_it import MarkdownIt
        from mdit_py_plugins.footnote import footnote_plugin

        lines = text.split("\n")
        for token in MarkdownIt().use(footnote_plugin, move_to_end=False).disable("inline").parse(text):
            if token.type in ("fence", "code_block") and token.map:
                lines[slice(*token.map)] = [" " * len(line) for line in lines[slice(*token.map)]]
        text = "\n".join(lines)
    return _SPAN.sub(lambda code: " " * len(code[0]), text) if "`" in text else text


def fence_for(code: str, least: int) -> str:
    """Return a run of backticks longer than any in the code."""
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
