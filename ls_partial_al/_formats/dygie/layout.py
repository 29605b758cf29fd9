"""The keys of a DyGIE++ document, and where its sentences keep those that are not read."""

LAYERS = ("ner", "relations", "events")
# DyGIE++ ignores keys that start with an underscore.
SENTENCE_IDS = "_sentence_ids"
DOCUMENT_KEYS = (
    "doc_key",
    "sentences",
    SENTENCE_IDS,
    *LAYERS,
    *(f"predicted_{layer}" for layer in LAYERS),
)

# Keys of the first sentence's `extra`. Coreference chains hold only while the lengths do.
KEPT_KEY = "dygie"
LENGTHS_KEY = "dygie_lengths"


def default_id(document: object, position: int) -> str:
    return f"{document}-{position}"
