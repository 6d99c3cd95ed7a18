"""A password or a token in an address reaches its server, and nothing else."""

import json
import logging
import os
from base64 import b64encode
from pathlib import Path

import pytest

from bench.mockweb import Site
from bench.standin import Raw
from tests.hosts.mocks import Paths, header
from tests.support import Writer, typed
from writingagent.domain.addresses import masked, without_secrets
from writingagent.domain.errors import BadInput
from writingagent.research.figures import Figure, Figures
from writingagent.research.sources import Library

PASSWORD, TOKEN = "okapi-pass", "heron-token"
BASIC = f"Basic {b64encode(f'mara:{PASSWORD}'.encode()).decode()}"


@pytest.fixture
def host():
    with Paths() as server:
        server.paths = []

        class Handler(server.RequestHandlerClass):
            def answered(self):
                server.paths.append(self.path)
                self.path = self.path.partition("?")[0]

        server.RequestHandlerClass = Handler
        yield server


@pytest.fixture
def site(writer):
    with Site() as server:
        writer.set(trusted_hosts=server.place, fetch_pause=0)
        yield server


def secret(url):
    return url.replace("://", f"://mara:{PASSWORD}@") + f"?api_key={TOKEN}"


def leaks(text):
    return PASSWORD in text or TOKEN in text


def leaking_files(writer):
    found = (path for folder in (writer.home.brain, writer.home.cache) for path in folder.rglob("*") if path.is_file())
    return [path for path in found if leaks(path.read_text("latin-1"))]


@pytest.mark.parametrize(
    ("given", "shown", "public"),
    [
        ("https://a:b@h/v1", "https://***@h/v1", "https://h/v1"),
        ("HTTPS://token@h", "HTTPS://***@h", "HTTPS://h"),
        ("https://a:p@ss@h/", "https://***@h/", "https://h/"),
        ("https://a:p/s#s@h/", "https://***@h/", "https://h/"),
        ("http://h/?key=k&id=3&accessToken=t", "http://h/?key=***&id=3&accessToken=***", "http://h/?id=3"),
        ("http://h/?X-Amz-Signature=s#top", "http://h/?X-Amz-Signature=***#top", "http://h/#top"),
        ("(http://h/#access_token=t)", "(http://h/#access_token=***)", "(http://h/)"),
        ("a=http://h:80,b=http://u:p@g", "a=http://h:80,b=http://***@g", "a=http://h:80,b=http://g"),
    ],
)
def test_secrets_are_found_in_every_place(given, shown, public):
    assert (masked(given), without_secrets(given)) == (shown, public)


@pytest.mark.parametrize(
    "plain",
    ["https://h:8/@mara", "https://h/?keyword=a&monkey=b&author=c", "ssh://git@h", "mailto:a@b", "http://h?to=a@b"],
)
def test_an_ordinary_address_is_left_alone(plain):
    assert masked(plain) == without_secrets(plain) == plain


async def test_a_projects_address_works_and_is_in_none_of_its_files(writer, host, caplog):
    caplog.set_level(logging.DEBUG)
    writer.session.overrides = {"base_url": secret(host.url), "log_prompts": True}
    host.once("draft", Raw(status=500, body={"error": f"No route for ?api_key={TOKEN} as mara with {PASSWORD}"}))
    assert (await writer.write(chapters=1)).phase == "done"
    assert all(header(asked, "authorization") == BASIC for asked in host.asked)
    assert set(host.paths) == {f"/v1/{path}?api_key={TOKEN}" for path in ("models", "chat/completions")}
    assert any("No route" in charge.error for charge in writer.project.ledger.charges())
    assert leaking_files(writer) == []
    assert "api_key=***" in caplog.text and not leaks(caplog.text)
    assert os.name == "nt" or (writer.home.config / "addresses.jsonl").stat().st_mode & 0o077 == 0


def test_no_command_prints_it(writer, host):
    writer.book("One.")
    url = secret(host.url)
    lines = [
        ("setup", "custom", "--url", url, "--model", "strong"),
        ("config", "base_url", url, "--here"),
        ("config", "service_urls", f"searxng={url}"),
        ("config",),
        ("config", "--json"),
        ("hosts", "--json"),
        ("doctor",),
    ]
    for line in lines:
        done = writer.cli(*line)
        assert done.returncode == 0 and not leaks(done.stdout + done.stderr), line
    mistyped = url.removeprefix("http://")
    mistakes = [
        ("config", "service_urls", f"searxng={mistyped}"),
        ("sources", "add", mistyped),
        ("doctor", "--set", f"base_url={mistyped}"),
        ("status", url),
    ]
    for line in mistakes:
        done = writer.cli(*line)
        assert done.returncode and not leaks(done.stdout + done.stderr), line


