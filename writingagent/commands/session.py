"""What a front end hands to a command: whose brain, which project, who to ask and where events go."""

from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from copy import copy
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from ..brain.home import Home
from ..brain.project import Project
from ..brain.steps import REQUEST, Steps
from ..domain.errors import BadInput, Damaged
from ..domain.events import Listener
from ..domain.questions import Absent, Author
from ..domain.settings import Settings
from ..domain.views import Action
from ..engine.intake import catch_up, tell
from .demo_project import DEMO_SETTINGS, latest_demo, new_demo

if TYPE_CHECKING:
    from ..engine.context import Context
    from ..hosts.models import Models
    from ..hosts.routes import Router


class Options(Struct, frozen=True, kw_only=True):
    """What any command can be given."""

    project: str = ""
    settings: dict[str, Any] = {}
    yes: bool = False
    demo: bool = False


class DoneAlready(Exception):
    """The command is a repeat of one that was cut short after it had made its change."""


class Session:
    """`yes` is the author's standing answer to "are you sure?". It is never consent, and never accepts a diff.

    A front end that shows drafts as they grow sets `watched`.
    """

    def __init__(
        self,
        home: Home,
        author: Author | None = None,
        emit: Listener = lambda _: None,
        *,
        project_id: str = "",
        overrides: Mapping[str, Any] | None = None,
        demo: bool = False,
        yes: bool = False,
        router: "Callable[[], Router] | None" = None,
    ) -> None:
        self.home = home
        self.author = author or Absent()
        self.emit = emit
        self.project_id = project_id
        self.overrides = dict(overrides or {})
        self.demo = demo
        self.yes = yes
        self._router = router
        self.watched = False
        self.taken_in: tuple[int, ...] = ()
        self._parent: Session | None = None
        # Whether --project or --demo chose this session's project, so that its parent stays where it is.
        self._aside = False
        self._behind = False
        self._served: Project | None = None

    @contextmanager
    def serving(self, request: str) -> Iterator[None]:
        """Carry out one command. When it first asks for its project, that catches up with its files."""
        self._behind, self._served, self.taken_in = True, None, ()
        token = REQUEST.set(request)
        try:
            yield
        finally:
            self._behind = False
            REQUEST.reset(token)
        if project := self._served:
            with suppress(OSError):
                tell(project, self.emit)
                if request and (steps := Steps(project.folder)).last_number() > steps.reached("author"):
                    steps.reach("author", steps.last_number())

    def branch(self) -> "Session":
        """Return a session for one command. It keeps its project if this one moves on, and a switch reaches both."""
        session = copy(self)
        session._parent = self
        session._aside = False
        return session

    def adjusted(self, options: Options) -> "Session":
        """Return a branch with one command's shared options applied, or this session if there are none."""
        if not (options.project or options.settings or options.demo or options.yes):
            return self
        session = self.branch()
        session.overrides = self.overrides | options.settings if options.settings else self.overrides
        session.demo = self.demo or options.demo
        session.yes = self.yes or options.yes
        session._aside = bool(options.project or options.demo)
        session.author = Absent() if session.yes else self.author
        if options.project:
            project = self.home.open(options.project)
            if options.demo and not project.demo:
                raise BadInput(f"{project.id} is a real project, and the demo never writes in one. Leave out --demo.")
            session.project_id = project.id
        elif options.demo and not (self.project_id and self.project.demo):
            session.project_id = ""
        return session

    def for_action(self, action: Action) -> "Session":
        """Return the session in which to run an action, which may name a project of its own."""
        return self.adjusted(Options(project=action.project))

    def other_than(self, front: "Session") -> str:
        """Return this session's project if the front end is on another, and else nothing."""
        return "" if self.project_id == (front.project_id or front.home.last_used()) else self.project_id

    @property
    def has_project(self) -> bool:
        return bool(self.project_id or self.demo or self.home.last_used())

    @property
    def project(self) -> Project:
        """The project named, else the current one, which then stays this session's. With `demo`, the demo's."""
        if self.demo and not self.project_id:
            self.project_id = (latest_demo(self.home) or new_demo(self.home)).id
        self.project_id = self.project_id or self.home.last_used()
        if not self.project_id:
            raise BadInput(
                'There is no project yet. Start one with `write "your topic"`, `import` a manuscript, or try `demo`.'
            )
        project = self.home.open(self.project_id)
        if self._behind:
            self._behind, self._served = False, project
            self._catch_up(project)
        return project

    @property
    def run_folder(self) -> Path:
        """Where scratch copies go: with the project if there is one, so that they leave with it."""
        return self.project.run_folder if self.has_project else self.home.run_folder

    @property
    def aside(self) -> bool:
        """Whether the project was named with --project or --demo."""
        return self._aside or bool(self._parent and self._parent.aside)

    def turn_to(self, project: Project) -> None:
        """Work on a project for as long as the front end lasts. The current project stays as it is."""
        self.project_id = project.id
        if self._parent and not self._aside:
            self._parent.turn_to(project)

    def switch_to(self, project: Project) -> None:
        """Make a project the current one, here and for every later command."""
        self.project_id = project.id
        if self._parent:
            self._parent.switch_to(project)
        else:
            self.home.use(project)

    def leave_project(self, home: Home | None = None) -> None:
        """Go back to the current project: this user's, or with `home` another's."""
        self.home, self.project_id = home or self.home, ""
        if self._parent and (home or self._parent.project_id not in self.home.project_ids()):
            self._parent.leave_project(home)

    @property
    def settings(self) -> Settings:
        return self.settings_of(self.project if self.has_project else None)

    def settings_of(self, project: Project | None) -> Settings:
        return self.home.settings(project, self.overrides | (DEMO_SETTINGS if project and project.demo else {}))

    def is_ready(self) -> bool:
        """Whether every role has a host, a model and any key that it needs. Uses neither network nor keyring."""
        from ..hosts.casting import whole_cast

        try:
            return bool(whole_cast(self.settings, self.home))
        except BadInput:
            return False

    async def models(self, project: Project | None = None) -> "Models":
        """Connect to the hosts. Calls are journalled and billed to the project, or with none to the user."""
        import asyncio

        return await asyncio.to_thread(self._connect, project)

    async def check_host(self) -> None:
        """Fail now, before anything is made, if no host is set up."""
        models = await self.models()
        await models.router.close()

    @asynccontextmanager
    async def context(self) -> "AsyncIterator[Context]":
        """Open the project for work that needs a model."""
        project = self.project
        models = await self.models(project)
        from ..engine.context import Context
        from ..engine.specialists.roster import specialists_for

        context = Context(self.home, project, lambda: self.settings_of(project), models, self.author, self.emit)
        context.specialists = specialists_for(context)
        try:
            yield context
        finally:
            await context.close()

    def _catch_up(self, project: Project) -> None:
        # A project that is damaged or cannot be written is reported by whichever command needs that part of it.
        with suppress(Damaged, OSError):
            self.taken_in = catch_up(project, self.emit)
        if request := REQUEST.get():
            steps = Steps(project.folder)
            for step in steps.all(after=steps.reached("author")):
                if step.request == request:
                    steps.reach("author", steps.last_number())
                    raise DoneAlready(
                        f"That was cut short before, but is done: {step.what.rstrip('.')}. Nothing more was changed."
                    )

    def _connect(self, project: Project | None) -> "Models":
        """Runs in a thread, since these imports are slow enough to freeze a screen."""
        from ..hosts.meter import Meter
        from ..hosts.models import Models
        from ..hosts.routes import Configured

        def settings() -> Settings:
            return self.settings_of(project)

        for name in ("run.pipeline", "specialists.roster"):
            import_module(f"..engine.{name}", __package__)
        router = self._demo_router(project) or (
            self._router() if self._router else Configured(settings, self.home, self.emit)
        )
        payer = project or self.home
        return Models(router, payer.journal, Meter(payer.ledger, settings, self.emit), self.emit)

    def _demo_router(self, project: Project | None) -> "Router | None":
        if project and self.demo and not project.demo:
            raise BadInput(f"{project.id} is a real project, and the demo never writes in one. Start without --demo.")
        if not (project.demo if project else self.demo):
            return None
        from ..hosts.demo import MODEL, DemoHost
        from ..hosts.routes import OneHost

        return OneHost(DemoHost(project, self.emit, paced=self.watched), MODEL)
