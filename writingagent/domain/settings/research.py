from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

SearchService = Literal["duckduckgo", "searxng", "tavily", "brave", "serpapi", "exa", "firecrawl", "parallel"]
_PICTURES = "(openverse|wikimedia|pixabay|pexels|generate)"


@dataclass(frozen=True, repr=False, eq=False)
class Research:
    research: Annotated[
        Literal["auto", "off", "shallow", "deep"],
        Meta(description="Web research. auto asks first, for nonfiction only; off still uses your own sources."),
    ] = "auto"
    search_service: Annotated[SearchService, Meta(description="The service that web searches go to.")] = "duckduckgo"
    service_urls: Annotated[
        str,
        Meta(
            pattern=r"^\s*([a-z]+\s*=\s*https?://[^\s,]+\s*(,\s*|$))*$",
            description="Your own addresses for search and image services, as name=URL with commas between.",
        ),
    ] = ""
    trusted_hosts: Annotated[
        str, Meta(description="Private hosts whose pages may be fetched, as host or host:port with commas between.")
    ] = ""
    fetch_pause: Annotated[float, Meta(ge=0, le=60, description="Seconds between two requests to one site.")] = 1.0
    verifiers: Annotated[
        int, Meta(ge=1, le=5, description="How many verifiers vote on each claim. A majority must find support.")
    ] = 1
    images: Annotated[
        Literal["auto", "on", "off"], Meta(description="Figures. auto asks first, for nonfiction only.")
    ] = "auto"
    image_sources: Annotated[
        str,
        Meta(
            pattern=rf"^\s*(none|({_PICTURES}\s*(,\s*|$))*)$",
            description="Where pictures are sought, in order, from openverse, wikimedia, pixabay, pexels and generate. "
            "none draws diagrams only.",
        ),
    ] = "openverse, wikimedia"
    image_model: Annotated[str, Meta(description="The image model that the source called generate uses.")] = ""
