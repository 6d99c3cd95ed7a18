import pytest

from bench.mockweb import Site
from writingagent.research.services import Services, catalogue


@pytest.fixture
def site(writer):
    """One loopback server, which every service's address points at and whose pages may be fetched."""
    with Site() as server:
        urls = ", ".join(f"{name}={server.url}" for name in catalogue())
        writer.set(service_urls=urls, trusted_hosts=server.place, fetch_pause=0, search_service="searxng")
        yield server


@pytest.fixture
def services(writer, site):
    writer.environment.update({service.key: "sesame-key" for service in catalogue().values() if service.key})
    return Services(writer.home, writer.home.settings)


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "notes"
    (folder / "old").mkdir(parents=True)
    (folder / "survey.md").write_text(
        "---\ntitle: Silt survey\n---\n\n"
        "The harbour lost 12% of its depth between 1990 and 2010. Dredging cost the town "
        '£4.2 million. The keeper wrote that "the sea gives nothing back for free" in her log.\n',
        encoding="utf-8",
    )
    (folder / "old" / "Ferry.TXT").write_bytes("The harbour ferry carried 48,000 people in 2019.\r\n".encode("utf-16"))
    return folder
