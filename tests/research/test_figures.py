from base64 import b64encode
from io import BytesIO
from zipfile import ZipFile

import pytest
from markdown_it import MarkdownIt
from PIL import Image
from pypdf import PdfReader

from bench.standin.answers import filler
from writingagent.domain.errors import BadInput
from writingagent.domain.events import DraftScored
from writingagent.research.figures import Figure, images_in
from writingagent.research.pictures import find_pictures
from writingagent.research.web import Unreachable

KEY, PAGE = "sesame-key", "https://example.org/photo"
SKETCH = {
    "kind": "flow", "caption": "Silt closes a port", "alt": "Silt leads to closure.",
    "nodes": [{"id": "a", "label": "Silt", "group": ""}, {"id": "b", "label": "Closure", "group": ""}],
    "edges": [{"source": "a", "target": "b", "label": ""}],
}  # fmt: skip


def commons(licence):
    facts = {"Artist": {"value": '<a href="x">Mara Quill</a>'}, "LicenseShortName": {"value": licence}}
    return {
        "title": "File:A dredger.jpg",
        "imageinfo": [{"thumburl": "FILE", "descriptionurl": PAGE, "extmetadata": facts}],
    }


def work(url="FILE", page=PAGE, licence="by-sa", title="A dredger"):
    return {
        "url": url, "title": title, "creator": "Mara Quill", "license": licence, "license_version": "4.0",
        "foreign_landing_url": page,
    }  # fmt: skip


# For each: the path, what the request must hold, a reply with one usable picture, and a reply with none.
CONTRACTS = {
    "openverse": (
        "/v1/images/", {"query": {"q": "dredger", "license_type": "commercial,modification"}},
        {"results": [work(licence="by-nc"), work()]}, {"results": []},
    ),
    "wikimedia": (
        "/w/api.php", {"query": {"generator": "search", "gsrnamespace": "6", "iiurlwidth": "1280"}},
        {"query": {"pages": {"1": commons("GFDL"), "2": commons("CC BY-SA 4.0")}}}, {"batchcomplete": ""},
    ),
    "pixabay": (
        "/api/", {"query": {"key": KEY, "q": "dredger"}},
        {"hits": [{"largeImageURL": "FILE", "pageURL": PAGE, "user": "Mara Quill", "tags": "A dredger"}]}, {"hits": []},
    ),
    "pexels": (
        "/v1/search", {"headers": {"authorization": KEY}, "query": {"query": "dredger"}},
        {"photos": [{"src": {"large": "FILE"}, "url": PAGE, "photographer": "Mara Quill", "alt": "A dredger"}]},
        {"photos": []},
    ),
}  # fmt: skip


def photo(colour="blue"):
    saved = BytesIO()
    Image.new("RGB", (2000, 300), colour).save(saved, "WEBP")
    return saved.getvalue()


@pytest.fixture
def illustrated(writer, host, services):
    writer.set(images="on", drafts=1)
    host.always("illustration", {"search": "dredger", "scene": "A dredger at work."})
    host.always("diagram", SKETCH)


@pytest.mark.parametrize("name", CONTRACTS)
async def test_each_image_service_follows_its_contract(name, services, site):
    path, wanted, site.routes[path], empty = CONTRACTS[name]
    (picture,) = await find_pictures(services, name, "dredger")
    assert (picture.url, picture.page, picture.about, picture.creator) == ("FILE", PAGE, "A dredger", "Mara Quill")
    assert picture.licence in ("CC BY-SA 4.0", f"{name.capitalize()} License", "Pixabay Content License")
    for part, fields in wanted.items():
        assert {field: getattr(site.visits[0], part).get(field) for field in fields} == fields
    site.routes[path] = empty
    assert await find_pictures(services, name, "nothing") == []
    for site.routes[path] in ((429, "", {}), b"{", {"error": KEY}):
        with pytest.raises(Unreachable) as raised:
            await find_pictures(services, name, "trouble")
        assert KEY not in str(raised.value)


