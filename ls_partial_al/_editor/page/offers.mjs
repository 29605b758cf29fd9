// What can be said of the selection: its guess, the answers on the digits, and all labels.
/** @import { Context, Selection, Sheet } from "./types.mjs" */
import { linkOf, permitted } from "./links.mjs";
import { mentionOf, shownLabel } from "./mentions.mjs";
import { relationKept } from "./tree.mjs";

/**
 * One answer. No labels is "none"; `head` is an arc's.
 * @typedef {{labels: string[], head?: number}} Option
 * @typedef {{guess: Option | null, digits: (Option | null)[], labels: string[]}} Offer
 */

const DIGITS = 9;

/** With few labels each has its own digit on every screen. With many, the digits are the candidates.
 * @param {string[]} all @param {string[]} allowed @param {string[]} candidates @returns {(Option | null)[]} */
function digitsFor(all, allowed, candidates) {
  const labels = all.length <= DIGITS ? all : candidates;
  return labels.map((label) => (allowed.includes(label) ? { labels: [label] } : null));
}

/** @param {Context} context @param {Sheet} sheet @param {Selection | null} selection @returns {Offer} */
export function offerFor({ schema }, sheet, selection) {
  switch (selection?.type) {
    case "words":
      return {
        guess: null,
        digits: digitsFor(schema.labels, schema.labels, []),
        labels: schema.labels,
      };
    case "mention": {
      const { hasGuess, candidates } = mentionOf(sheet, selection.id);
      const label = shownLabel(mentionOf(sheet, selection.id));
      const guess = label || hasGuess ? { labels: label ? [label] : [] } : null;
      return {
        guess,
        digits: digitsFor(schema.labels, schema.labels, candidates),
        labels: schema.labels,
      };
    }
    case "link": {
      const labels = permitted(
        schema,
        mentionOf(sheet, selection.from),
        mentionOf(sheet, selection.to),
      );
      const link = linkOf(sheet, selection.from, selection.to);
      const carried = selection.moved?.labels.filter((label) => labels.includes(label)) ?? [];
      const own = link && link.status !== "unsure" && (link.hasGuess || link.status === "answer");
      const guess = carried.length ? { labels: carried } : own ? { labels: link.labels } : null;
      const candidates = link?.candidates.length ? link.candidates : labels.slice(0, DIGITS);
      const all = schema.links.map((rule) => rule.label);
      return { guess, digits: digitsFor(all, labels, candidates), labels };
    }
    case "arc": {
      const arc = sheet.arcs[selection.word];
      const head = selection.draft ?? arc.head;
      const label = relationKept(schema, head, arc.label);
      const candidates = selection.draft === undefined ? arc.candidates : [];
      return {
        guess: head !== null && label ? { labels: [label], head } : null,
        digits: candidates.map((each) => ({ labels: [each.label], head: each.head })),
        labels: schema.labels,
      };
    }
    default:
      return { guess: null, digits: [], labels: [] };
  }
}
