"""Fit the statistics behind the tell score and the voice card, and print their held-out figures. Needs numpy.

python -m bench.craft_fitting DATA [--write]
"""

import argparse
import random
from collections import Counter, defaultdict
from math import log
from pathlib import Path

import msgspec
import numpy as np

from writingagent.craft import stylometry, tells
from writingagent.craft.cards import Card
from writingagent.craft.lexicon import lexicon_of
from writingagent.craft.library import Library
from writingagent.craft.prose import Prose
from writingagent.craft.registers import default_register
from writingagent.domain.assets import asset
from writingagent.text.decoding import read_text

from .craft_data import Passage, auc, cut, labelled, novels

CREDIT = "Statistics only. The texts they were counted from are credited in CREDITS.md, beside this file."
FOLDS, DRIFTS = 5, 12
HUMANS_FAILING = 0.005
# Every part keeps some weight, since other models have tells that this sample happens to lack.
LEAST_WEIGHT, RIDGE = 0.15, 8


class Row:
    def __init__(self, passage, library):
        self.passage, self.model, prose = passage, bool(passage.generator), Prose(passage.text)
        lexicon, allowed = lexicon_of(library), default_register(library, prose.is_story).allows
        values = tells.values_of(prose, tells.tell_marks(prose, lexicon), lexicon)
        self.values = {name: value for name, value in values.items() if name not in allowed}
        self.tokens, style = prose.tokens, set(stylometry.style_tokens(prose))
        self.words = {word for word in style.intersection(self.tokens) if word[0].isalpha()}

    def under(self, leanings):
        return self.values | {"vocabulary": tells.lean(self.tokens, leanings)}


def folds(rows):
    """Give each row a fold, by its group, evenly within each kind and label."""
    strata = defaultdict(set)
    for row in rows:
        strata[row.passage.kind, row.model].add(row.passage.group)
    fold = {}
    for groups in strata.values():
        sizes = Counter(row.passage.group for row in rows)
        fold |= {group: n % FOLDS for n, group in enumerate(sorted(groups, key=lambda g: (-sizes[g], g)))}
    return [fold[row.passage.group] for row in rows]


def leanings_of(rows):
    """A word leans only if it turns up under many prompts or writers, which keeps subjects out."""
    groups, passages, totals = defaultdict(set), Counter(), Counter()
    for row in rows:
        weight = 0.4 if row.passage.kind == "novel" else 1
        totals[row.model] += weight
        for word in row.words:
            passages[word, row.model] += weight
            groups[word, row.model].add(row.passage.group)
    leanings = {}
    for word in sorted({word for word, _ in passages}):
        model, human = (passages[word, side] / totals[side] + 0.015 for side in (True, False))
        odds = log(model / human)
        if abs(odds) > 0.4 and len(groups[word, odds > 0]) >= (5 if odds > 0 else 12):
            leanings[word] = round(odds, 2)
    return leanings


def fit_scale(rows):
    """Fit on vocabulary measured out of fold, so that its weight is what it earns on unseen text."""
    fold = folds(rows)
    inner = [leanings_of([row for row, f in zip(rows, fold, strict=True) if f != n]) for n in range(FOLDS)]
    values = [row.under(inner[f]) for row, f in zip(rows, fold, strict=True)]
    names = sorted({name for found in values for name in found})
    x = np.array([[found.get(name, np.nan) for name in names] for found in values])
    y = np.array([row.model for row in rows])
    modern = np.array([row.passage.kind != "novel" for row in rows])
    usual, spread = np.nanmean(x[~y & modern], 0), np.nanstd(x, 0)
    # A rule that seldom fires has a small spread, which would make one hit count for too much.
    spread = np.where(np.isin(names, tells.MEASURES), spread, np.maximum(spread, 0.35))
    z, care = np.nan_to_num((x - usual) / spread), np.where(modern, 1, 0.3)
    weights, bias = np.full(len(names), LEAST_WEIGHT), 0.0
    for _ in range(1500):
        error = care * (1 / (1 + np.exp(-(z @ weights + bias))) - y)
        weights = np.maximum(LEAST_WEIGHT, weights - 0.002 * (z.T @ error + RIDGE * weights))
        bias -= 0.01 * error.sum()
    limit = np.quantile((z @ weights)[~y & modern], 1 - HUMANS_FAILING)

    def named(numbers):
        return dict(zip(names, np.round(numbers, 4).tolist(), strict=True))

    return tells.Scale(
        named(weights / spread), named(usual), leanings_of(rows), round(float(bias), 3), round(float(limit), 3), CREDIT
    )


