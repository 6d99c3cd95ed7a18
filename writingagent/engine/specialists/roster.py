"""Every specialist, in the order in which their sections stand in a prompt and their findings in a critique."""

from ..context import Context
from .advice import Advice
from .base import Specialist
from .bible import Bible
from .continuity import Continuity
from .figures import Illustration
from .forecast import Forecaster
from .grounding import Grounding
from .habits import Habits
from .lessons import Lessons
from .lookups import Lookups
from .mechanics import Mechanics
from .panel import Panel
from .publication import Publication
from .research import Researcher
from .sequence import Sequence
from .style import Stylist


def specialists_for(context: Context) -> list[Specialist]:
    researcher = Researcher(context)
    return [
        Bible(context),
        Continuity(context),
        Illustration(context, researcher),
        Forecaster(context),
        Lookups(context),
        Grounding(context),
        Habits(context),
        Advice(context),
        Lessons(context),
        Mechanics(context),
        Panel(context),
        Publication(context),
        researcher,
        Sequence(context),
        Stylist(context),
    ]
