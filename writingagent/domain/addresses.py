"""Passwords and tokens in web addresses, wherever in a text those stand."""

import re
from urllib.parse import unquote

MASK = "***"
# A password may hold a slash or a hash, as it was pasted. Digits alone after the colon are a port.
_LOGIN = re.compile(
    r"(?:(?<=http://)|(?<=https://))[^\s/?#]{1,2000}(?=@)"
    r"|(?<=://)[^\s/:@?#\[]{0,200}:(?!\d+(?:[\s/?#,]|$))[^\s@]{1,200}(?=@)",
    re.I,
)
_LOGIN_WITHOUT_SCHEME = re.compile(r"(?<![^\s='\"])(?!mailto:)[\w.%-]+:[^\s/]{1,200}(?=@\w)")
_LINK = re.compile(r"https?://\S+", re.I)
_NAME = (
    r"(?:[\w.-]{0,40}(?:token|secret|password|passwd|signature|credentials?|(?:api|access|auth|app|secret)key)"
    r"|(?:[\w.-]{0,40}[_.-])?(?:key|pass|pwd|auth|authorization|sig|jwt))"
)
_VALUE = r"[^\s&#,\"'<>()\[\]`]++"
_PARAMETER = re.compile(rf"(?<=[?&;#])({_NAME}=)({_VALUE})", re.I)
_INNER_PARAMETER = re.compile(rf"(?<=[?&;#]){_NAME}={_VALUE}&", re.I)
_LAST_PARAMETER = re.compile(rf"[?&;#]{_NAME}={_VALUE}", re.I)


def masked(text: str) -> str:
    """Return a setting or a message with stars for each secret, even in an address that is cut or mistyped."""
    text = _LOGIN_WITHOUT_SCHEME.sub(MASK, _LOGIN.sub(MASK, text))
    return _PARAMETER.sub(rf"\g<1>{MASK}", text)


def masked_links(prose: str) -> str:
    """Mask whole web addresses only, since code in a text can look like part of one."""
    return _LINK.sub(lambda link: masked(link[0]), prose) if "://" in prose else prose


def without_login(text: str) -> str:
    return _LOGIN.sub(MASK, text).replace(f"://{MASK}@", "://")


def without_secrets(text: str) -> str:
    """Return the text with its addresses as a reader may be given them."""
    return _LAST_PARAMETER.sub("", _INNER_PARAMETER.sub("", without_login(text)))


def secrets_in(text: str) -> list[str]:
    """Return each password and token, as it is written and as a server reads it."""
    passwords = [login.partition(":")[2] or login for login in _LOGIN.findall(text)]
    tokens = [value for _, value in _PARAMETER.findall(text)]
    return [form for secret in (*passwords, *tokens) for form in (secret, unquote(secret))]


def with_path(address: str, path: str) -> str:
    """Add to an address's path, ahead of any query."""
    base, mark, query = address.partition("?")
    return f"{base.rstrip('/')}{path}{mark}{query}"