def tell_figures(rows):
    """Each model passage is scored by a scale that saw neither its generator nor its prompt."""
    fold, margins = folds(rows), {}
    generators = sorted({row.passage.generator for row in rows if row.model})
    families = [generators[n::4] for n in range(4)]
    for held in range(FOLDS):
        for n, family in enumerate(families):
            scale = fit_scale(
                [r for r, f in zip(rows, fold, strict=True) if f != held and r.passage.generator not in family]
            )
            for index, (row, f) in enumerate(zip(rows, fold, strict=True)):
                if f == held and (row.passage.generator in family if row.model else index % len(families) == n):
                    margins[row] = sum(scale.points(row.under(scale.leanings)).values()) - scale.limit

    def of(model, kinds, generator=None):
        return [
            m
            for r, m in margins.items()
            if r.model == model and r.passage.kind in kinds and generator in (None, r.passage.generator)
        ]

    every = ("fiction", "essay", "news")
    for kinds in (every, *((kind,) for kind in every)):
        human, model = of(False, kinds), of(True, kinds)
        failing, caught = (np.mean(np.array(side) > 0) for side in (human, model))
        print(
            f"tells, {'+'.join(kinds)}: AUC {auc(model, human):.3f}, humans failing {failing:.1%}, caught {caught:.1%}"
        )
    print(f"tells, older novels failing: {np.mean(np.array(of(False, ('novel',))) > 0):.1%}")
    for generator in generators:
        kinds = {row.passage.kind for row in rows if row.passage.generator == generator}
        print(f"  {generator}: AUC {auc(of(True, kinds, generator), of(False, kinds)):.3f}")


def fit_space(writers):
    """`writers` holds, for each writer, the tokens of their passages."""
    counts = [[stylometry.count(tokens) for tokens in passages] for passages in writers]
    features = []
    for family, size in enumerate(stylometry.SIZES):
        found = Counter(feature for passages in counts for counted in passages for feature in counted[family])
        features.append([feature for feature, _ in found.most_common(size)])
    shares = [np.array([stylometry.shares(features, counted) for counted in passages]) for passages in counts]
    means, spreads = np.vstack(shares).mean(0), np.vstack(shares).std(0) + 1e-4
    scores = [np.minimum((x - means) / spreads, stylometry.CLIP) for x in shares]
    drifts = np.linalg.svd(np.vstack([z - z.mean(0) for z in scores]), full_matrices=False)[2][:DRIFTS]
    return stylometry.Space(
        tuple(features), means.round(5).tolist(), spreads.round(5).tolist(), drifts.round(4).tolist(), CREDIT
    )


def tokens_of(text):
    return [stylometry.style_tokens(Prose(passage)) for passage in cut(text, 1000)]


def voice_figures(books, authors, others, generated):
    """Neither the author of a card nor those it is told apart from had any part in the space."""
    cards, pooled, rejected, caught = [], ([], []), ([], []), []
    for seed in range(3):
        names = random.Random(seed).sample(sorted(authors), len(authors))
        for tested in (names[::2], names[1::2]):
            seen = [[p for work in works for p in work] for name, works in authors.items() if name not in tested]
            space = fit_space(seen + others)
            vectors = {name: [np.array(list(map(space.vector, work))) for work in authors[name]] for name in tested}
            for name, works in vectors.items():
                strangers = np.vstack([work for other in tested if other != name for work in vectors[other]])
                for held, own in enumerate(works):
                    card = Card([cut(work, 3000)[0] for n, work in enumerate(books[name]) if n != held], space=space)
                    scores = [x @ card.direction / np.linalg.norm(x, axis=1) for x in (own, strangers)]
                    caught += [not card.compare(prose).passed for prose in generated[len(cards) % 10 :: 10]]
                    cards.append(auc(*scores))
                    for side, found in enumerate(scores):
                        pooled[side].extend(found)
                        rejected[side].extend(found < card.marks()[1])
    print(f"voice, unseen authors: mean AUC of a card {np.mean(cards):.3f}, pooled {auc(*pooled):.3f}")
    print(f"voice gate: fails {np.mean(rejected[0]):.1%} of the author's, {np.mean(rejected[1]):.1%} of others'")
    print(f"voice gate: fails {np.mean(caught):.1%} of model fiction")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="Replace the shipped statistics, and print no figures.")
    given, library = parser.parse_args(), Library()
    books, passages = novels(given.data), labelled(given.data)
    older = [
        Passage(p, "novel", None, name) for name, works in books.items() for work in works for p in cut(work, 600)[::5]
    ]
    rows = [Row(passage, library) for passage in passages + older]
    authors = {name: list(map(tokens_of, works)) for name, works in books.items()}
    others = [
        tokens_of(read_text(given.data / "manuscripts" / f"{name}.txt"))[5:30]
        for name in ("the-time-machine", "pride-and-prejudice", "moby-dick")
    ] + [
        tokens_of("\n\n".join(p.text for p in passages if p.kind == kind and not p.generator))[:25]
        for kind in ("fiction", "essay", "news")
    ]
    if given.write:
        space = fit_space([[p for work in works for p in work] for works in authors.values()] + others)
        asset("craft", "voice-space.json").write_bytes(msgspec.json.encode(space))
        asset("craft", "tell-scale.json").write_bytes(msgspec.json.encode(fit_scale(rows)))
    else:
        tell_figures(rows)
        voice_figures(books, authors, others, [Prose(p.text) for p in passages if p.generator and p.kind == "fiction"])


if __name__ == "__main__":
    main()
