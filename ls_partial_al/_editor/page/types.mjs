// The shapes that the modules share. `_editor/sheets.py` and `_editor/drawings.py` are the other side.

/**
 * Whose word a part is. A `guess` is the model's and a `question` is asked; `earlier` was answered
 * on another screen; `answer` and `unsure` are what this person says.
 * @typedef {"guess" | "question" | "earlier" | "answer" | "unsure"} Status
 */

/**
 * Offsets count code points, and the end is exclusive.
 * @typedef {[number, number]} Extent
 */

/**
 * @typedef {object} Mention
 * @property {number} id
 * @property {number} start
 * @property {number} end
 * @property {string | null} label Null only for a question whose guess is "none", or that has none.
 * @property {boolean} isTrigger
 * @property {Status} status
 * @property {string[]} candidates
 * @property {boolean} hasGuess False hides the label of one that has no answer. Its links still go by it.
 * @property {boolean} isShown Whether the request has it, so that a pair can be about it unanswered.
 */

/**
 * An ordered pair of mentions. Without labels it is "no link".
 * @typedef {object} Link
 * @property {number} from
 * @property {number} to
 * @property {string[]} labels
 * @property {Status} status
 * @property {string[]} candidates
 * @property {boolean} hasGuess
 * @property {boolean} isBrought A question that a new mention brought. It is about both directions.
 */

/**
 * One word's head, counted from 1 with 0 for the root, and its relation.
 * @typedef {object} Arc
 * @property {number | null} head
 * @property {string | null} label
 * @property {Status} status
 * @property {{head: number, label: string}[]} candidates
 */

/**
 * All that is on the screen. It holds no text, so the browser may store it.
 * @typedef {object} Sheet
 * @property {Extent[]} tokens The words, cut where a mention's border falls inside one.
 * @property {("" | "known" | "unsure")[]} marks By token. A known one has no mention but those shown.
 * @property {Mention[]} mentions
 * @property {Link[]} links
 * @property {Arc[]} arcs
 * @property {boolean} isWhole Whether all that is not marked counts as no mention and no link.
 */

/**
 * What the person has said, as it is sent.
 * @typedef {[number, number, string]} Mark
 * @typedef {object} Drawing
 * @property {number} format_version
 * @property {Mark[]} marks
 * @property {[Mark, Mark, string][]} links
 * @property {[number, number, string][]} arcs
 * @property {boolean} isWhole
 */

/**
 * One task.
 * @typedef {object} Item
 * @property {number} task
 * @property {string} stamp
 * @property {string} text
 * @property {Extent[]} words
 * @property {string} before
 * @property {string} after
 * @property {"questions" | "correct" | "blank"} mode
 * @property {string} note
 * @property {boolean} canVouch
 * @property {Sheet} sheet
 * @property {Drawing} [drawing] The stored answer, if the task is reopened.
 * @property {number} [seconds]
 * @property {boolean} [isAnothers]
 */

/**
 * @typedef {object} LinkRule
 * @property {string} label
 * @property {string[]} sources Empty for any type.
 * @property {string[]} targets
 * @property {boolean} symmetric
 * @property {boolean} unique
 */

/**
 * @typedef {object} Schema
 * @property {"ner" | "parse" | "relations" | "events"} task
 * @property {boolean} nested Whether mentions are expected inside mentions.
 * @property {string[]} labels Types of mention, or a tree's relations.
 * @property {Record<string, string>} descriptions
 * @property {string | null} root
 * @property {LinkRule[]} links
 */

/**
 * What stays the same while a sentence is edited. `letters` are the text's code points.
 * @typedef {{schema: Schema, item: Item, letters: string[]}} Context
 */

/**
 * What the keys act on. A `draft` is a link or an arc whose end is being chosen; it is not stored.
 * @typedef {{type: "words", anchor: number, focus: number}} WordsSelected
 * @typedef {{type: "mention", id: number}} MentionSelected
 * @typedef {{type: "link", from: number, to: number, moved?: Link}} LinkSelected
 * @typedef {{type: "arc", word: number, draft?: number, typed?: string}} ArcSelected
 * @typedef {WordsSelected | MentionSelected | LinkSelected | ArcSelected} Selection
 */

/**
 * @typedef {{sheet: Sheet, selection: Selection | null}} Snapshot
 * @typedef {Snapshot & {past: Snapshot[], future: Snapshot[], message: string}} State
 */

export const TRIGGER = "trigger:";
export const OUTSIDE = "O";
export const UNSURE = "unsure";
export const NO_LINK = "?none";

/** An edit that cannot be made. Its message is for the annotator. */
export class Refusal extends Error {}
