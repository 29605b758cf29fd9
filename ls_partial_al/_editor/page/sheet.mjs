// A sheet as a whole: what is still asked, what is wrong, and what it says.
/** @import { Context, Drawing, Link, Mark, Mention, Selection, Sheet } from "./types.mjs" */
import { fitLinks, linkFaults, putLink, setLink } from "./links.mjs";
import {
  doubtWords,
  inTextOrder,
  isSame,
  markTokens,
  mentionOf,
  needsAnswer,
  overlap,
  putMention,
  remove,
  runsOf,
  textOf,
} from "./mentions.mjs";
import { treeFaults } from "./tree.mjs";
import { NO_LINK, OUTSIDE, TRIGGER, UNSURE } from "./types.mjs";

export const FORMAT_VERSION = 1;

/** @param {Sheet} sheet @param {Mention} mention */
export const isAsked = (sheet, mention) =>
  mention.status === "question" || needsAnswer(sheet, mention);

/** Every part that can be selected, mentions before links, each with whether it is asked.
 * @param {Sheet} sheet @returns {{selection: Selection, isOpen: boolean}[]} */
export function partsOf(sheet) {
  /** @param {Link} one @param {Link} other */
  const byEnds = (one, other) =>
    inTextOrder(mentionOf(sheet, one.from), mentionOf(sheet, other.from)) ||
    inTextOrder(mentionOf(sheet, one.to), mentionOf(sheet, other.to));
  /** @param {Selection} selection @param {boolean} isOpen */
  const part = (selection, isOpen) => ({ selection, isOpen });
  return [
    ...sheet.arcs.map((arc, word) => part({ type: "arc", word }, arc.status === "question")),
    ...[...sheet.mentions]
      .sort(inTextOrder)
      .map((m) => part({ type: "mention", id: m.id }, isAsked(sheet, m))),
    ...[...sheet.links]
      .sort(byEnds)
      .map(({ from, to, status }) => part({ type: "link", from, to }, status === "question")),
  ];
}

/** @param {Sheet} sheet */
export const openQuestions = (sheet) =>
  partsOf(sheet).flatMap((part) => (part.isOpen ? [part.selection] : []));

/** What keeps the sheet from being sent, each with the parts that it is about.
 * @param {Context} context @param {Sheet} sheet @returns {{reason: string, parts: Selection[]}[]} */
export function faultsOf(context, sheet) {
  return [
    ...treeFaults(context, sheet).map(({ reason, words }) => ({
      reason,
      parts: words.map((word) => /** @type {Selection} */ ({ type: "arc", word })),
    })),
    ...linkFaults(context, sheet).map(({ reason, links }) => ({
      reason,
      parts: links.map(({ from, to }) => /** @type {Selection} */ ({ type: "link", from, to })),
    })),
  ];
}

/** The first guess that must be answered before the sheet is sent, and why.
 * @param {Context} context @param {Sheet} sheet */
export function owedAnswer(context, sheet) {
  const mention = sheet.mentions.find((each) => needsAnswer(sheet, each));
  if (!mention) return null;
  const reason = `“${textOf(context, mention)}” shares words with an answer, so it needs one too.`;
  return { reason, parts: [/** @type {Selection} */ ({ type: "mention", id: mention.id })] };
}

/** Accepts all that the picture shows. A question with nothing in the picture stays open.
 * @param {Context} context @param {Sheet} sheet */
export function acceptAll(context, sheet) {
  for (const arc of sheet.arcs) arc.status = arc.head !== null ? "answer" : arc.status;
  for (const mention of [...sheet.mentions]) {
    if (!sheet.mentions.includes(mention) || mention.status === "answer") continue;
    if (mention.label) putMention(context.schema, sheet, mention, mention.label, mention);
    else remove(sheet, mention, "known");
  }
  for (const mention of sheet.mentions) fitLinks(context.schema, sheet, mention);
  for (const link of [...sheet.links]) {
    const isShown = link.hasGuess || link.isBrought;
    if (sheet.links.includes(link) && isShown && !["answer", "unsure"].includes(link.status)) {
      putLink(context.schema, sheet, link.from, link.to, link.labels);
    }
  }
  sheet.isWhole = true;
}

/** What the person has said. In a whole sheet, a question that is still open is "can't tell".
 * @param {Sheet} given @returns {Drawing} */
