// Moves the selection. Nothing here changes a sheet.
/** @import { Context, Selection, Sheet, WordsSelected } from "./types.mjs" */
import { linkOf, permitted, targetsOf } from "./links.mjs";
import { inTextOrder, mentionOf, overlap, tokensIn } from "./mentions.mjs";
import { partsOf } from "./sheet.mjs";
import { Refusal } from "./types.mjs";

/** Names a selection, so that two can be compared.
 * @param {Selection | null} selection */
export function keyOf(selection) {
  switch (selection?.type) {
    case "words":
      return `words ${selection.anchor} ${selection.focus}`;
    case "mention":
      return `mention ${selection.id}`;
    case "link":
      return `link ${selection.from} ${selection.to}`;
    case "arc":
      return `arc ${selection.word}`;
    default:
      return "";
  }
}

/** @param {Sheet} sheet @param {WordsSelected} words */
export function stretchOf(sheet, { anchor, focus }) {
  return {
    start: sheet.tokens[Math.min(anchor, focus)][0],
    end: sheet.tokens[Math.max(anchor, focus)][1],
  };
}

/** @param {number} anchor @param {number} [focus] @returns {Selection} */
export const wordsAt = (anchor, focus = anchor) => ({ type: "words", anchor, focus });

/** @param {Sheet} sheet @param {{start: number, end: number}} stretch */
export function wordsOn(sheet, stretch) {
  const tokens = tokensIn(sheet.tokens, stretch);
  return wordsAt(tokens[0], tokens.at(-1));
}

/** @param {number} n @param {number} count */
const clamped = (n, count) => Math.max(0, Math.min(count - 1, n));

/** The next open question after a part, going round. Null if none is open.
 * @param {Sheet} sheet @param {Selection | null} after */
export function nextQuestion(sheet, after) {
  const parts = partsOf(sheet);
  const here = parts.findIndex((part) => keyOf(part.selection) === keyOf(after)) + 1;
  // A link's question may rest on a mention, so those come first.
  const open = [...parts.slice(here), ...parts.slice(0, here)].filter((part) => part.isOpen);
  return (open.find((part) => part.selection.type === "mention") ?? open[0])?.selection ?? null;
}

/** The next or previous open question or, if there is no other, any part.
 * @param {Sheet} sheet @param {Selection | null} selection @param {number} step */
export function tabbed(sheet, selection, step) {
  const all = partsOf(sheet);
  /** @param {{selection: Selection}} part */
  const isHere = (part) => keyOf(part.selection) === keyOf(selection);
  const hasOthers = all.some((part) => part.isOpen && !isHere(part));
  const parts = hasOthers ? all.filter((part) => part.isOpen || isHere(part)) : all;
  const here = parts.findIndex(isHere);
  return (
    parts.at(here < 0 ? Math.min(step, 0) : (here + step) % parts.length)?.selection ?? selection
  );
}

/** What ← and → visit on a sentence of mentions: each mention, and each word outside them.
 * @param {Sheet} sheet */
function stopsOf(sheet) {
  const words = sheet.tokens.map(([start, end], n) => ({ start, end, selection: wordsAt(n) }));
  const mentions = sheet.mentions.map(({ start, end, id }) => ({
    start,
    end,
    selection: /** @type {Selection} */ ({ type: "mention", id }),
  }));
  return [...mentions, ...words.filter((word) => !mentions.some((m) => overlap(m, word)))].sort(
    inTextOrder,
  );
}

/** One step forward or back: to another word or mention, or to another end for an arc or link.
 * @param {Context} context @param {Sheet} sheet @param {Selection | null} selection @param {number} step
 * @returns {Selection | null} */
