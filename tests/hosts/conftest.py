import pytest

from tests.hosts.mocks import Paths, calling
from tests.support import Writer


@pytest.fixture
def host():
    with Paths() as server:
        yield server


@pytest.fixture
async def models(writer):
    async with calling(writer) as models:
        yield models


@pytest.fixture
def newcomer(tmp_path):
    """A writer with no host set up."""
    writer = Writer({"WRITINGAGENT_HOME": str(tmp_path / "home"), "PATH": ""})
    writer.set(find_local=False)
    return writer


@pytest.fixture(autouse=True)
def no_system_keyring():
    import keyring
    from keyring.backends import fail

    keyring.set_keyring(fail.Keyring())
    yield
    keyring.set_keyring(fail.Keyring())