export function drawingOf(given) {
  const sheet = structuredClone(given);
  const { isWhole } = sheet;
  for (const mention of [...sheet.mentions]) {
    if (isWhole && mention.status !== "answer") doubtWords(sheet, mention);
  }
  /** @param {{start: number, end: number}} stretch @param {string | null} label @returns {Mark} */
  const mark = ({ start, end }, label) => [start, end, label ?? OUTSIDE];
  /** @param {number} id */
  const end = (id) => mark(mentionOf(sheet, id), mentionOf(sheet, id).label);
  /** @param {{status: string}} part */
  const isUnsure = ({ status }) => status === "unsure" || (isWhole && status !== "answer");
  return {
    format_version: FORMAT_VERSION,
    marks: [
      ...sheet.mentions
        .filter((m) => m.status === "answer")
        .sort(inTextOrder)
        .map((m) => mark(m, m.label)),
      ...runsOf(sheet, "unsure").map((run) => mark(run, UNSURE)),
      ...(isWhole ? [] : runsOf(sheet, "known")).map((run) => mark(run, OUTSIDE)),
    ],
    links: sheet.links.flatMap((link) => {
      const denial = isWhole ? [] : [NO_LINK];
      const answered = link.status !== "answer" ? [] : link.labels.length ? link.labels : denial;
      return (isUnsure(link) ? [UNSURE] : answered).map(
        (label) => /** @type {[Mark, Mark, string]} */ ([end(link.from), end(link.to), label]),
      );
    }),
    arcs: sheet.arcs.flatMap((arc, word) => {
      /** @type {[number, number, string]} */
      const said = isUnsure(arc) ? [word, 0, UNSURE] : [word, arc.head ?? 0, arc.label ?? UNSURE];
      return isUnsure(arc) || arc.status === "answer" ? [said] : [];
    }),
    isWhole,
  };
}

/** The request's sheet with a stored answer drawn on it.
 * @param {Context} context @param {Drawing} drawing @returns {Sheet} */
export function withDrawing(context, drawing) {
  const sheet = structuredClone(context.item.sheet);
  sheet.isWhole = drawing.isWhole;
  for (const [word, head, label] of drawing.arcs) {
    const said =
      label === UNSURE
        ? { head: null, label: null, status: "unsure" }
        : { head, label, status: "answer" };
    Object.assign(sheet.arcs[word], said);
  }
  const marks = drawing.marks.map(([start, end, label]) => ({ start, end, label }));
  const touched = sheet.mentions.filter(
    (m) => drawing.isWhole || marks.some((mark) => overlap(m, mark)),
  );
  let id = sheet.mentions.length;
  for (const { start, end, label } of marks) {
    markTokens(sheet, { start, end }, label === UNSURE ? "unsure" : "known");
    if (label === UNSURE || label === OUTSIDE) continue;
    const isTrigger = label.startsWith(TRIGGER);
    const free = touched.filter((m) => m.status !== "answer" && m.isTrigger === isTrigger);
    const shown =
      free.find((m) => isSame(m, { start, end })) ??
      free.find((m) => overlap(m, { start, end }) && !marks.some((mark) => isSame(m, mark)));
    const said = { start, end, label, isTrigger, status: /** @type {const} */ ("answer") };
    if (shown) Object.assign(shown, said);
    else
      sheet.mentions.push({ ...said, id: id++, candidates: [], hasGuess: false, isShown: false });
  }
  for (const mention of touched) if (mention.status !== "answer") remove(sheet, mention, null);
  for (const mention of sheet.mentions) fitLinks(context.schema, sheet, mention);
  if (drawing.isWhole) sheet.links = [];
  /** @param {Mark} mark */
  const idOf = ([start, end, label]) => {
    const there = sheet.mentions.filter(
      (m) => isSame(m, { start, end }) && m.isTrigger === label.startsWith(TRIGGER),
    );
    return (there.find((m) => m.label === label) ?? there[0])?.id;
  };
  for (const [source, target, label] of drawing.links) {
    const [from, to] = [idOf(source), idOf(target)];
    if (from === undefined || to === undefined) continue;
    const link = setLink(sheet, from, to, {});
    const earlier = link.status === "answer" ? link.labels : [];
    link.labels = label === UNSURE || label === NO_LINK ? earlier : [...earlier, label];
    link.status = label === UNSURE ? "unsure" : "answer";
  }
  // A row that was left without an answer is stored as "can't tell".
  for (const part of context.item.mode === "questions" ? [...sheet.links, ...sheet.arcs] : []) {
    const nothing = "head" in part ? { head: null, label: null } : { labels: [] };
    if (part.status === "question") Object.assign(part, nothing, { status: "unsure" });
  }
  return sheet;
}
