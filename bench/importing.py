"""Import every book in a folder against its chapters.json, and time the longest at ten times its size.

python -m bench.importing FOLDER
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from writingagent.text.decoding import read_text


def imported(path, home):
    """Return the result of the real command, and its seconds with start-up."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "writingagent", "import", str(path), "--json", "--yes"]
    done = subprocess.run(command, env=os.environ | {"WRITINGAGENT_HOME": str(home)}, capture_output=True, check=True)
    return json.loads(done.stdout), time.perf_counter() - start


def tokens(text):
    return Counter(re.findall(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+", text))


def lost(path, result):
    """Count the file's words that are in no unit, title or filed page. Only the labels of chapters should be."""
    pages = [*Path(result["path"], "chapters").iterdir(), *{Path(page["path"]) for page in result["matter"]}]
    titles = [unit["title"] for unit in result["units"]] + list({unit["part"] for unit in result["units"]})
    return tokens(read_text(path)) - tokens(" ".join([*map(read_text, pages), *titles]))


def main(folder):
    books, right = json.loads(read_text(folder / "chapters.json")), True
    with tempfile.TemporaryDirectory() as scratch:
        for name, known in books.items():
            result, seconds = imported(folder / name, scratch)
            chapters, others = (sum(unit["unnumbered"] == kind for unit in result["units"]) for kind in (False, True))
            right &= chapters == known["chapters"] and others <= len(known["other_sections"])
            missing = lost(folder / name, result)
            print(f"{name}: {chapters} of {known['chapters']} chapters, {others} other units, {seconds:.2f} s")
            print(f"  words not kept: {missing.total()} {missing.most_common(4)}")
        longest = folder / max(books, key=lambda name: books[name]["chapters"])
        body = re.split(r"(?m)^(?:\*\*\* ?(?:START|END) OF|End of (?:the )?Project Gutenberg).*", read_text(longest))
        (tenfold := Path(scratch, "tenfold.txt")).write_text(max(body, key=len) * 10, encoding="utf-8")
        once, ten = (min((imported(p, scratch) for _ in range(3)), key=lambda r: r[1]) for p in (longest, tenfold))
        print(f"{longest.name}: {once[1]:.2f} s. Tenfold, in {len(ten[0]['units'])} units: {ten[1] / once[1]:.1f}×")
    return int(not right)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    sys.exit(main(parser.parse_args().folder))
