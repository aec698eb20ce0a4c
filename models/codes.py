"""BCP 47 tags for the labels that name a language."""

from collections.abc import Iterable
from functools import lru_cache

from firstlang.models.sample import label_key

_LANGUAGES = """
af Afrikaans; am Amharic; ar Arabic ARA; as Assamese; az Azerbaijani Azeri; be Belarusian; bg Bulgarian;
bn Bengali Bangla BEN; bo Tibetan; bs Bosnian; ca Catalan; cs Czech; cy Welsh; da Danish; de German GER DEU;
el Greek; en English ENG; es Spanish Castilian SPA; et Estonian; eu Basque; fa Persian Farsi; fi Finnish;
fil Filipino; fr French FRE FRA; ga Irish; gl Galician; gu Gujarati; ha Hausa; he Hebrew; hi Hindi HIN;
hr Croatian; hu Hungarian; hy Armenian; id Indonesian; ig Igbo; is Icelandic; it Italian ITA; ja Japanese JPN;
jv Javanese; ka Georgian; kab Kabyle; kk Kazakh; km Khmer; kn Kannada; ko Korean KOR; ku Kurdish; ky Kyrgyz;
lb Luxembourgish; lo Lao; lt Lithuanian; lv Latvian; mg Malagasy; mk Macedonian; ml Malayalam; mn Mongolian;
mr Marathi; ms Malay; mt Maltese; my Burmese; ne Nepali; nl Dutch Flemish; no Norwegian; om Oromo; or Odia Oriya;
pa Punjabi; pl Polish; prs Dari; ps Pashto; pt Portuguese; qu Quechua; ro Romanian; ru Russian; rw Kinyarwanda;
sd Sindhi; si Sinhala Sinhalese; sk Slovak; sl Slovenian Slovene; sn Shona; so Somali; sq Albanian; sr Serbian;
sv Swedish; sw Swahili Kiswahili; ta Tamil; te Telugu TEL; tg Tajik; th Thai; ti Tigrinya; tk Turkmen; tl Tagalog;
tr Turkish TUR; tt Tatar; ug Uyghur; uk Ukrainian; ur Urdu; uz Uzbek; vi Vietnamese; wo Wolof; xh Xhosa; yi Yiddish;
yo Yoruba; yue Cantonese; zh Chinese Mandarin CHI ZHO; zu Zulu
"""
# Two-letter labels are left alone: INLI's BE is Bengali, and BCP 47's is Belarusian.
_TAGS = {name.casefold(): tag for tag, *names in map(str.split, _LANGUAGES.split(";")) for name in names}


def codes_of(labels: Iterable[str]) -> dict[str, str]:
    return dict(_codes(tuple(labels)))


@lru_cache(256)
def _codes(labels: tuple[str, ...]) -> dict[str, str]:
    return {label: _TAGS[key] for label in labels if (key := label_key(label)) in _TAGS}
