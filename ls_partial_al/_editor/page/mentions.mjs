// Edits of mentions. Each changes the sheet that it is given.
/** @import { Context, Extent, Mention, Schema, Sheet } from "./types.mjs" */
import { Refusal, TRIGGER } from "./types.mjs";

/** @typedef {{start: number, end: number}} Stretch */

/** @param {Stretch} one @param {Stretch} other */
export const overlap = (one, other) => one.start < other.end && other.start < one.end;

/** @param {Stretch} outer @param {Stretch} inner */
export const holds = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;

/** @param {Stretch} one @param {Stretch} other */
export const isSame = (one, other) => one.start === other.start && one.end === other.end;

/** @param {Stretch} one @param {Stretch} other */
export const inTextOrder = (one, other) => one.start - other.start || other.end - one.end;

/** @param {Sheet} sheet @param {number} id */
export function mentionOf(sheet, id) {
  return /** @type {Mention} */ (sheet.mentions.find((mention) => mention.id === id));
}

/** The label that the picture shows, if any.
 * @param {Mention} mention */
export const shownLabel = ({ status, hasGuess, label }) =>
  status === "answer" || hasGuess ? label : null;

/** The numbers of the tokens that share a letter with a stretch.
 * @param {Extent[]} tokens @param {Stretch} stretch */
export function tokensIn(tokens, stretch) {
  return tokens.flatMap(([start, end], n) => (overlap({ start, end }, stretch) ? [n] : []));
}

/** @param {Context} context @param {Stretch} stretch */
export const textOf = (context, stretch) =>
  context.letters.slice(stretch.start, stretch.end).join("");

/** Cuts the tokens at a stretch's borders, and marks those in it.
 * @param {Sheet} sheet @param {Stretch} stretch @param {"known" | "unsure"} mark */
export function markTokens(sheet, stretch, mark) {
  for (const border of [stretch.start, stretch.end]) {
    const n = sheet.tokens.findIndex(([start, end]) => start < border && border < end);
    if (n >= 0) {
      const [start, end] = sheet.tokens[n];
      sheet.tokens.splice(n, 1, [start, border], [border, end]);
      sheet.marks.splice(n, 0, sheet.marks[n]);
    }
  }
  for (const n of tokensIn(sheet.tokens, stretch)) sheet.marks[n] = mark;
}

/** Takes a mention and its links off the sheet, and marks its words.
 * @param {Sheet} sheet @param {Mention} gone @param {"known" | "unsure" | null} mark */
export function remove(sheet, gone, mark) {
  if (mark) markTokens(sheet, gone, mark);
  sheet.mentions = sheet.mentions.filter((mention) => mention !== gone);
  sheet.links = sheet.links.filter((link) => link.from !== gone.id && link.to !== gone.id);
}

/**
 * Gives a stretch a label, as a new mention or in place of `old`. Returns the mention.
 *
 * It replaces the guesses of its kind that it newly touches, and the rest of their words become
 * "none". Answers may nest, but not cross. In a nested schema, so may an answer and a guess.
 * @param {Schema} schema @param {Sheet} sheet @param {Stretch} stretch @param {string} label
 * @param {Mention} [old]
 */
export function putMention(schema, sheet, stretch, label, old) {
  const isTrigger = label.startsWith(TRIGGER);
  const replaced = sheet.mentions.filter((other) => {
    if (other === old || other.isTrigger !== isTrigger || !overlap(other, stretch)) return false;
    const nests = holds(other, stretch) !== holds(stretch, other);
    const mayNest = schema.nested || other.status === "answer" || (old && overlap(other, old));
    return !(nests && mayNest);
  });
  // The links of a guess go to the mention that takes its place.
  const heir = old ?? replaced.find((other) => other.label) ?? replaced[0];
  for (const other of replaced) if (other !== heir) remove(sheet, other, "known");
  const id = Math.max(-1, ...sheet.mentions.map((mention) => mention.id)) + 1;
  const mention = heir ?? {
    ...stretch,
    id,
    label,
    isTrigger,
    status: "answer",
    candidates: [],
    hasGuess: false,
    isShown: false,
  };
  if (!heir) sheet.mentions.push(mention);
  markTokens(sheet, mention, "known");
  markTokens(sheet, stretch, "known");
  return Object.assign(mention, {
    start: stretch.start,
    end: stretch.end,
    label,
    isTrigger,
    status: "answer",
  });
}

