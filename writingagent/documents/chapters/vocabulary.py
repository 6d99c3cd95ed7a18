"""The words by which books name their divisions."""

from .numerals import folded


def _words(text: str) -> frozenset[str]:
    return frozenset(folded(word.strip()) for word in text.split(","))


CHAPTER = _words(
    "chapter, chap, ch, stave, canto, chapitre, chant, kapitel, kapittel, capitel, gesang, capítulo, capítol, cap, "
    "capitolo, capitolul, caput, hoofdstuk, rozdział, kapitola, poglavlje, poglavje, fejezet, luku, peatükk, kafli, "
    "bölüm, bab, chương, kabanata, ĉapitro, глава, розділ, песнь, κεφάλαιο, الفصل, فصل, פרק, अध्याय, บทที่"
)
PART = _words(
    "part, book, volume, vol, act, partie, livre, tome, acte, teil, theil, buch, band, parte, libro, livro, tomo, "
    "liber, deel, boek, del, delen, bok, boken, część, księga, tom, část, díl, kniha, rész, osa, kısım, часть, том, "
    "книга, частина, μέρος, βιβλίο, الجزء, חלק, भाग"
)
HAN_CHAPTER, HAN_PART, HAN_SECTION = "章回話话장화", "卷巻部篇編编集冊册부권", "節节幕절"

# Divisions of the story itself that take no number.
UNNUMBERED = _words(
    "prologue, prolog, prólogo, prologo, proloog, prelude, prélude, пролог, πρόλογος, 楔子, 序章, 序幕, 引子, "
    "プロローグ, 프롤로그, epilogue, epilog, epílogo, epiloog, эпилог, епілог, επίλογος, 尾声, 尾聲, 終章, 终章, "
    "番外, エピローグ, 에필로그, interlude, intermezzo, interludio, zwischenspiel, интерлюдия, coda, introduction, "
    "introductory, einleitung, introducción, introduzione, introdução, inleiding, wstęp, введение, вступление, 引言, "
    "conclusion, conclusión, conclusione, conclusão, заключение"
)
_MATTER = {
    "contents": "contents, table of contents, table des matières, sommaire, inhalt, inhaltsverzeichnis, "
    "índice, sumário, sommario, contenido, inhoud, inhoudsopgave, innehåll, indhold, sisällys, spis treści, obsah, "
    "tartalom, оглавление, содержание, зміст, περιεχόμενα, 目录, 目錄, 目次, 목차, illustrations, "
    "list of illustrations, list of figures",
    "copyright": "copyright, imprint, colophon, impressum, license, licence",
    "transcription": "transcriber's note, transcriber's notes, original transcriber's notes, note du transcripteur, "
    "anmerkungen zur transkription, nota del transcriptor",
    "dedication": "dedication, dédicace, widmung, dedicatoria, dedica, посвящение, 献词, 獻詞",
    "epigraph": "epigraph, épigraphe, эпиграф",
    "preface": "preface, author's preface, translator's preface, prefatory note, author's note, foreword, "
    "avant-propos, vorwort, vorrede, prefacio, prefazione, voorwoord, przedmowa, förord, предисловие, от автора, "
    "前言, 序, 序言, 自序, まえがき",
    "afterword": "afterword, postscript, postface, nachwort, nawoord, послесловие, 后记, 後記, 跋, あとがき",
    "acknowledgments": "acknowledgments, acknowledgements, remerciements, danksagung, agradecimientos, agradecimentos, "
    "ringraziamenti, dankwoord, благодарности, 致谢, 致謝, 謝辞",
    "about-the-author": "about the author, à propos de l'auteur, über den autor, sobre el autor, об авторе, "
    "作者简介, 作者簡介",
    "glossary": "glossary, glossaire, glossar, glosario, глоссарий",
    "appendix": "appendix, appendices, annexe, appendice, anhang, apéndice, приложение, 附录, 附錄",
    "notes": "notes, footnotes, endnotes, anmerkungen, fußnoten, notas, примечания, комментарии, 注释, 註釋",
    "bibliography": "bibliography, references, works cited, bibliographie, bibliografía, literaturverzeichnis, "
    "библиография, список литературы, 参考文献, 參考文獻",
    "index": "index",
}
# What stands around the story, mapped to its kind.
MATTER = {name: kind for kind, names in _MATTER.items() for name in _words(names)}
FRONT = frozenset(["title-page", "dedication", "epigraph", "preface"])