async def test_a_picture_is_used_once_with_its_credit_and_the_spare_can_be_placed(illustrated, writer, site):
    writer.set(image_sources="wikimedia, openverse, pexels")
    works = [work(f"{site.url}/{n}", f"{PAGE}{n}", title="A cat" if n == 0 else "A dredger") for n in range(4)]
    site.routes |= {"/w/api.php": (500, "", {}), "/v1/images/": {"results": works}}
    site.routes |= {"/0": photo(), "/1": b"<svg/>", "/2": photo("red"), "/3": photo("green")}
    await writer.write(1, mode="article")
    assert [visit.path for visit in site.visits] == ["/w/api.php", "/v1/images/", "/1", "/2", "/3"]
    ((shown, path),) = images_in(writer.text(1))
    assert f"Mara Quill, CC BY-SA 4.0, via Openverse: {PAGE}2" in shown
    with Image.open(writer.project.folder / path) as image:
        assert (image.format, image.width) == ("JPEG", 1600)
    (spare,) = (await writer.do("figures", unused=True)).figures
    await writer.do("figures place", figure=spare.name)
    assert len(images_in(writer.text(1))) == 2
    with pytest.raises(BadInput, match="already"):
        await writer.do("figures place", figure=spare.name)


async def test_an_image_model_is_named_in_the_credit(illustrated, writer, site):
    writer.set(image_sources="generate", image_model="painter")
    site.routes["/images/generations"] = {"data": [{"b64_json": b64encode(photo()).decode()}]}
    await writer.write(1, mode="article")
    assert site.visits[0].json["model"] == "painter"
    assert "![A dredger at work.]" in writer.text(1)
    assert "Generated by painter" in writer.text(1)


async def test_with_no_picture_a_diagram_appears_once_in_every_export(illustrated, writer, site, host, tmp_path):
    site.routes |= {"/v1/images/": {"results": []}, "/w/api.php": {"batchcomplete": ""}}
    host.once("draft", "\n\n".join(["![A chart](chart.png)", *filler(300, 1)]))
    await writer.write(1, mode="article")
    ((_, path),) = images_in(writer.text(1))
    assert path.startswith("images/silt-closes-a-port")
    for suffix in ("md", "txt", "html", "epub", "pdf", "docx"):
        await writer.do("export", formats=[suffix], output=tmp_path / f"out.{suffix}")
    for suffix, sign in (("md", "!["), ("txt", "Silt closes a port"), ("html", "data:image/png")):
        assert (tmp_path / f"out.{suffix}").read_text("utf-8").count(sign) == 1
    assert sum(len(page.images) for page in PdfReader(tmp_path / "out.pdf").pages) == 1
    for suffix in ("epub", "docx"):
        with ZipFile(tmp_path / f"out.{suffix}") as archive:
            assert sum(name.endswith(".png") and "cover" not in name for name in archive.namelist()) == 1


async def test_a_diagram_with_a_number_that_the_text_lacks_is_left_unused(illustrated, writer, host):
    writer.set(image_sources="none")
    host.always("diagram", SKETCH | {"caption": "Silt closes 73% of ports"})
    await writer.write(1, mode="article")
    assert not images_in(writer.text(1))
    assert len((await writer.do("figures", unused=True)).figures) == 1


async def test_a_made_up_image_blocks(writer, host):
    writer.set(drafts=1, max_revisions=0)
    host.once("draft", "\n\n".join(["![A chart](chart.png)", *filler(300, 1)]))
    await writer.write(1, mode="article")
    critique = next(event for event in writer.events if isinstance(event, DraftScored)).critique
    assert "![A chart](chart.png)" in [finding.quote for finding in critique.blocking]


def test_a_services_words_stay_text():
    words = 'a](x) "b" <i> &amp; \\ [@c].'
    shown = Figure(words, words, file="my (1).png").markdown
    (image,) = MarkdownIt().parseInline(shown)[0].children
    assert image.attrs["title"] == words
    assert images_in(shown) == [(shown, "images/my (1).png")]
