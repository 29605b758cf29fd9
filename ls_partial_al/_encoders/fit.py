"""Whether an encoder knows a text's language, going by how it cuts the words. It needs no torch."""

from collections.abc import Iterable
from pathlib import Path

from ls_partial_al._config.languages import encoder_for
from ls_partial_al._config.settings import TrainingSettings
from ls_partial_al._data.sentence import Sentence, first_tokens
from ls_partial_al._errors import log

_FILE = "tokenizer.json"
_SAMPLE_TOKENS, _LEAST_WORDS = 5000, 50
# Sub-words for a word, and the share of the words that the encoder does not know.
_MOST_PIECES, _MOST_UNKNOWN = 1.5, 0.1
# A vocabulary of this size is for many languages, and cuts some of them fine by design.
_MULTILINGUAL_VOCABULARY = 100_000


def misfit(settings: TrainingSettings, sentences: Iterable[Sentence]) -> tuple[str, str] | None:
    """The cause and the remedy, if the encoder fits these sentences badly."""
    from huggingface_hub import try_to_load_from_cache
    from tokenizers import Tokenizer

    name = settings.encoder
    if settings.language and name == encoder_for(settings.language):
        return None
    # Names and numbers are cut up in any language.
    sample = (word for each in first_tokens(sentences, _SAMPLE_TOKENS) for word in each.words)
    words = [word for word in sample if word[0].isalpha() and word == word.lower()]
    is_folder = Path(name).is_absolute() or Path(name).is_dir()
    file = Path(name, _FILE) if is_folder else try_to_load_from_cache(name, _FILE)
    if len(words) < _LEAST_WORDS or not (isinstance(file, str | Path) and Path(file).is_file()):
        return None
    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.no_padding()
    encoded = tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False)
    pieces = [piece for each in encoded for piece in each.tokens if piece not in ("▁", "Ġ")]
    unknown = sum(piece in ("[UNK]", "<unk>") for piece in pieces) / len(words)
    is_cut_up = len(pieces) > _MOST_PIECES * len(words)
    if unknown > _MOST_UNKNOWN:
        sign = f"it does not know {unknown:.0%} of the words"
    elif is_cut_up and tokenizer.get_vocab_size() < _MULTILINGUAL_VOCABULARY:
        sign = f"it cuts a word into {len(pieces) / len(words):.1f} sub-words, where 1.2 is usual"
    else:
        return None
    return (
        f"the encoder {name} seems to be for another language than that of the corpus: {sign}.",
        "Start again with --language and the language's code, such as de or zh, and no --encoder. "
        "Or, to keep a campaign's answers, set `language` in its campaign.toml and delete the "
        "line `encoder`.",
    )


def warn_of_misfit(settings: TrainingSettings, sentences: Iterable[Sentence]) -> None:
    """Logs a warning if the encoder fits these sentences badly."""
    if found := misfit(settings, sentences):
        log.warning("%s\n%s", *found)
