import os
import stat

import keyring
import pytest
from keyring.backend import KeyringBackend

from tests.hosts.mocks import ASK, Paths, calling, header, refusal, said, sent, unpriced
from tests.support import Writer
from writingagent.domain.errors import BadInput, WritingAgentError
from writingagent.hosts.catalog import amend
from writingagent.hosts.keys import Keys

KEY = "sk-good-0123456789"


class Ring(KeyringBackend):
    priority = 1

    def __init__(self):
        self.kept = {}

    def get_password(self, service, username):
        return self.kept.get((service, username))

    def set_password(self, service, username, password):
        self.kept[service, username] = password

    def delete_password(self, service, username):
        del self.kept[service, username]


def guarded(host):
    def check(asked):
        given = header(asked, "authorization")
        return None if given == f"Bearer {KEY}" else refusal(401, f"Incorrect key: {given}")

    host.always("*", check)


def mistral_at(host, writer):
    amend(writer.home, "hosts", "mistral", {"url": host.url, "strong": "strong", "fast": "fast"})
    guarded(host)


def files_with(folder, text):
    return [path.name for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


async def test_a_pasted_key_is_masked_checked_and_found_in_no_other_file(host, newcomer, tmp_path):
    mistral_at(host, newcomer)
    assert not newcomer.session.is_ready()
    author = newcomer.answers(plain=["key", "mistral", "sk-wrong-0123456789", "yes", f' "{KEY}"\n'])
    await newcomer.do("setup")
    assert [question.secret for question in author.questions if "Paste your" in question.text] == [True, True]
    assert "did not accept that key" in said(newcomer) and "0123456789" not in said(newcomer)
    assert newcomer.session.is_ready()
    newcomer.answers()
    newcomer.set(log_prompts=True)
    host.once("draft", refusal(500, f"Lost {KEY}"))
    assert (await newcomer.write(2, output=tmp_path / "piece.md")).phase == "done"
    assert files_with(tmp_path, "0123456789") == ["keys.toml"]
    if os.name == "posix":
        assert stat.S_IMODE(Keys(newcomer.home).path.stat().st_mode) == 0o600


async def test_the_keyring_is_used_where_there_is_one(newcomer, tmp_path):
    keyring.set_keyring(ring := Ring())
    newcomer.answers(plain=[KEY])
    await newcomer.do("keys set", name="tavily_api_key")
    assert Keys(newcomer.home).get("TAVILY_API_KEY") == KEY and not files_with(tmp_path, KEY)
    assert (await newcomer.do("keys")).data() == {"TAVILY_API_KEY": "keyring"}
    await newcomer.do("keys forget", name="TAVILY_API_KEY")
    assert not ring.kept and Keys(newcomer.home).get("TAVILY_API_KEY") == ""


async def test_a_key_given_in_the_wrong_place_or_garbled_is_not_repeated(newcomer):
    newcomer.answers(plain=[f"{KEY} é"])
    for name in (KEY, "openai"):
        with pytest.raises(BadInput) as error:
            await newcomer.do("keys set", name=name)
        assert KEY not in str(error.value)


async def test_a_key_in_the_environment_is_offered_and_not_copied(host, newcomer, tmp_path):
    mistral_at(host, newcomer)
    newcomer.environment["MISTRAL_API_KEY"] = KEY
    author = newcomer.answers(plain=["0"])
    await newcomer.do("setup")
    assert "MISTRAL_API_KEY" in author.questions[0].choices[0].detail and not author.questions[0].default
    assert newcomer.session.is_ready() and not files_with(tmp_path, KEY)


async def test_a_host_that_fails_its_check_is_not_saved(host, newcomer):
    mistral_at(host, newcomer)
    newcomer.environment["MISTRAL_API_KEY"] = "sk-stale-key"
    with pytest.raises(BadInput, match="Mend or unset MISTRAL_API_KEY"):
        await newcomer.do("setup", host="Mistral")
    host.always("*", refusal(404, "No such model"))
    with pytest.raises(WritingAgentError, match="No such model"):
        await newcomer.do("setup", host="mistral")
    assert newcomer.session.settings.provider == ""


async def test_the_demo_is_offered_and_never_chosen_silently(newcomer):
    with pytest.raises(BadInput, match="Name a host"):
        await newcomer.do("setup")
    newcomer.answers(plain=["demo"])
    assert (await newcomer.do("setup")).next[0].command == "demo"


async def test_an_address_is_asked_for_its_key_and_a_long_list_is_searched(host, newcomer):
    guarded(host)
    host.pages = unpriced(*(f"family/model-{n}" for n in range(40)))
    picks = ["model-3 7", "family/model-37", "family/model-2"]
    newcomer.answers(plain=["custom", f"{host.url}/chat/completions", *picks, KEY, *picks])
    await newcomer.do("setup")
    played = {row["role"]: row["model"] for row in (await newcomer.do("models")).data()}
    assert (played["writer"], played["extractor"]) == ("family/model-37", "family/model-2")
    with Paths() as other:
        newcomer.set(base_url=other.url)
        async with calling(newcomer) as models:
            await models.prose(ASK)
        assert KEY not in sent(other.asked[0])


async def test_the_parts_of_an_address_are_asked_for(host, newcomer):
    amend(newcomer.home, "hosts", "azure", {"url": host.url.replace("/v1", "/{resource}/v1")})
    newcomer.environment["AZURE_OPENAI_API_KEY"] = KEY
    newcomer.answers(plain=["mine"])
    await newcomer.do("setup", host="azure", model="strong")
    assert host.visits[-1][0] == "/mine/v1/chat/completions" and newcomer.session.is_ready()


async def test_a_left_over_or_planted_address_gets_no_key(host, newcomer):
    newcomer.environment |= {"OPENAI_API_KEY": KEY, "WRITINGAGENT_API_KEY": KEY}
    newcomer.set(provider="openai")
    newcomer.book("Text.").store_settings({"base_url": host.url})
    with pytest.raises(BadInput, match="its key is not sent there"):
        await newcomer.do("run")
    assert not host.visits


async def test_the_environment_may_point_a_host_at_a_proxy(host, tmp_path):
    guarded(host)
    names = {"HOME": str(tmp_path), "PROVIDER": "grok", "BASE_URL": host.url}
    async with calling(Writer({f"WRITINGAGENT_{k}": v for k, v in names.items()} | {"XAI_API_KEY": KEY})) as models:
        assert (await models.prose(ASK)).model == "grok-4.7"


async def test_the_critic_can_be_on_another_host_with_its_own_key_and_tuning(host, writer):
    with Paths() as other:
        mistral_at(other, writer)
        writer.environment["MISTRAL_API_KEY"] = KEY
        writer.answers(plain=["fast"])
        await writer.do(
            "models set", role="critic", host="mistral", temperature=0, max_tokens=900, presence_penalty=0.5
        )
        await writer.write(2)
    assert {asked.step for asked in other.asked} >= {"review"} and not host.calls("review")
    assert host.calls("draft") and not other.calls("draft")
    assert {"model": "fast", "temperature": 0, "max_tokens": 900, "presence_penalty": 0.5}.items() <= other.asked[
        0
    ].body.items()
    assert KEY not in str(host.visits) and "stand-in-key" not in str(other.visits)
    await writer.do("models set", role="critic", reset=True)
    assert {row["host"] for row in (await writer.do("models")).data()} == {"custom"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[roles.critic]\ntemprature = 1", "temprature"),
        ("[roles.critik]\nmodel = 'm'", "critik"),
        ("[roles.critic]\ntemperature = 7", "temperature"),
        ("[roles.critic]\nhost = 'antropic'", "anthropic"),
        ("[models.m]\ninput = 1", "output"),
        ("[hosts.openai]\nrules = [{ models = '(' }]", "regular expression"),
        ("hosts = 3", "models.toml"),
        ("[roles", "not valid TOML"),
    ],
)
async def test_a_mistake_in_models_toml_is_named(writer, text, named):
    (writer.home.config / "models.toml").write_text(text, encoding="utf-16")
    with pytest.raises(BadInput, match=named):
        await writer.do("models")