/** Says that some words are in no mention. The mentions that lie on them go.
 * @param {Sheet} sheet @param {Stretch} stretch */
export function denyWords(sheet, stretch) {
  for (const mention of sheet.mentions.filter((each) => overlap(each, stretch))) {
    remove(sheet, mention, "known");
  }
  markTokens(sheet, stretch, "known");
}

/** Says "can't tell" of some words, and so of every mention that shares a word with them.
 * @param {Sheet} sheet @param {Stretch} stretch */
export function doubtWords(sheet, stretch) {
  markTokens(sheet, stretch, "unsure");
  for (const mention of sheet.mentions.filter((each) => overlap(each, stretch))) {
    if (!sheet.mentions.includes(mention)) continue;
    remove(sheet, mention, null);
    doubtWords(sheet, mention);
  }
}

/** Proposes a mention's label for the other places where its words stand.
 * @param {Context} context @param {Sheet} sheet @param {Mention} mention */
export function proposeRepeats(context, sheet, mention) {
  const text = textOf(context, mention);
  const ends = new Set(sheet.tokens.map(([, end]) => end));
  for (const [start] of sheet.tokens) {
    const place = { start, end: start + mention.end - mention.start };
    if (!ends.has(place.end) || textOf(context, place) !== text) continue;
    if (tokensIn(sheet.tokens, place).some((n) => sheet.marks[n])) continue;
    const there = sheet.mentions.filter((other) => overlap(other, place));
    const proposal = { label: mention.label, isTrigger: mention.isTrigger, hasGuess: true };
    if (!there.length) {
      const id = Math.max(...sheet.mentions.map((each) => each.id)) + 1;
      sheet.mentions.push({
        ...place,
        ...proposal,
        id,
        status: "question",
        candidates: [],
        isShown: false,
      });
    } else if (there.length === 1 && isSame(there[0], place) && there[0].status !== "earlier") {
      const [guess] = there;
      // A guess with links keeps its label, which they depend on.
      const isLinked = sheet.links.some((link) => link.from === guess.id || link.to === guess.id);
      if (guess.label !== mention.label && guess.isTrigger === mention.isTrigger && !isLinked) {
        Object.assign(guess, proposal, { status: "question", isShown: false });
      }
    }
  }
}

/** Whether a guess lies on words that have an answer. They cannot be stored without one for it.
 * @param {Sheet} sheet @param {Mention} mention */
export function needsAnswer(sheet, mention) {
  const isOnKnown = tokensIn(sheet.tokens, mention).some((n) => sheet.marks[n] === "known");
  return mention.status !== "answer" && isOnKnown;
}

/** Refuses two mentions that a link could not tell apart: its ends are stored as whole words.
 * @param {Context} context @param {Sheet} sheet */
export function checkLinkable(context, sheet) {
  for (const [start, end] of context.item.words) {
    const word = { start, end };
    for (const isTrigger of [false, true]) {
      const on = sheet.mentions.filter((m) => m.isTrigger === isTrigger && overlap(m, word));
      if (on.length > 1 && !on.every((mention) => holds(mention, word))) {
        throw new Refusal(`“${textOf(context, word)}” cannot be split between two mentions.`);
      }
    }
  }
}

/** The stretches of tokens that have a mark, and no mention on them.
 * @param {Sheet} sheet @param {"known" | "unsure"} mark @returns {Stretch[]} */
export function runsOf(sheet, mark) {
  /** @type {Stretch[]} */
  const runs = [];
  let goesOn = false;
  sheet.tokens.forEach(([start, end], n) => {
    const isIn = sheet.marks[n] === mark && !sheet.mentions.some((m) => overlap(m, { start, end }));
    if (isIn && goesOn) runs[runs.length - 1].end = end;
    else if (isIn) runs.push({ start, end });
    goesOn = isIn;
  });
  return runs;
}
