// Says what the picture of a sheet holds: boxes with tags, and arrows between them.
/** @import { Context, Selection, Sheet } from "./types.mjs" */
import { isSymmetric, linkOf } from "./links.mjs";
import { runsOf, shownLabel, tokensIn } from "./mentions.mjs";
import { captionOf } from "./search.mjs";
import { keyOf, wordsAt } from "./selection.mjs";
import { faultsOf, isAsked } from "./sheet.mjs";

/**
 * `part` is what a click selects, and `looks` are its CSS classes.
 * @typedef {{part: Selection, first: number, last: number, tag: string, looks: string[], hue: number}} BoxFigure
 * @typedef {{part: Selection, from: number | null, to: number, label: string, looks: string[]}} ArrowFigure
 * @typedef {{boxes: BoxFigure[], arrows: ArrowFigure[], draft: {from: number | null, to: number, label?: string} | null}} Figures
 */

const CANT_TELL = "can't tell";

/** A label's hue. It keeps away from the orange of a question and the red of a fault.
 * @param {string[]} labels @param {string | null} label */
export const hueOf = (labels, label) =>
  Math.round(100 + ((0.52 + labels.indexOf(label ?? "") * 0.618) % 1) * 230);

/** Of `Conflict:Attack` the second half is tag enough, if no other label ends so.
 * @param {string[]} labels @param {string} label */
function shortCaption(labels, label) {
  /** @param {string} each */
  const short = (each) => captionOf(each).replace(/^⚡.*:(?=.)/, "⚡");
  return labels.filter((each) => short(each) === short(label)).length > 1
    ? captionOf(label)
    : short(label);
}

/** A part's label, with the signs that do not depend on colour.
 * @param {string} label @param {string} status @param {boolean} isFaulty */
function signed(label, status, isFaulty) {
  if (status === "unsure") return CANT_TELL;
  return `${isFaulty ? "⚠ " : ""}${label}${status === "question" ? "?" : ""}`;
}

/** @param {Context} context @param {Sheet} sheet @param {Selection | null} selection @returns {Figures} */
export function figuresOf(context, sheet, selection) {
  const faulty = new Set(faultsOf(context, sheet).flatMap((fault) => fault.parts.map(keyOf)));
  /** @param {Selection} part @param {string} label @param {string} status */
  const styled = (part, label, status) => {
    const isFaulty = faulty.has(keyOf(part));
    const looks = [
      status,
      ...(isFaulty ? ["fault"] : []),
      ...(keyOf(part) === keyOf(selection) ? ["selected"] : []),
    ];
    return { part, text: signed(label, status, isFaulty), looks };
  };
  return sheet.arcs.length
    ? treeFigures(sheet, selection, styled)
    : mentionFigures(context, sheet, selection, styled);
}

/** @typedef {(part: Selection, label: string, status: string) => {part: Selection, text: string, looks: string[]}} Styled */

/** A word's relation stands on the word, so that no two labels can meet.
 * @param {Sheet} sheet @param {Selection | null} selection @param {Styled} styled @returns {Figures} */
function treeFigures(sheet, selection, styled) {
  const parts = sheet.arcs.map((arc, word) =>
    styled({ type: "arc", word }, arc.label ?? "", arc.status),
  );
  const boxes = parts.map(({ part, text, looks }, word) => ({
    part,
    first: word,
    last: word,
    tag: text,
    looks,
    hue: 215,
  }));
  const arrows = sheet.arcs.flatMap(({ head }, word) => {
    const { part, looks } = parts[word];
    return head === null
      ? []
      : [{ part, from: head ? head - 1 : null, to: word, label: "", looks }];
  });
  const isDraft = selection?.type === "arc" && selection.draft !== undefined;
  const draft = isDraft
    ? { from: selection.draft ? selection.draft - 1 : null, to: selection.word }
    : null;
  return { boxes, arrows, draft };
}

/** @param {Context} context @param {Sheet} sheet @param {Selection | null} selection @param {Styled} styled
 * @returns {Figures} */
function mentionFigures({ schema, item }, sheet, selection, styled) {
  /** @param {{start: number, end: number}} stretch */
  const endsOf = (stretch) => {
    const tokens = tokensIn(sheet.tokens, stretch);
    return { first: tokens[0], last: tokens[tokens.length - 1] };
  };
  const boxes = sheet.mentions.map((mention) => {
    const shown = shownLabel(mention);
    const label = shown ? shortCaption(schema.labels, shown) : mention.hasGuess ? "none" : "";
    const status = isAsked(sheet, mention) ? "question" : mention.status;
    const { part, text, looks } = styled({ type: "mention", id: mention.id }, label, status);
    return { part, ...endsOf(mention), tag: text, looks, hue: hueOf(schema.labels, mention.label) };
  });
  // In a whole sheet every bare word is "none", and saying so would hide the mentions.
  for (const mark of /** @type {const} */ (["known", "unsure"])) {
    for (const run of mark === "known" && sheet.isWhole ? [] : runsOf(sheet, mark)) {
      const { first, last } = endsOf(run);
      const [tag, look] = mark === "known" ? ["none", "denied"] : [CANT_TELL, "unsure"];
      boxes.push({ part: wordsAt(first, last), first, last, tag, looks: [look], hue: 0 });
    }
  }
  /** @param {number} id */
  const boxOf = (id) => sheet.mentions.findIndex((mention) => mention.id === id);
  /** @param {import("./types.mjs").Link | undefined} link */
  const isDenied = (link) => link?.status === "answer" && !link.labels.length;
  const arrows = sheet.links.flatMap((link) => {
    const { from, to, labels, status } = link;
    const isSelected = keyOf({ type: "link", from, to }) === keyOf(selection);
    const isDeniedBothWays = isDenied(link) && isDenied(linkOf(sheet, to, from));
    const isTwin =
      isDeniedBothWays &&
      (keyOf({ type: "link", from: to, to: from }) === keyOf(selection) ||
        (from > to && !isSelected));
    // There may be many pairs that are only perhaps linked. The selected one is drawn, as a draft.
    const isPerhaps =
      item.mode === "correct" && status === "question" && link.hasGuess && !labels.length;
    if (link.isBrought || isPerhaps || isTwin || (isDenied(link) && sheet.isWhole && !isSelected))
      return [];
    const label = labels.join(", ") || (link.hasGuess || status === "answer" ? "no link" : "");
    const { part, text, looks } = styled({ type: "link", from, to }, label, status);
    if (isDenied(link)) looks[0] = "denied";
    if (isDeniedBothWays || (labels.length && labels.every((each) => isSymmetric(schema, each))))
      looks.push("undirected");
    return [{ part, from: boxOf(from), to: boxOf(to), label: text, looks }];
  });
  const isDraft =
    selection?.type === "link" && !arrows.some((arrow) => arrow.looks.includes("selected"));
  return {
    boxes,
    arrows,
    draft: isDraft
      ? {
          from: boxOf(selection.from),
          to: boxOf(selection.to),
          label: linkOf(sheet, selection.from, selection.to)?.hasGuess ? "no link?" : "?",
        }
      : null,
  };
}
