// Finds labels by letters of their names.
import { TRIGGER } from "./types.mjs";

/** A label as people see it.
 * @param {string} label */
export const captionOf = (label) =>
  label.startsWith(TRIGGER) ? `⚡${label.slice(TRIGGER.length)}` : label;

/** @param {string} text */
const lettersOf = (text) => [...text.toLowerCase()];

/** @param {string} label */
const nameOf = (label) => (label.startsWith(TRIGGER) ? label.slice(TRIGGER.length) : label);

/** How badly a name fits the letters typed, which it must hold in order. Null if it does not.
 * @param {string} name @param {string[]} typed */
function misfit(name, typed) {
  const [asWritten, letters] = [[...name], [...name].map((letter) => letter.toLowerCase())];
  /** @param {number} at */
  const opensPart = (at) =>
    !/[\p{L}\p{N}]/u.test(letters[at - 1] ?? "") ||
    (asWritten[at] !== letters[at] && asWritten[at - 1] === letters[at - 1]);
  /** By position: the least cost of the letters so far, with the last one there. */
  let costs = new Map([[-1, 0]]);
  for (const letter of typed) {
    const next = new Map();
    letters.forEach((own, at) => {
      const ways = [...costs].filter(([before]) => own === letter && before < at);
      const each = ways.map(
        ([before, cost]) => cost + (before === at - 1 ? 0 : opensPart(at) ? 1 : 2),
      );
      if (each.length) next.set(at, Math.min(...each));
    });
    costs = next;
  }
  return costs.size ? Math.min(...costs.values()) : null;
}

/** The labels that hold the letters typed, the best first: by fit, then by length, then as given.
 * @param {string[]} labels @param {string} query */
export function matches(labels, query) {
  const typed = lettersOf(query.replace(/\s/g, ""));
  return labels
    .map((label) => ({ label, cost: misfit(nameOf(label), typed), length: nameOf(label).length }))
    .filter(({ cost }) => cost !== null)
    .sort((one, other) => Number(one.cost) - Number(other.cost) || one.length - other.length)
    .map(({ label }) => label);
}

/** For each label, the fewest of its letters that put it first. A label may have none.
 * @param {string[]} labels @returns {Map<string, string>} */
export function shortcuts(labels) {
  const found = new Map();
  for (const label of labels) {
    const letters = lettersOf(nameOf(label));
    /** Subsequences that begin with a letter, the shorter and earlier first. */
    let tries = letters.flatMap((letter, at) =>
      /\p{L}/u.test(letter) && !at ? [{ query: letter, at }] : [],
    );
    for (let length = 1; length <= 4 && !found.has(label); length++) {
      const best = tries.find(({ query }) => matches(labels, query)[0] === label);
      if (best) found.set(label, best.query);
      tries = tries.flatMap(({ query, at }) =>
        letters.flatMap((letter, next) =>
          next > at && /[\p{L}\p{N}]/u.test(letter) ? [{ query: query + letter, at: next }] : [],
        ),
      );
    }
  }
  return found;
}
