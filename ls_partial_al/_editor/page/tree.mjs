// Edits of a dependency tree. Words count from 0; heads count from 1, and 0 is the root.
/** @import { Arc, Context, Schema, Sheet } from "./types.mjs" */

/** The relation that a word keeps under a new head. Null if it needs another.
 * @param {Schema} schema @param {number | null} head @param {string | null} label */
export function relationKept(schema, head, label) {
  if (schema.root && head === 0) return schema.root;
  return label === schema.root ? null : label;
}

/** The words of the cycle through a word, from that word on. Empty if it is in none.
 * @param {(number | null)[]} heads @param {number} word */
export function cycleThrough(heads, word) {
  const path = [word];
  for (let head = heads[word]; head && path.length <= heads.length; head = heads[head - 1]) {
    if (head - 1 === word) return path;
    path.push(head - 1);
  }
  return [];
}

/** Answers a word. A guess that contradicts the answer gives way, and its word is asked.
 * @param {Sheet} sheet @param {number} word @param {number} head @param {string} label */
export function putArc(sheet, word, head, label) {
  const { arcs } = sheet;
  const old = { ...arcs[word] };
  Object.assign(arcs[word], { head, label, status: "answer" });
  const heads = arcs.map((arc) => arc.head);
  const roots = head === 0 ? arcs.filter((arc) => arc.head === 0) : [];
  const cycle = cycleThrough(heads, word).map((member) => arcs[member]);
  /** @param {Arc} arc */
  const isGuess = (arc) => arc.status !== "answer";
  const inCycle = cycle.filter(isGuess).at(-1);
  for (const arc of [...roots.filter(isGuess), ...(inCycle ? [inCycle] : [])]) {
    // Where two words change places, the other most likely takes over the old arc.
    const { head: oldHead, label: oldLabel } = old;
    const isHeir =
      arc === inCycle && oldHead !== null && oldLabel && oldHead !== arcs.indexOf(arc) + 1;
    const others = arc.candidates.filter((each) => each.head !== arc.head);
    const candidates = isHeir ? [{ head: oldHead, label: oldLabel }, ...others] : others;
    Object.assign(arc, { head: null, label: null, status: "question", candidates });
  }
}

/** Finds the answers that no tree can hold together.
 * @param {Context} context @param {Sheet} sheet @returns {{reason: string, words: number[]}[]} */
export function treeFaults(context, sheet) {
  const heads = sheet.arcs.map((arc) => (arc.status === "answer" ? arc.head : null));
  /** @param {number[]} words @param {string} joint */
  const named = (words, joint) =>
    words.map((n) => `“${context.letters.slice(...sheet.tokens[n]).join("")}”`).join(joint);
  const faults = heads.flatMap((_, word) => {
    const words = cycleThrough(heads, word);
    const reason = `The heads run in a circle: ${named([...words, word], " → ")}.`;
    return words.length && word === Math.min(...words) ? [{ reason, words }] : [];
  });
  const roots = heads.flatMap((head, word) => (head === 0 ? [word] : []));
  if (roots.length > 1) {
    faults.push({
      reason: `A tree has one root, but ${named(roots, " and ")} are roots.`,
      words: roots,
    });
  }
  return faults;
}
