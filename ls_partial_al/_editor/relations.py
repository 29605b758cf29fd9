"""Short reminders of what the relations of Universal Dependencies stand for."""

_DESCRIPTIONS = {
    "acl": "a clause that modifies a noun",
    "advcl": "a clause that acts as an adverb",
    "advmod": "an adverb on its verb, adjective or adverb",
    "amod": "an adjective on its noun",
    "appos": "a second name for the noun before it",
    "aux": "an auxiliary on its verb",
    "case": "a preposition or postposition on its noun",
    "cc": "a conjunction such as “and”, on the conjunct after it",
    "ccomp": "a complement clause with a subject of its own",
    "clf": "a classifier that goes with a number or a noun",
    "compound": "one part of a compound",
    "conj": "a later conjunct, on the first",
    "cop": "a copula such as “is”, on its predicate",
    "csubj": "a clause that is the subject",
    "dep": "no other relation fits",
    "det": "a determiner on its noun",
    "discourse": "an interjection, a filler or an emoticon",
    "dislocated": "a phrase moved to the edge of its clause",
    "expl": "a pronoun that fills a slot and refers to nothing",
    "fixed": "a later word of a fixed expression",
    "flat": "a later word of a name or date without a head",
    "goeswith": "the rest of a word that was split by mistake",
    "iobj": "an indirect object",
    "list": "a later item of a list, on the first",
    "mark": "a word such as “that” or “if”, on its clause",
    "nmod": "a noun phrase that modifies a noun",
    "nsubj": "a noun phrase that is the subject",
    "nummod": "a number on its noun",
    "obj": "a direct object",
    "obl": "a noun phrase that modifies a verb, adjective or adverb",
    "orphan": "a phrase whose own head is left out",
    "parataxis": "a clause set beside another with no linking word",
    "punct": "punctuation",
    "reparandum": "words that the speaker then corrects",
    "root": "the head of the sentence",
    "vocative": "the one who is addressed",
    "xcomp": "a complement that takes its subject from the clause above",
}


def description_of(relation: str) -> str | None:
    """Describes a universal relation, or a subtype by the relation that it belongs to."""
    universal, _, subtype = relation.partition(":")
    text = _DESCRIPTIONS.get(universal)
    return f"a kind of {universal}: {text}" if text and subtype else text
