"""What deep research adds to an article's time, and how fast passages are found.

    python -m bench.research [--speed 5] [--text FILE_OR_FOLDER]

The sites listen on 127.0.0.2 and up, so that each has its own pause; macOS needs those addresses added.
"""

import argparse
import asyncio
import itertools
import random
import statistics
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from writingagent.brain.home import Home
from writingagent.commands import Session, commands
from writingagent.domain.book import Plan
from writingagent.domain.events import UnitCommitted
from writingagent.research.sources import Library, Source

from .mockweb import Site, work_from_sources
from .standin import StandIn

PAGES, WORDS_A_PAGE = 1000, 500


async def article(depth, speed, folder):
    """Return the simulated seconds from the first section's commit to the end, and the bill."""
    with ExitStack() as stack:
        host = stack.enter_context(StandIn(speed=speed))
        search, *sites = (stack.enter_context(Site(1 / speed, f"127.0.0.{n}")) for n in range(1, 10))
        numbers, commits = itertools.count(100), []

        def results(visit):
            pages = ((sites[n % len(sites)], n) for n in itertools.islice(numbers, 5))
            said = "The harbour at berth {0} took in {0}0 tonnes of silt."
            return {"results": [site.page(f"/{n}", f"Berth {n}", said.format(n)) for site, n in pages]}

        search.routes["/search"] = results
        work_from_sources(host, cited=5)
        home = Home(host.environment(folder / depth))
        home.store_settings({
            "research": depth, "images": "off", "auto_promote": False, "search_service": "searxng",
            "service_urls": f"searxng={search.url}", "trusted_hosts": ",".join(site.place for site in sites),
            "fetch_pause": 1 / speed,
        })  # fmt: skip
        session = Session(
            home, emit=lambda event: isinstance(event, UnitCommitted) and commits.append(time.monotonic())
        )
        await commands()["write"].invoke(
            session, {"topic": "Harbours", "mode": "article", "chapters": 6, "words": 3600}
        )
        seconds = (max(asked.ended for asked in host.asked) - commits[0]) * speed
        claims = (await commands()["evidence"].invoke(session, {})).claims
        return seconds, sum(asked.usd for asked in host.asked), sum(claim.state == "supported" for claim in claims)


def retrieval(words, files, folder):
    """Return a look-up's median and worst processor milliseconds, and the seconds of the first, which indexes."""
    library, size = Library(Home({"WRITINGAGENT_HOME": str(folder)}).create(Plan("Harbours"), {})), PAGES // files
    texts = (" ".join(words[n * size * WORDS_A_PAGE :][: size * WORDS_A_PAGE]) for n in range(files))
    library.add(*(Source(f"Volume {n}", file=f"{n}.txt", text=text) for n, text in enumerate(texts)))
    times = []
    for start in random.Random(1).sample(range(len(words) - 25), 31):
        began = time.process_time()
        assert library.passages(" ".join(words[start : start + 25]), 10)
        times.append(time.process_time() - began)
    return 1000 * statistics.median(times[1:]), 1000 * max(times[1:]), times[0]


def corpus(path):
    """Return enough words: from real text if some is given, else drawn by Zipf's law."""
    if not path:
        names = [f"w{rank}x" + "." * (rank % 20 == 1) for rank in range(1, 30_000)]
        return random.Random(1).choices(names, [1 / (rank + 50) for rank in range(len(names))], k=PAGES * WORDS_A_PAGE)
    files = sorted(path.rglob("*.txt")) if path.is_dir() else [path]
    words = [word for file in files for word in file.read_text("utf-8", "replace").split()]
    return list(itertools.islice(itertools.cycle(words), PAGES * WORDS_A_PAGE))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", type=float, default=5, help="How much faster than life to run. 0 skips the article.")
    parser.add_argument("--text", type=Path, help="Real prose to search.")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        for files in (10, PAGES):
            median, worst, first = retrieval(corpus(options.text), files, Path(folder, f"library-{files}"))
            print(
                f"{PAGES} pages in {files} files: median {median:.0f} ms, worst {worst:.0f} ms, indexing {first:.1f} s"
            )
        if options.speed:
            off, deep = (asyncio.run(article(depth, options.speed, Path(folder))) for depth in ("off", "deep"))
            print(f"After the first section: {off[0]:.0f} s off, {deep[0]:.0f} s deep, ratio {deep[0] / off[0]:.3f}")
            print(f"Bill: ${off[1]:.3f} without, ${deep[1]:.3f} deep, for {deep[2]} supported claims")


if __name__ == "__main__":
    main()
