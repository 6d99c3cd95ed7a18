"""The import contracts hold, and they see the cockpit and the imports that never run."""

import pytest

from tests.contracts import lay_out, lint


def test_the_package_keeps_its_import_contracts(tmp_path):
    lay_out(tmp_path)
    assert lint(tmp_path) == 0


@pytest.mark.parametrize(
    ("module", "planted", "contract"),
    [
        ("screens/jobs.py", "def late():\n    from .app import Cockpit", "No import closes a cycle"),
        ("widgets/frame.py", "if TYPE_CHECKING:\n    from .editor import Editor", "No import closes a cycle"),
        ("canon/store.py", "def late():\n    from .filing import Filing", "No import closes a cycle"),
        ("widgets/layout.py", "from ..screens.collector import spare_imports", "Imports point down"),
        ("themes/filters.py", "from ..widgets.layout import plain", "Imports point down"),
        ("linemode/words.py", "import textual", "The headless part never imports Textual"),
    ],
)
def test_a_stray_import_breaks_its_contract(tmp_path, capfdbinary, module, planted, contract):
    lay_out(tmp_path)
    with (tmp_path / "writingagent" / module).open("a", encoding="utf-8") as source:
        source.write(f"\n{planted}\n")
    assert lint(tmp_path) == 1
    assert f"{contract} BROKEN".encode() in capfdbinary.readouterr().out
