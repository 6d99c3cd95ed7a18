"""What the stand-in says when it has no script: made-up prose with facts and flaws that can be traced."""

import random
import re

FLAW = "The tide had never once come in."
MENDED = "The tide came in as usual."
PEOPLE = ("Mara Quill", "Jonas Reed", "Tilde Voss")
_NOUNS = "rope door lamp boat kettle ledger window gull stair coat net bell cart wall stove chair map pier".split()  # noqa: SIM905
_VERBS = "mended carried watched lifted counted left found sold painted moved opened dropped".split()  # noqa: SIM905
_FRAMES = (
    "She {v} the {a}.", "He {v} the {a} and then the {b}, which was wet.", "Nobody {v} it.",
    "By noon they had {v} the {a} that stood behind the {b}, and it was raining on the {c} again.",
    '"Who {v} my {a}?" he said.', "It was the {a} that she {v}, with the {b} under her arm.",
    "The {a} was there when you {v} the {b}, or so the man at the {c} told them afterwards, who lied.",
)  # fmt: skip
_FACT = re.compile(rf"({'|'.join(PEOPLE)}) (?:kept|had) [^.]+\.")


def fact(number):
    return f"{PEOPLE[(number - 1) % 3]} kept the {_NOUNS[number % len(_NOUNS)]} marked k{number}x."


def ending(number):
    return f"Then the clock struck for the e{number}x time."


def filler(words, seed):
    dice, blocks, count = random.Random(seed), [], 0
    while count < words:
        sentences = []
        for _ in range(dice.randint(2, 7)):
            if count < words:
                a, b, c = dice.sample(_NOUNS, 3)
                sentences.append(dice.choice(_FRAMES).format(v=dice.choice(_VERBS), a=a, b=b, c=c))
                count += len(sentences[-1].split())
        blocks.append(" ".join(sentences))
    return blocks


class Answers:
    def __init__(self, flawed=()):
        self.flawed, self._drafts = flawed, []

    def prose(self, asked):
        if partial := "".join(m["content"] for m in asked.body["messages"] if m["role"] == "assistant"):
            return next((d[len(partial) :] for d in reversed(self._drafts) if d.startswith(partial)), "It ended there.")
        if asked.step == "story":
            return "First thoughts.\n\n<settled>The keeper has hidden the tide tables.</settled>"
        if asked.step == "rewrite":
            text = asked.drafts[-1].replace(FLAW, MENDED)
        elif asked.step == "draft":
            blocks = filler(max(1, asked.words - 16), f"{asked.unit}/{len(self._drafts)}")
            blocks[0] += " " + fact(asked.unit)
            blocks[-1] += f" {FLAW}" * (asked.unit in self.flawed)
            text = "\n\n".join([*blocks, ending(asked.unit)])
        else:
            text = "\n\n".join(filler(asked.words or 80, len(self._drafts)))
        self._drafts.append(text)
        return text

    def structured(self, asked):
        """Fill the schema by type, then put in what this step's answer should say."""
        schema = asked.schema
        return _filled(schema, schema) | getattr(self, f"_{asked.step}", lambda _: {})(asked)

    def _directions(self, asked):
        titles = ("The Harbour", "The Ferry", "The Toll")
        return {"directions": [{"title": title, "pitch": filler(30, title)[0]} for title in titles]}

    def _plan(self, asked):
        return {"language": "en", "genre": "essay" if "claim" in asked.schema["properties"] else "literary fiction"}

    def _outline(self, asked):
        first, last = map(int, re.findall(r"(\d+) to (\d+)", asked.text)[-1])
        item = _filled(asked.schema["properties"]["units"]["items"], asked.schema)
        return {
            "units": [
                item | {"title": f"Day {n}", "cast": [PEOPLE[(n - 1) % 3]], "depends_on": [n - 1], "target_words": 0}
                for n in range(first, last + 1)
            ]
        }

    def _review(self, asked):
        finding = {
            "gate": "continuity",
            "quote": FLAW,
            "problem": "The tide came in earlier.",
            "fix": "Let it come in.",
        }
        blocking = [finding | {"contradicts": "The tide comes in twice a day.", "structural": False}] * (
            FLAW in asked.drafts[0]
        )
        scores = {name: 4 for name, field in asked.schema["properties"].items() if field.get("maximum") == 5}
        scores |= {
            name: {"note": "It holds.", "score": 4}
            for name in ("tension", "character", "pace", "surprise", "voice")
            if name in asked.schema["properties"]
        }
        passes = {"advances_purpose": True, "engages_counterargument": True}
        return (
            {"blocking": blocking, "verdict": "revise" if blocking else "approve", "confidence": 0.9} | scores | passes
        )

    def _card(self, asked):
        return {"goal": "", "atomic": True}

    def _patch(self, asked):
        return {"edits": [{"find": FLAW, "replace": MENDED}] * (FLAW in asked.drafts[-1])}

    def _extract(self, asked):
        item = _filled(asked.schema["properties"]["facts"]["items"], asked.schema)
        facts = [
            item
            | {"entity": m[1], "kind": "possession" if "kept" in m[0] else "trait", "statement": m[0], "quote": m[0]}
            for m in _FACT.finditer(asked.text.rpartition("<text>")[2])
        ]
        return {"summary": " ".join(filler(100, asked.text[-200:])), "facts": facts}


def _filled(schema, root):
    if "$ref" in schema:
        return _filled(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if options := schema.get("anyOf"):
        return None if {"type": "null"} in options else _filled(options[0], root)
    if "enum" in schema or "const" in schema:
        return schema.get("const") or schema["enum"][0]
    if schema["type"] == "object":
        return {name: _filled(field, root) for name, field in schema.get("properties", {}).items()}
    if schema["type"] == "array":
        return [_filled(schema["items"], root) for _ in range(schema.get("minItems", 0))]
    text = "The keeper of the harbour wants something that the town will not give."
    return {"string": text[: schema.get("maxLength")], "boolean": False}.get(schema["type"], schema.get("minimum", 1))
