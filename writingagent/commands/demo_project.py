"""The project that the demo plays in."""

from typing import Any

from ..brain.home import Home
from ..brain.project import Project
from ..domain.book import Plan

# Whatever else is set, a demo stays off the network, teaches nothing, and takes the path that its script covers.
DEMO_SETTINGS: dict[str, Any] = {
    "research": "off", "images": "off", "learn": False, "planning": "outline", "controller": "pipeline",
}  # fmt: skip


def latest_demo(home: Home) -> Project | None:
    demos = (project for project in home.readable_projects() if project.demo)
    return max(demos, key=lambda project: (len(project.id), project.id), default=None)


def new_demo(home: Home) -> Project:
    from ..hosts.demo_script import script

    story = script()
    words, body = sum(chapter.words for chapter in story.chapters), f"## Topic\n\n{story.topic}"
    plan = Plan(story.title, language="en", units=len(story.chapters), words=words, body=body)
    project = home.create(plan, DEMO_SETTINGS | {"autonomous": False, "auto_promote": False}, demo=True)
    with project.changing_state() as state:
        state.direction = 1
    return project
