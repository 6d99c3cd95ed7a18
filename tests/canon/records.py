"""A scripted reader: it reports each of the given items whose quote is in the text that it is shown."""

import re

from writingagent.canon.store import Canon


def fact(entity, quote, kind="trait", statement=None, **more):
    return {"entity": entity, "kind": kind, "statement": statement or quote, "quote": quote} | more


def reads(host, *facts, ends=(), aliases=(), **lists):
    """`ends` pairs the words of an earlier fact with the quote that ends it."""

    def answer(asked):
        known, _, text = asked.text.rpartition("<text>")
        ended = [
            {"number": listed[1], "quote": quote}
            for words, quote in ends
            if quote in text and (listed := re.search(rf"\[(\w+)\] .*{words}", known))
        ]
        found = {name: [i for i in items if i["quote"] in text] for name, items in (lists | {"facts": facts}).items()}
        named = [{"name": name, "also_called": other} for name, other in aliases]
        return found | {
            "ended": ended,
            "aliases": named,
            "summary": f"It opens: {text.split('.')[0].strip()}. More follows.",
        }

    host.always("extract", answer)


async def statements(writer, **options):
    return [known.statement for known in (await writer.do("memory", **options)).facts]


def page(writer, name):
    return writer.project.folder / Canon(writer.project).page(name).path


def chapter(writer, number):
    return writer.project.manuscript.path(writer.project.unit(number))


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")
