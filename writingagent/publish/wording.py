"""What a book calls its own parts, in its own language."""

from ..text.language import base_code

_KEYS = (
    "chapter", "figure", "contents", "figures", "preface", "afterword", "acknowledgments", "appendix", "notes",
    "glossary", "bibliography", "index", "about-the-author", "reserved",
)  # fmt: skip
_WORDS = {
    "en": "Chapter {}|Figure {}|Contents|List of Figures|Preface|Afterword|Acknowledgments|Appendix|Notes|Glossary|"
    "Bibliography|Index|About the Author|All rights reserved.",
    "fr": "Chapitre {}|Figure {}|Table des matières|Table des figures|Préface|Postface|Remerciements|Annexe|Notes|"
    "Glossaire|Bibliographie|Index|À propos de l’auteur|Tous droits réservés.",
    "de": "Kapitel {}|Abbildung {}|Inhalt|Abbildungen|Vorwort|Nachwort|Dank|Anhang|Anmerkungen|Glossar|Literatur|"
    "Register|Zur Person|Alle Rechte vorbehalten.",
    "es": "Capítulo {}|Figura {}|Índice|Índice de figuras|Prefacio|Posfacio|Agradecimientos|Apéndice|Notas|Glosario|"
    "Bibliografía|Índice analítico|Sobre el autor|Todos los derechos reservados.",
    "it": "Capitolo {}|Figura {}|Indice|Elenco delle figure|Prefazione|Postfazione|Ringraziamenti|Appendice|Note|"
    "Glossario|Bibliografia|Indice analitico|L’autore|Tutti i diritti riservati.",
    "pt": "Capítulo {}|Figura {}|Sumário|Lista de figuras|Prefácio|Posfácio|Agradecimentos|Apêndice|Notas|Glossário|"
    "Bibliografia|Índice remissivo|Sobre o autor|Todos os direitos reservados.",
    "nl": "Hoofdstuk {}|Figuur {}|Inhoud|Lijst van figuren|Voorwoord|Nawoord|Dankwoord|Bijlage|Noten|Woordenlijst|"
    "Bibliografie|Register|Over de auteur|Alle rechten voorbehouden.",
    "pl": "Rozdział {}|Rysunek {}|Spis treści|Spis ilustracji|Przedmowa|Posłowie|Podziękowania|Dodatek|Przypisy|"
    "Słowniczek|Bibliografia|Indeks|O autorze|Wszelkie prawa zastrzeżone.",
    "ru": "Глава {}|Рисунок {}|Содержание|Список иллюстраций|Предисловие|Послесловие|Благодарности|Приложение|"
    "Примечания|Глоссарий|Библиография|Указатель|Об авторе|Все права защищены.",
    "uk": "Розділ {}|Рисунок {}|Зміст|Список ілюстрацій|Передмова|Післямова|Подяки|Додаток|Примітки|Глосарій|"
    "Бібліографія|Покажчик|Про автора|Усі права захищено.",
    "el": "Κεφάλαιο {}|Εικόνα {}|Περιεχόμενα|Κατάλογος εικόνων|Πρόλογος|Επίμετρο|Ευχαριστίες|Παράρτημα|Σημειώσεις|"
    "Γλωσσάρι|Βιβλιογραφία|Ευρετήριο|Για τον συγγραφέα|Με επιφύλαξη παντός δικαιώματος.",
    "zh": "第{}章|图 {}|目录|插图目录|前言|后记|致谢|附录|注释|术语表|参考文献|索引|关于作者|版权所有。",
    "zh-hant": "第{}章|圖 {}|目錄|插圖目錄|前言|後記|致謝|附錄|註釋|術語表|參考文獻|索引|關於作者|版權所有。",
    "ja": "第{}章|図 {}|目次|図版目次|まえがき|あとがき|謝辞|付録|注|用語集|参考文献|索引|著者について|"
    "無断転載を禁じます。",
}


def variety(language: str) -> str:
    """Return the language's base code, or `zh-hant` for traditional Chinese."""
    code = language.lower()
    return "zh-hant" if code.startswith(("zh-hant", "zh-tw", "zh-hk")) else base_code(code)


def wording(language: str) -> dict[str, str]:
    """A language that is not listed gets English headings, which the matter files can change, and bare numbers."""
    if known := _WORDS.get(variety(language)):
        return dict(zip(_KEYS, known.split("|"), strict=True))
    return wording("en") | {"chapter": "{}", "figure": "{}", "reserved": ""}
