"""The Python API. Its names do not break within a major version."""

from ..domain.errors import BadInput, Conflict, Paused, WritingAgentError
from ..domain.events import Event
from ..domain.questions import Answer, Author, Question
from .agent import AsyncAgent
from .blocking import Agent, Project, write
from .project import AsyncProject
from .results import Approach, Status, WriteResult

__all__ = [
    "Agent", "Answer", "Approach", "AsyncAgent", "AsyncProject", "Author", "BadInput", "Conflict", "Event", "Paused",
    "Project", "Question", "Status", "WriteResult", "WritingAgentError", "write",
]  # fmt: skip
