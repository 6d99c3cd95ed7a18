"""Asking for the keyword pack and the promotional copy. The manuscript is only read."""

from collections.abc import Sequence

from msgspec.structs import replace
from pydantic import BaseModel

from ...domain.assets import prompt
from ...hosts.calls import Call
from ...hosts.replies import Shape, upto
from ...publish import drafted
from ...publish.audit import guessed_keywords
from ...publish.book import Book
from ...publish.keywords import Keywords, keywords_path, read_keywords
from ...publish.posts import LINK, LINKEDIN_LIMIT, hashtags, thread, within
from ...text.fitting import shortened
from ...text.language import language_name
from ...text.paragraphs import joined, one_line
from ..context import Context
from .overview import overview

_POSTS, _JACKET = ("x-thread", "linkedin", "newsletter", "tldr", "headlines"), ("blurb", "synopsis")


class KeywordPack(BaseModel):
    keyword: str = upto(60)
    secondary: list[str] = upto(5)
    description: str = upto(200)
    x_hashtags: list[str] = upto(2)
    linkedin_hashtags: list[str] = upto(4)


class _Headlines(BaseModel):
    direct: str = upto(100)
    curious: str = upto(100)
    practical: str = upto(100)
    contrary: str = upto(100)
    particular: str = upto(100)


class Posts(BaseModel):
    thread: list[str] = upto(9)
    linkedin: str = upto(1800)
    newsletter_subject: str = upto(80)
    newsletter_teaser: str = upto(800)
    takeaways: list[str] = upto(5)
    headlines: _Headlines


class Jacket(BaseModel):
    blurb: str = upto(1300)
    synopsis: str = upto(4500)


async def keyword_pack(context: Context, book: Book) -> Keywords:
    """Return the pack: the author's own if they have edited it. The `keyword` setting outranks both."""
    project, pinned = context.project, context.settings.keyword
    if drafted.is_edited(project, keywords_path(project)):
        pack = read_keywords(project)
    else:
        task = prompt(
            "keywords", keyword=f"exactly “{pinned}”, which the author chose" if pinned else prompt("keywords_free")
        )
        answer = await _ask(context, book, "keywords", task, KeywordPack)
        pack = Keywords(
            one_line(answer.keyword),
            tuple(dict.fromkeys(map(one_line, answer.secondary)))[:5],
            shortened(answer.description, 160),
            hashtags(answer.x_hashtags, 2),
            hashtags(answer.linkedin_hashtags, 4),
        )
    return replace(pack, keyword=pinned or pack.keyword or guessed_keywords(book, "").keyword)


async def write_copy(context: Context, book: Book, pack: Keywords, kinds: Sequence[str]) -> dict[str, str]:
    """Return the text of each kind that a model writes. One that it left empty is reported, and not returned."""
    work = [ask(context, book, pack) for group, ask in ((_POSTS, _posts), (_JACKET, _jacket)) if {*group} & {*kinds}]
    texts = {kind: text for found in await context.together(*work) for kind, text in found.items() if kind in kinds}
    if empty := [kind for kind, text in texts.items() if not text.strip()]:
        context.notice(f"The model wrote nothing for: {', '.join(empty)}.", "warn")
    return {kind: text for kind, text in texts.items() if text.strip()}


async def _posts(context: Context, book: Book, pack: Keywords) -> dict[str, str]:
    spoilers = prompt("promote_story") if book.fiction else ""
    posts = await _ask(context, book, "promote", prompt("promote", keyword=pack.keyword, spoilers=spoilers), Posts)
    tail = joined([LINK, " ".join(pack.linkedin_hashtags)])
    headlines = posts.headlines.model_dump().items()
    return {
        "x-thread": "\n\n---\n\n".join(thread(posts.thread, pack.x_hashtags))
        if any(map(str.strip, posts.thread))
        else "",
        "linkedin": posts.linkedin and joined([within(posts.linkedin, LINKEDIN_LIMIT - len(tail) - 100), tail]),
        "newsletter": posts.newsletter_teaser
        and joined([f"# {one_line(posts.newsletter_subject)}", posts.newsletter_teaser, LINK]),
        "tldr": "\n".join(f"- {one_line(line)}" for line in posts.takeaways[:5]),
        "headlines": "\n".join(f"- {one_line(line)} ({kind})" for kind, line in headlines if line.strip()),
    }


async def _jacket(context: Context, book: Book, pack: Keywords) -> dict[str, str]:
    jacket = await _ask(context, book, "jacket", prompt("jacket_story" if book.fiction else "jacket_thesis"), Jacket)
    return {"blurb": jacket.blurb, "synopsis": jacket.synopsis}


async def _ask(context: Context, book: Book, step: str, task: str, shape: type[Shape]) -> Shape:
    system = prompt("producer", language=language_name(book.language))
    about = await overview(context, "producer", public=shape is KeywordPack)
    return await context.models.structured(Call("producer", step, system, (about, task), 2400), shape)
