"""Where everything lives, and the projects of one user."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from ..domain.addresses import masked
from ..domain.book import Plan
from ..domain.errors import BadInput, Damaged, did_you_mean
from ..domain.settings import Settings, checked
from ..text.names import slug
from . import files
from .formats import FORMAT, needs_upgrade
from .history import now
from .journal import Journal, Ledger
from .project import Project
from .steps import Steps
from .toml import read_toml, update_toml
from .trust import ADDRESSES, Trust

_FROM_ENVIRONMENT = ("provider", "base_url", "model", "fast_model")


class Home:
    def __init__(self, environment: Mapping[str, str], user: str = "") -> None:
        self.environment = environment
        if root := environment.get("WRITINGAGENT_HOME"):
            self.brain, self.config, self.cache = (
                Path(root).expanduser().absolute() / n for n in ("brain", "config", "cache")
            )
        else:
            from platformdirs import PlatformDirs

            folders = PlatformDirs("writingagent", appauthor=False)
            self.brain = folders.user_data_path / "brain"
            self.config = folders.user_config_path
            self.cache = folders.user_cache_path
        self.user = slug(user or environment.get("WRITINGAGENT_USER") or files.read(self.config / "user") or "default")
        self.user_folder = self.brain / "users" / self.user
        # These are for the work that belongs to no project.
        self.run_folder = self.user_folder / "run"
        self.journal = Journal(self.run_folder / "journal")
        self.ledger = Ledger(self.run_folder / "spend.jsonl", self.user_folder / "spending")
        self.parsed = files.Parsed()
        self._trust = Trust(self.config / "trusted.jsonl")
        self._open: dict[str, Project] = {}

    def settings(self, project: Project | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
        """Return the settings as the files say now, so that a change reaches a run that is under way."""
        variables: dict[str, Any] = {
            key: self.environment.get(f"WRITINGAGENT_{key.upper()}") for key in _FROM_ENVIRONMENT
        }
        settings = Settings(
            **self.parsed.get(self.config / "settings.toml", _read_settings)
            | {key: value for key, value in variables.items() if value}
            | (project.own_settings if project else {})
            | dict(overrides or {})
        )
        for key, value in project.untrusted_settings.items() if project else ():
            chosen_now = key in (overrides or {})
            if project and key in ADDRESSES and not chosen_now and masked(value) != masked(getattr(settings, key)):
                raise BadInput(
                    f"{project.folder / 'project.toml'} sets {key} to {value}, which was not chosen on this computer, "
                    f"so nothing is sent. `config {key} --reset --here` drops it. If you trust that address with your "
                    f"writing and your keys, `config {key} VALUE --here` confirms it."
                )
        return settings

    def store_settings(self, values: Mapping[str, Any]) -> None:
        """Change settings for every project. None restores the default."""
        update_toml(
            self.config / "settings.toml", lambda old: {k: v for k, v in (old | dict(values)).items() if v is not None}
        )

    def project_ids(self) -> list[str]:
        return sorted(path.parent.name for path in (self.user_folder / "projects").glob("*/project.toml"))

    def readable_projects(self) -> list[Project]:
        found = []
        for project_id in self.project_ids():
            with suppress(Damaged):
                found.append(self.open(project_id))
        return found

    def last_used(self) -> str:
        """Return the id of the current project. If none was chosen, it is the newest, and a demo only if all are."""
        folder = self.user_folder / "projects"
        with suppress(Damaged):
            if (last := files.read(self.user_folder / ".last").strip()) and (folder / last).is_dir():
                return last
        return max(self.project_ids(), key=self._precedence, default="")

    def _precedence(self, project_id: str) -> tuple[bool, str, float]:
        """Nothing here changes when a project is only looked at."""
        project = self._project(project_id)
        saved = (project.folder / "project.toml").stat().st_mtime
        try:
            return not project.demo, project.created, saved
        except Damaged:
            return True, "", saved

    def use(self, project: Project) -> None:
        if self.last_used() != project.id or not (self.user_folder / ".last").exists():
            # A brain that cannot be written can still be read and exported.
            with suppress(OSError):
                files.write(self.user_folder / ".last", project.id)

    def open(self, project_id: str) -> Project:
        if project_id not in self._open:
            if project_id not in (known := self.project_ids()):
                if project_id == slug(project_id) and (folder := self._project(project_id).folder).is_dir():
                    raise Damaged(
                        f"{folder} has no project.toml. If it holds your book, make that file with the one line "
                        f"format = {FORMAT}. If its making was cut short, remove the folder and start again."
                    )
                raise BadInput(
                    f"There is no project called {project_id}.{did_you_mean(project_id, known)} `list` shows them."
                )
            self._open[project_id] = self._upgraded(self._project(project_id)).verified()
            _finish_interrupted(self._open[project_id])
        return self._open[project_id]

    def create(
        self,
        plan: Plan,
        settings: Mapping[str, Any],
        *,
        demo: bool = False,
        fill: Callable[[Project], None] | None = None,
    ) -> Project:
        """Make a project in a folder of its own, however often its title has been used.

        It exists only once `fill` has put its contents in, so a failure or a kill never leaves half a book.
        """
        project = self._project(self._claim(slug(plan.title, 40)))
        try:
            project.save_plan(plan)
            if fill:
                fill(project)
        except BaseException:
            from shutil import rmtree

            rmtree(project.folder, ignore_errors=True)
            raise
        head: dict[str, Any] = {"format": FORMAT, "created": now()} | ({"demo": True} if demo else {})
        public = self._trust.grant(head["created"], settings)
        update_toml(project.folder / "project.toml", lambda _: head | {"settings": public})
        return self.open(project.id)

    def discard(self, project: Project) -> Path:
        """Move a project to the trash, from which `recover` brings it back."""
        with project.running():
            trash = self.user_folder / "trash"
            trash.mkdir(exist_ok=True)
        self._open.pop(project.id, None)
        return project.folder.rename(trash / f"{project.id}@{now()[:19].replace(':', '')}-{len(self.discarded())}")

    def discarded(self) -> list[Path]:
        return sorted((self.user_folder / "trash").glob("*@*"), key=lambda path: path.name.partition("@")[2])

    def recover(self, project_id: str) -> Project:
        found = [path for path in self.discarded() if path.name.partition("@")[0] == project_id]
        if not found:
            raise BadInput(f"The trash holds no project called {project_id}. `list` shows what is there.")
        target = self.user_folder / "projects" / self._claim(project_id)
        target.rmdir()
        return self.open(found[-1].rename(target).name)

    def _upgraded(self, project: Project) -> Project:
        if needs_upgrade(project.folder):
            from .migrations.upgrade import upgrade

            # The user's own calls have no project to be upgraded with. Their totals are saved again with the next.
            with suppress(OSError):
                self.ledger.save_totals()
            upgrade(project)
        return project

    def _claim(self, name: str) -> str:
        for number in count(1):
            folder = self.user_folder / "projects" / (name if number == 1 else f"{name}-{number}")
            try:
                folder.mkdir(parents=True)
            except FileExistsError:
                continue
            return folder.name
        raise AssertionError

    def _project(self, project_id: str) -> Project:
        return Project(self.user_folder / "projects" / project_id, self.cache / self.user / project_id, self._trust)


def _finish_interrupted(project: Project) -> None:
    """There is seldom anything to finish, and the code that does it is slow to load."""
    if Steps(project.folder).pending.exists() or any((project.run_folder / "typing").glob("*.json")):
        from . import landing, sitting

        landing.recover(project)
        sitting.recover(project)


def _read_settings(path: Path) -> dict[str, Any]:
    return checked(read_toml(path), str(path))
