"""Which language a text is in, as far as code can be sure."""

import re

from .counting import UNSPACED

_NAMES = {
    "ar": "Arabic", "bg": "Bulgarian", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek", "en": "English",
    "es": "Spanish", "fa": "Persian", "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi",
    "hu": "Hungarian", "id": "Indonesian", "it": "Italian", "ja": "Japanese", "ko": "Korean", "nl": "Dutch",
    "no": "Norwegian", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish",
    "th": "Thai", "tr": "Turkish", "uk": "Ukrainian", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
# The first language of each script is the one assumed for it.
_SCRIPTS = {
    ("zh", "ja"): UNSPACED, ("ru", "uk", "bg"): "\u0400-\u04ff", ("el",): "\u0370-\u03ff",
    ("ar", "fa"): "\u0600-\u06ff",
    ("he",): "\u0590-\u05ff", ("hi",): "\u0900-\u097f", ("ko",): "\uac00-\ud7af", ("th",): "\u0e00-\u0e7f",
}  # fmt: skip
_COMMON = {
    "en": "the and of that with was were it is he she you had have this",
    "fr": "le les des est une dans qui pas elle avec pour était au je vous",
    "de": "der die und nicht ist ein eine mit sich auf dem ich sie zu",
    "es": "el los las una por con pero como más había su y",
    "it": "che di non per una della gli sono più nel è anche",
    "pt": "não uma com os do da em ele ela você mas foi",
    "nl": "het een van niet dat ik zijn hij ze op voor maar",
}
_SAMPLE = 6000


def language_name(code: str) -> str:
    base = base_code(code)
    return code if base not in _NAMES else _NAMES[base] + (f" ({code})" if base != code else "")


def language_code(name: str) -> str:
    """Return the code for a language given by code or English name. An unknown one is returned as it is."""
    return next((code for code, known in _NAMES.items() if known.lower() == name.strip().lower()), name.strip())


def base_code(code: str) -> str:
    return re.split("[-_]", code.lower())[0]


def detect(text: str) -> str:
    """Return the language's code, or nothing when the text is too short or the language is not one known here."""
    middle = max(0, len(text) - _SAMPLE) // 2
    sample = text[middle : middle + _SAMPLE].lower()
    latin = re.findall("[a-zà-ɏ]+", sample)
    if not sample.isascii():
        for languages, letters in _SCRIPTS.items():
            if len(re.findall(f"[{letters}]", sample)) > 2 * len(latin):
                return "ja" if re.search("[\u3040-\u30ff]{2}", sample) else languages[0]
    common = {code: set(words.split()) for code, words in _COMMON.items()}
    (best, code), (second, _) = sorted(
        ((sum(w in c for w in latin), code) for code, c in common.items()), reverse=True
    )[:2]
    return code if best >= max(5, 2 * second, len(latin) / 10) else ""


def strays_from(text: str, language: str) -> str:
    """Return the language that the text is plainly in, if that is not the one given."""
    found, wanted = detect(text), base_code(language)
    if not found or found == wanted or wanted not in _NAMES:
        return ""
    same_script = any(found in languages and wanted in languages for languages in _SCRIPTS)
    unsure = found in _COMMON and found != "en" and wanted not in _COMMON
    return "" if same_script or unsure else found