async def test_bad_tuning_is_not_saved(writer):
    with pytest.raises(BadInput, match="temperature"):
        await writer.do("models set", role="writer", temperature=9)
    assert not (writer.home.config / "models.toml").exists()


def states(diagnosis):
    return {(finding.check, finding.state) for finding in diagnosis.checks}


async def test_doctor_passes_a_sound_setup(host, writer):
    writer.book("Text.")
    diagnosis = await writer.do("doctor")
    assert {check for check, _ in states(diagnosis)} == {
        "Host",
        "Key",
        "Model",
        "Structured output",
        "Window",
        "Fonts",
        "Brain",
    }
    assert diagnosis.exit_status == 0 and writer.project.ledger.total() == 0


@pytest.mark.parametrize(
    ("reply", "check"),
    [
        (refusal(401, "No"), "Key"),
        (refusal(402, "No"), "Key"),
        (refusal(404, "No"), "Model"),
        ("Green!", "Structured output"),
    ],
)
async def test_doctor_says_what_is_wrong_with_a_host_and_how_to_mend_it(host, writer, reply, check):
    host.always("*", reply)
    diagnosis = await writer.do("doctor")
    assert {(f.check, bool(f.mend)) for f in diagnosis.checks if f.state == "problem"} == {(check, True)}
    assert diagnosis.exit_status == 1


async def test_doctor_finds_a_stopped_host_a_lost_font_and_a_damaged_project(host, writer):
    damaged = writer.book("Text.")
    writer.book("Text.")
    (damaged.folder / "plan.md").write_text("---\ntitle: [\n---\n")
    writer.set(pdf_font=str(damaged.folder / "lost.ttf"))
    host.__exit__()
    assert {("Host", "problem"), ("Fonts", "problem"), ("Brain", "problem")} <= states(await writer.do("doctor"))


async def test_a_role_can_move_to_another_host_in_the_middle_of_a_run(writer, models):
    with Paths() as other:
        mistral_at(other, writer)
        amend(writer.home, "roles", "writer", {"host": "mistral"})
        with pytest.raises(BadInput, match="Mistral needs a key"):
            await models.prose(ASK)
        writer.environment["MISTRAL_API_KEY"] = KEY
        await models.prose(ASK)
        assert len(other.asked) == 1