async def test_another_computer_asks_for_the_address_again(writer, host, tmp_path):
    project = writer.book("One.")
    await writer.do("config", key="base_url", value=secret(host.url), here=True)
    other = Writer(host.environment(tmp_path / "other"))
    writer.home.brain.rename(other.home.brain)
    with pytest.raises(BadInput, match=r"\*\*\*@.*not chosen on this computer"):
        await other.do("run")
    with pytest.raises(BadInput, match="stands for a password"):
        await other.do("config", key="base_url", value=masked(secret(host.url)), here=True)
    await other.do("config", key="base_url", value=secret(host.url), here=True)
    assert other.home.settings(other.home.open(project.id)).base_url == secret(host.url)


async def test_a_search_service_gets_its_login_and_token(writer, site):
    writer.book("One.", fiction=False)
    writer.set(research="shallow", search_service="searxng")
    site.routes["/search"] = {"results": [{"url": f"{site.url}/a?token={TOKEN}", "title": "Silt", "content": "Silt."}]}
    await writer.do("config", key="service_urls", value=f"searxng={secret(site.url)}", here=True)
    await writer.do("research", query="silt")
    (visit,) = site.at("/search")
    assert (visit.headers["authorization"], visit.query["api_key"], visit.query["q"]) == (BASIC, TOKEN, "silt")
    assert [source.url for source in Library(writer.project).all().values()] == [f"{site.url}/a"]


@pytest.mark.parametrize("style", ["numeric", "apa"])
async def test_a_source_is_fetched_with_its_secrets_and_cited_without(writer, site, style):
    project = writer.book("One.", fiction=False)
    site.page("/survey", "Silt survey", "The harbour silts up.", f"Share {secret(site.url)} with nobody.")
    result = await writer.do("sources add", places=[secret(f"{site.url}/survey"), secret(f"{site.url}/gone")])
    (visit,) = site.at("/survey")
    assert (visit.headers["authorization"], visit.query) == (BASIC, {"api_key": TOKEN})
    assert result.skipped and not leaks(json.dumps(result.data()))
    typed(project, project.unit(1), f"It silts up [@{next(iter(result.added))}].")
    writer.set(citation_style=style)
    exported = await writer.do("export", formats=["txt"])
    assert f"{site.url}/survey" in Path(exported.files["txt"]).read_text()
    assert leaking_files(writer) == []


async def test_a_password_does_not_follow_a_redirect_to_another_site(writer, site):
    writer.book("One.")
    with Site() as other:
        writer.set(trusted_hosts=f"{site.place},{other.place}")
        site.routes["/old"] = (302, "", {"Location": "/moved"})
        site.routes["/moved"] = (302, "", {"Location": other.page("/new", "Silt", "It silts up.")["url"]})
        await writer.do("sources add", places=[secret(f"{site.url}/old")])
    assert site.at("/moved")[0].headers["authorization"] == BASIC
    assert [visit.headers.get("authorization") for visit in other.at("/new")] == [None]


async def test_pages_that_differ_only_in_a_key_stay_two_sources(writer, site):
    project = writer.book("One.")
    site.routes["/doc"] = lambda visit: (200, f"Report {visit.query['key']}.", {"Content-Type": "text/plain"})
    for key in ("one", "two", "one"):
        await writer.do("sources add", places=[f"{site.url}/doc?key={key}"])
    assert sorted(source.text for source in Library(project).all().values()) == ["Report one.", "Report two."]


async def test_a_secret_typed_into_a_sources_page_is_not_exported(writer):
    project = writer.book("It silts up [@survey].", fiction=False)
    (project.folder / "sources").mkdir()
    (project.folder / "sources" / "survey.md").write_text(f"---\nurl: {secret('https://a.example/s')}\n---\n\nSilt.")
    text = Path((await writer.do("export", formats=["md"])).files["md"]).read_text()
    assert "https://a.example/s" in text and not leaks(text)


def test_a_figures_credit_has_none(writer):
    page = secret("https://a.example/photo")
    figure = Figures(writer.book("One.")).add(Figure("A quay", "A quay", f"Mara: {page}", url=page), b"x", ".png")
    assert "https://a.example/photo" in figure.markdown and not leaks(figure.markdown)
    assert leaking_files(writer) == []


async def test_one_in_the_authors_own_text_is_pointed_out(writer):
    writer.book(f"See [my notes]({secret('https://a.example/notes')}).")
    notices = " ".join((await writer.do("export", formats=["html"])).notices)
    assert "Chapter 1: an address seems to hold a password" in notices and not leaks(notices)
