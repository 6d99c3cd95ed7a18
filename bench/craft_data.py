"""Reading the public data that the craft figures are measured on. docs/craft.md gives the folder's layout."""

import json
import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from writingagent.text.decoding import read_text

_ESSAY_TOPICS = ("driverless|self-driving", "venus", "electoral college", "summer project", "advice|opinions")


@dataclass
class Passage:
    """Passages of one `group` share a writer or a prompt, and are never split between fitting and testing."""

    text: str
    kind: str
    generator: str | None
    group: str


def novels(data):
    """Map each author to the texts of their works."""
    authors = sorted(folder for folder in (data / "voice").iterdir() if folder.is_dir())
    return {folder.name: [read_text(path) for path in sorted(folder.glob("*.txt"))] for folder in authors}


def labelled(data):
    rows = map(json.loads, read_text(data / "slop" / "samples.jsonl").splitlines())
    return [Passage(row["text"], row["kind"], row["generator"], _group(row)) for row in rows]


def federalist(data):
    """Map each byline to its papers."""
    papers = {}
    for name, author in json.loads(read_text(data / "federalist" / "authors.json")).items():
        papers.setdefault(author, []).append(read_text(data / "federalist" / name))
    return papers


def cut(text, words):
    """Cut a text into passages of so many words, keeping its line breaks."""
    pieces = re.findall(r"\S+\s*", text)
    return ["".join(pieces[start : start + words]) for start in range(0, len(pieces) - words + 1, words)]


def auc(positives, negatives):
    ranked = sorted(negatives)
    wins = sum(bisect_left(ranked, score) + bisect_right(ranked, score) for score in positives)
    return wins / 2 / len(positives) / len(ranked)


def _group(row):
    source = row["source"]
    if not row["generator"]:
        return (
            source.rpartition(" by ")[2]
            if " by " in source
            else re.split("[:#]" if row["kind"] == "fiction" else "#", source)[0]
        )
    if prompt := re.search(r"#(.+)/chapter", source):
        return prompt[1]
    if row["kind"] == "essay":
        return next((topic for topic in _ESSAY_TOPICS if re.search(topic, row["text"], re.I)), source)
    return source
