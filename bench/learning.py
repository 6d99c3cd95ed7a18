"""How well skills are told apart, and how fast they are retrieved: `python -m bench.learning`.

Each trial is 200 units with three helpful, three useless and three harmful skills, up to three in use at a time.
A helpful skill adds 0.15 to a base first-pass rate of 0.6 and wins 70% of its duels; a harmful one takes 0.15 off and
wins 30%. Half of all failed drafts fail on the gate that the skills target.
"""

import random
import tempfile
import time
from collections import Counter

from writingagent.brain.home import Home
from writingagent.domain.book import Plan, Unit
from writingagent.domain.settings import Settings
from writingagent.learning.skills import About, Library, Skill
from writingagent.learning.trust import Duel, Record, Use, verdict

EFFECTS = {"helpful": (0.15, 0.7), "useless": (0, 0.5), "harmful": (-0.15, 0.3)}


def trial(settings, seed):
    dice = random.Random(seed)
    skills = {
        f"{kind} {n}": Skill(f"{kind} {n}", "", "", About(targets="substance")) for kind in EFFECTS for n in range(3)
    }
    status, record, duels = dict.fromkeys(skills, "candidate"), Record([]), Counter()
    for unit in map(str, range(200)):
        live = [name for name in skills if status[name] != "retired"]
        used = dice.sample(live, min(3, len(live)))
        passed = dice.random() < 0.6 + sum(EFFECTS[name.split()[0]][0] for name in used)
        record.uses.append(Use(unit, tuple(used), () if passed else (dice.choice(["substance", "voice"]),), passed))
        if settings.skill_duels and (undecided := [name for name in used if status[name] == "candidate"]):
            name = min(undecided, key=duels.__getitem__)
            duels[name] += 1
            record.duels.append(Duel(unit, name, dice.random() < EFFECTS[name.split()[0]][1]))
        for name in used:
            status[name] = verdict(record.tally(skills[name], settings.skill_min_uses), status[name], settings)[0]
    return [(name.split()[0], outcome) for name, outcome in status.items()]


def shares(settings, trials):
    counts = Counter(pair for seed in range(trials) for pair in trial(settings, seed))
    return {kind: {s: counts[kind, s] / (3 * trials) for s in ("trusted", "retired")} for kind in EFFECTS}


def retrieval_ms():
    with tempfile.TemporaryDirectory() as folder:
        library, dice = Library(Home({"WRITINGAGENT_HOME": folder})), random.Random(1)
        genres = ["thriller", "epic fantasy", "memoir", "regency romance", "psychological suspense"]
        for n in range(1000):
            body = " ".join(f"word{dice.randrange(3000)}" for _ in range(40))
            library.save(Skill(f"skill-{n}", "When it fits.", body, About(dice.choice(genres), "author")))
        times = []
        for number in range(21):
            started = time.perf_counter()
            library.retrieve(Plan(genre="crime novel"), Unit("u1", "One", number, "word1 word20 word300"), 3)
            times.append((time.perf_counter() - started) * 1000)
    return times[0], sorted(times)[10]


if __name__ == "__main__":
    for label, settings in (("by lift", Settings()), ("by duels", Settings(skill_duels=True))):
        for kind, found in shares(settings, 300).items():
            print(f"{label:9} {kind:8} trusted {found['trusted']:6.1%}  retired {found['retired']:6.1%}")
    print("retrieval among 1,000 skills: {:.0f} ms to load them once, then {:.1f} ms".format(*retrieval_ms()))