export function stepped(context, sheet, selection, step) {
  const count = sheet.tokens.length;
  if (!selection) {
    const first = step > 0 ? 0 : -1;
    if (sheet.arcs.length) return { type: "arc", word: step > 0 ? 0 : count - 1 };
    return stopsOf(sheet).at(first)?.selection ?? null;
  }
  if (selection.type === "arc") {
    if (selection.draft !== undefined) return withHeadMoved(sheet, selection, step);
    return { type: "arc", word: clamped(selection.word + step, count) };
  }
  if (selection.type === "link") {
    const ends = targetsOf(context.schema, sheet, mentionOf(sheet, selection.from));
    const here = ends.findIndex((end) => end.id === selection.to);
    return ends.length
      ? { ...selection, to: ends[clamped(here + step, ends.length)].id }
      : selection;
  }
  const stops = stopsOf(sheet);
  const here = stops.findIndex((stop) => keyOf(stop.selection) === keyOf(selection));
  if (here >= 0 || selection.type === "mention")
    return stops[clamped(here + step, stops.length)].selection;
  const edge = (step > 0 ? Math.max : Math.min)(selection.anchor, selection.focus);
  const word = wordsAt(clamped(edge + step, count));
  const stretch = stretchOf(sheet, /** @type {WordsSelected} */ (word));
  // Inside a mention it goes on word by word, so that a nested one can be marked.
  const entered = stops.find(
    (stop) => overlap(stop, stretch) && !overlap(stop, stretchOf(sheet, selection)),
  );
  return entered?.selection ?? word;
}

/** The selection with the word's head moved by one, as a draft. Before the first word is the root.
 * @param {Sheet} sheet @param {import("./types.mjs").ArcSelected} selection @param {number} step
 * @returns {Selection} */
export function withHeadMoved(sheet, { word, draft }, step) {
  const now = draft ?? (sheet.arcs[word].head || word + 1);
  const next = now + step === word + 1 ? now + 2 * step : now + step;
  const fallback = now === word + 1 ? word : now;
  return { type: "arc", word, draft: next < 0 || next > sheet.arcs.length ? fallback : next };
}

/** ↑: begins a link or an arc, or turns a link round.
 * @param {Context} context @param {Sheet} sheet @param {Selection | null} selection
 * @returns {Selection | null} */
export function raised({ schema }, sheet, selection) {
  switch (selection?.type) {
    case "arc": {
      const { word } = selection;
      const beside = word + 2 <= sheet.arcs.length ? word + 2 : word;
      return {
        type: "arc",
        word,
        draft: selection.draft ?? sheet.arcs[word].head ?? beside,
        typed: "",
      };
    }
    case "words": {
      const around = sheet.mentions
        .filter((m) => overlap(m, stretchOf(sheet, selection)))
        .sort(inTextOrder)
        .at(-1);
      return around ? { type: "mention", id: around.id } : selection;
    }
    case "mention": {
      if (!schema.links.length) return selection;
      const source = mentionOf(sheet, selection.id);
      const ends = targetsOf(schema, sheet, source);
      const end = ends.find((each) => inTextOrder(each, source) > 0) ?? ends.at(-1);
      if (!end)
        throw new Refusal("No link can start at this mention and end at another of this sentence.");
      return { type: "link", from: source.id, to: end.id };
    }
    case "link": {
      const { from, to } = selection;
      if (!permitted(schema, mentionOf(sheet, to), mentionOf(sheet, from)).length) {
        throw new Refusal("No link can run the other way.");
      }
      return {
        type: "link",
        from: to,
        to: from,
        moved: selection.moved ?? linkOf(sheet, from, to),
      };
    }
    default:
      return selection;
  }
}

/** ↓: from a link to its source, from a mention to its first word, and from a word to its head.
 * @param {Sheet} sheet @param {Selection | null} selection @returns {Selection | null} */
export function lowered(sheet, selection) {
  switch (selection?.type) {
    case "arc":
      return {
        type: "arc",
        word:
          selection.draft === undefined
            ? (sheet.arcs[selection.word].head || selection.word + 1) - 1
            : selection.word,
      };
    case "link":
      return { type: "mention", id: selection.from };
    case "mention":
      return wordsAt(tokensIn(sheet.tokens, mentionOf(sheet, selection.id))[0]);
    default:
      return selection;
  }
}
