"""The markers that git leaves in a file that it could not merge."""

import re

# Only a fence that is closed holds a sample. Tildes with a blank line below them are a writer's scene break.
_SAMPLE = re.compile(
    r"^ {0,3}(?P<fence>`{3,}+(?!.*`)|~{3,}+(?!\s*\n\s*\n)).*\n(?s:.*?)^ {0,3}(?P=fence)[`~]*\s*$", re.M
)
_LABELLED = re.compile(r"^(?:<{7}|>{7}) +[^\s<>].*(?<![\s<>])\s*$", re.M)
_BARE = re.compile(r"^<{7}\s*$(?>(?s:.*?)^={7}\s*$)(?s:.*?)^>{7}", re.M)


def conflict_line(text: str) -> int:
    """Return the number of the first line that is a conflict marker, or 0. One left from half a conflict counts."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return 0
    prose = _SAMPLE.sub(lambda sample: "\n" * sample[0].count("\n"), text)
    starts = [found.start() for marker in (_LABELLED, _BARE) if (found := marker.search(prose))]
    return prose.count("\n", 0, min(starts)) + 1 if starts else 0
