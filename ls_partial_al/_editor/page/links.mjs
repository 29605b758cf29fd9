// Edits of links. Each changes the sheet that it is given.
/** @import { Context, Link, Mention, Schema, Sheet } from "./types.mjs" */
import { inTextOrder, mentionOf, putMention, shownLabel, textOf } from "./mentions.mjs";

/** @param {Sheet} sheet @param {number} from @param {number} to */
export const linkOf = (sheet, from, to) => sheet.links.find((l) => l.from === from && l.to === to);

/** @param {Schema} schema @param {string} label */
export const isSymmetric = (schema, label) =>
  schema.links.some((rule) => rule.label === label && rule.symmetric);

/** The labels that the schema allows from one mention to another.
 * @param {Schema} schema @param {Mention} source @param {Mention} target */
export function permitted(schema, source, target) {
  const isOwn = source.isTrigger === (schema.task === "events") && !target.isTrigger;
  if (!isOwn || source === target || !source.label || !target.label) return [];
  /** @param {string[]} types @param {Mention} mention */
  const fits = (types, mention) => !types.length || types.includes(mention.label ?? "");
  return schema.links
    .filter(
      (rule) =>
        (fits(rule.sources, source) && fits(rule.targets, target)) ||
        (rule.symmetric && fits(rule.sources, target) && fits(rule.targets, source)),
    )
    .map((rule) => rule.label);
}

/** Whether a pair can be about the mention: one that is merely proposed is not stored.
 * @param {Mention} mention */
export const canBeEnd = (mention) => mention.status === "answer" || mention.isShown;

/** The mentions that a link from this one may end at, in the text's order.
 * @param {Schema} schema @param {Sheet} sheet @param {Mention} source */
export function targetsOf(schema, sheet, source) {
  const ends = sheet.mentions.filter(
    (end) => canBeEnd(end) && permitted(schema, source, end).length,
  );
  return canBeEnd(source) ? ends.sort(inTextOrder) : [];
}

/** @param {Sheet} sheet @param {number} from @param {number} to @param {Partial<Link>} fields */
export function setLink(sheet, from, to, fields) {
  /** @type {Link} */
  const link = linkOf(sheet, from, to) ?? {
    from,
    to,
    labels: [],
    status: "question",
    candidates: [],
    hasGuess: false,
    isBrought: false,
  };
  if (!sheet.links.includes(link)) sheet.links.push(link);
  return Object.assign(link, fields);
}

/** Answers a pair. A link confirms the guesses at its ends; "no link" says nothing of them.
 * @param {Schema} schema @param {Sheet} sheet @param {number} from @param {number} to
 * @param {string[]} labels */
export function putLink(schema, sheet, from, to, labels) {
  const [source, target] = [mentionOf(sheet, from), mentionOf(sheet, to)];
  const back = linkOf(sheet, to, from);
  const isBrought = linkOf(sheet, from, to)?.isBrought;
  setLink(sheet, from, to, { labels, status: "answer", isBrought: false });
  if (!labels.length) {
    if (isBrought && !back && permitted(schema, target, source).length) {
      setLink(sheet, to, from, { status: "answer" });
    }
    return;
  }
  for (const end of [source, target]) {
    const label = shownLabel(end);
    if (end.status !== "answer" && label) putMention(schema, sheet, end, label, end);
  }
  if (!back) return;
  // A symmetric link is one link, whichever way it was drawn.
  const shared = labels.filter((label) => isSymmetric(schema, label));
  back.labels = back.labels.filter((label) => !shared.includes(label));
  if (back.isBrought || (shared.length && !back.labels.length)) {
    sheet.links = sheet.links.filter((link) => link !== back);
  }
}

/** Makes a guess give way to an answer that has taken its unique label. Its pair is then asked.
 * @param {Schema} schema @param {Sheet} sheet */
export function yieldUniqueLabels(schema, sheet) {
  const answers = sheet.links.filter((link) => link.status === "answer");
  for (const link of sheet.links.filter((each) => each.status !== "answer")) {
    /** @param {string} label */
    const isTaken = (label) =>
      schema.links.some((rule) => rule.label === label && rule.unique) &&
      answers.some((answer) => answer.from === link.from && answer.labels.includes(label));
    if (link.labels.some(isTaken)) {
      Object.assign(link, { labels: [], status: "question", hasGuess: false });
    }
  }
}

/** Drops the labels that a changed mention rules out. Their pairs are asked, if they can be.
 * @param {Schema} schema @param {Sheet} sheet @param {Mention} changed */
export function fitLinks(schema, sheet, changed) {
  sheet.links = sheet.links.filter((link) => {
    if (link.from !== changed.id && link.to !== changed.id) return true;
    const allowed = permitted(schema, mentionOf(sheet, link.from), mentionOf(sheet, link.to));
    const labels = link.labels.filter((label) => allowed.includes(label));
    if (link.labels.length && !labels.length) {
      Object.assign(link, { status: "question", hasGuess: false });
    }
    link.labels = labels;
    link.candidates = link.candidates.filter((label) => allowed.includes(label));
    return allowed.length > 0;
  });
}

/** Asks about each pair of a new or corrected mention that has no answer.
 * @param {Schema} schema @param {Sheet} sheet @param {Mention} changed */
export function bringQuestions(schema, sheet, changed) {
  for (const other of sheet.mentions.filter(canBeEnd)) {
    const both = [linkOf(sheet, changed.id, other.id), linkOf(sheet, other.id, changed.id)];
    for (const link of both) if (link?.status === "guess") link.status = "question";
    const pair = [
      [changed, other],
      [other, changed],
    ].find(([a, b]) => permitted(schema, a, b).length);
    if (pair && !both.some(Boolean)) setLink(sheet, pair[0].id, pair[1].id, { isBrought: true });
  }
}

/** Finds the sources that have a unique label more than once.
 * @param {Context} context @param {Sheet} sheet @returns {{reason: string, links: Link[]}[]} */
export function linkFaults(context, sheet) {
  return context.schema.links
    .filter((rule) => rule.unique)
    .flatMap(({ label }) =>
      sheet.mentions.flatMap((source) => {
        const links = sheet.links.filter(
          (link) =>
            link.from === source.id && link.status === "answer" && link.labels.includes(label),
        );
        const reason = `“${textOf(context, source)}” can have only one ${label}.`;
        return links.length > 1 ? [{ reason, links }] : [];
      }),
    );
}
