"""The author's samples: files under `voice/`, in a folder for each register or loose for all of them."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from msgspec import Struct

from ..brain import files
from ..brain.home import Home
from ..documents import SUFFIXES, read_document
from ..domain.errors import BadInput
from ..domain.fingerprints import digest
from ..text.counting import count_words
from ..text.language import base_code, strays_from
from ..text.names import slug
from .cards import WORDS_TO_GATE, WORDS_TO_SCORE, Card
from .exemplars import Passages
from .layers import Register
from .lexicon import lexicon_of
from .library import Library
from .prose import Prose
from .tells import measured, tell_marks


class Sample(Struct, frozen=True):
    path: Path
    text: str
    words: int
    language: str


class Voice:
    """What one set of samples teaches."""

    def __init__(self, texts: tuple[str, ...], language: str) -> None:
        self.texts = texts
        self.language = language
        self.words = sum(map(count_words, texts))

    @cached_property
    def card(self) -> Card | None:
        return Card(self.texts, self.language) if self.words >= WORDS_TO_SCORE else None

    @cached_property
    def passages(self) -> Passages:
        return Passages(self.texts)

    @cached_property
    def own_tells(self) -> dict[str, float]:
        if not self.card or self.language != "en":
            return {}
        lexicon, prose = lexicon_of(Library()), self.card.prose
        return measured(prose, tell_marks(prose, lexicon), lexicon)


class Samples:
    def __init__(self, home: Home) -> None:
        self.folder, self._home = home.user_folder / "voice", home

    def all(self) -> list[Sample]:
        return [self._home.parsed.get(path, read_sample) for path in documents_in(self.folder)]

    def register_of(self, sample: Sample) -> str:
        return slug(sample.path.parent.name) if sample.path.parent != self.folder else ""

    def voice(self, language: str, register: Register | None = None) -> Voice:
        """Return the register's own voice if it has enough samples, else that of all samples of its kind.

        Stories and essays by one hand differ too much for either to be held to the other.
        """
        language = base_code(language)
        found = [sample for sample in self.all() if _is_in(sample, language)]
        if register and found:
            own = [sample for sample in found if self.register_of(sample) == register.id]
            unlike = {
                r.id
                for r in Library(self._home).all(Register)
                if r.id != register.id and (r.kind != register.kind or r.kind == "any")
            }
            enough = sum(sample.words for sample in own) >= WORDS_TO_GATE
            found = own if enough else [sample for sample in found if self.register_of(sample) not in unlike]
        return voice_of(tuple(sample.text for sample in found), language)

    def voices(self) -> dict[tuple[str, str], Voice]:
        """Return the voice of each register and language that has a sample."""
        registers = {register.id: register for register in Library(self._home).all(Register)}
        keys = sorted({(self.register_of(sample), sample.language) for sample in self.all()})
        return {(name, language): self.voice(language, registers.get(name)) for name, language in keys}

    def add(self, text: str, name: str, register: str) -> Path | None:
        """Keep a text as a sample, and return its file, or None if it is there already."""
        if not count_words(text):
            raise BadInput(f"{name} has no words in it, so it was not added.")
        mark = digest(text)[:8]
        if any(path.stem.endswith(mark) for path in documents_in(self.folder)):
            return None
        path = self.folder / register / f"{slug(name)}-{mark}.md"
        files.write(path, text.strip() + "\n")
        return path

    def remove(self, name: str) -> Path:
        """Move a sample to the trash, and return where it is."""
        found = [path for path in documents_in(self.folder) if name in (path.stem, path.name, str(path))]
        if not found:
            raise BadInput(f"There is no sample called {name}. `voice` lists them.")
        target = (
            self._home.user_folder
            / "trash"
            / "voice"
            / digest(str(found[0]), *files.stamp(found[0]) or ())
            / found[0].name
        )
        target.parent.mkdir(parents=True, exist_ok=True)
        return found[0].rename(target)


def voice_in(place: Path) -> Voice:
    """Return the voice of everything in a folder, or of one file."""
    if not place.exists():
        raise BadInput(f"There is no folder at {place}. Check the path.")
    samples = list(map(read_sample, documents_in(place) if place.is_dir() else [place]))
    language = max(samples, key=lambda sample: sample.words).language if samples else "en"
    return voice_of(tuple(sample.text for sample in samples), language)


def documents_in(folder: Path) -> list[Path]:
    """List the readable files under a folder, without hidden ones or an editor's lock files."""
    paths = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in SUFFIXES and path.is_file())
    return [path for path in paths if not any(part[0] in ".~" for part in path.relative_to(folder).parts)]


def expanded(paths: Sequence[Path]) -> list[Path]:
    """Replace each folder with the documents in it."""
    found = [each for path in paths for each in (documents_in(path) if path.is_dir() else [path])]
    if not found:
        raise BadInput(f"There are no documents in {paths[0]}. These kinds are read: {', '.join(SUFFIXES)}.")
    return found


def read_sample(path: Path) -> Sample:
    text = read_document(path).markdown
    return Sample(path, text, count_words(text), Prose(text[:20_000]).language)


def _is_in(sample: Sample, language: str) -> bool:
    """Languages that share a script may be taken for each other, but none is taken for English."""
    return sample.language == language or (
        "en" not in (sample.language, language) and not strays_from(sample.text, language)
    )


@lru_cache(maxsize=6)
def voice_of(texts: tuple[str, ...], language: str) -> Voice:
    return Voice(texts, language)
