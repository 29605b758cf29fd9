"""Language codes, and the encoder that suits each language."""

import locale
import re

ENGLISH_ENCODER = "FacebookAI/roberta-base"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"
# Our tokens are single characters there, and XLM-R's sub-words run across them.
_ENCODERS = {
    "en": ENGLISH_ENCODER,
    "zh": "google-bert/bert-base-chinese",
    "ja": "google-bert/bert-base-multilingual-cased",
}
# `mul` is ISO 639's code for several languages.
_CODES = {name.partition("_")[0] for name in locale.locale_alias.values()} | {"la", "mul"}
LANGUAGE_REMEDY = (
    "Give its ISO 639-1 code, such as en, de, da, ja or zh; or mul for any other, or for a mix."
)


def language_of(code: str) -> str | None:
    """The language in a code such as `de`, `zh-CN` or `pt_BR`. None if it names none."""
    language = re.split("[-_]", code.strip().lower())[0]
    return language if language in _CODES else None


def encoder_for(code: str) -> str:
    """The default encoder of a language. No code is English."""
    return _ENCODERS.get(language_of(code) or "en", MULTILINGUAL_ENCODER)
