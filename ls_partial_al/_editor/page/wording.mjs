// What the page tells the annotator.
/** @import { Context, Selection, Sheet, State } from "./types.mjs" */
/** @import { Option } from "./offers.mjs" */
import { linkOf } from "./links.mjs";
import { mentionOf, textOf } from "./mentions.mjs";
import { captionOf } from "./search.mjs";
import { stretchOf } from "./selection.mjs";
import { faultsOf, openQuestions } from "./sheet.mjs";

const FROM_BLANK = {
  ner: "Mark every entity. What you leave unmarked counts as none.",
  parse: "Give each word its head and relation.",
  relations: "Mark every entity, then the links between them. What you leave out counts as none.",
  events:
    "Mark every trigger and entity, then each event's arguments. What you leave out counts as none.",
};

/** Quotes users' text, kept apart from the direction of the words around it.
 * @param {string} text */
const quoted = (text) => `“\u2068${text.length > 60 ? `${text.slice(0, 60)}…` : text}\u2069”`;

/** What is asked of the sentence as a whole, and how the banner looks.
 * @param {Context} context @param {Sheet} sheet @returns {[string, string]} */
export function taskLine(context, sheet) {
  const [fault] = faultsOf(context, sheet);
  if (fault) return [`⚠ ${fault.reason}`, "fault"];
  const open = openQuestions(sheet).length;
  const { mode } = context.item;
  if (mode === "correct" && !sheet.isWhole) {
    return [
      `Correct the guess${open ? "; “?” is where the model is unsure" : ""}. Enter confirms ${context.schema.task === "parse" ? "the whole tree" : "all that you see, and that nothing is missing"}.`,
      "whole",
    ];
  }
  if (mode === "blank" && (open || context.schema.task !== "parse")) {
    const left = open ? ` ${open} open.` : "";
    const nesting = context.schema.nested ? " Mark mentions inside mentions too." : "";
    return [`${FROM_BLANK[context.schema.task]}${nesting}${left} Enter sends.`, "whole"];
  }
  if (open)
    return [
      `${open > 1 ? `${open} questions are` : "One question is"} open${sheet.links.some((link) => link.isBrought) ? ", and Tab shows each" : ", marked with “?”"}. Grey guesses need nothing.`,
      "open",
    ];
  return [
    sheet.isWhole
      ? "All that you see is your answer, and nothing is missing. Enter sends."
      : "No question is open. Enter sends.",
    "done",
  ];
}

/** The question about the selection, and the keys that move it.
 * @param {Context} context @param {State} state @returns {[string, string]} */
export function selectionLine(context, { sheet, selection }) {
  const hasLinks = context.schema.links.length > 0;
  switch (selection?.type) {
    case "words":
      return [
        `What is ${quoted(textOf(context, stretchOf(sheet, selection)))}?`,
        "← → move · Shift+← → or a drag takes more words",
      ];
    case "mention": {
      const inside = context.schema.nested ? " · ↓ or a drag selects words inside it" : "";
      const link = hasLinks ? " · ↑ or a drag from its label starts a link" : "";
      return [
        `What is ${quoted(textOf(context, mentionOf(sheet, selection.id)))}?`,
        `Shift+← → moves its end, Ctrl+← → its start, or drag a knob${inside}${link}`,
      ];
    }
    case "link": {
      const [from, to] = [selection.from, selection.to].map((id) =>
        quoted(textOf(context, mentionOf(sheet, id))),
      );
      const isBrought = linkOf(sheet, selection.from, selection.to)?.isBrought;
      const question =
        context.schema.task === "events"
          ? `What is the role of ${to} in ${from}?`
          : `Which link runs from ${from} to ${to}?`;
      const turn =
        context.schema.task === "events"
          ? ""
          : ` · ↑ turns it round${isBrought ? " · 0 is for both ways" : ""}`;
      return [question, `← → another end · Shift+← → moves this link${turn}`];
    }
    case "arc": {
      const word = wordCaption(context, sheet, selection.word + 1);
      if (selection.draft !== undefined) {
        return [
          `What is the relation of ${word} to ${wordCaption(context, sheet, selection.draft)}?`,
          "← → or a word's number: another head · Esc leaves it",
        ];
      }
      const number = sheet.arcs[selection.word].candidates.length
        ? "↑ and its number"
        : "its number";
      return [
        `What is the head of ${word}?`,
        `Another head: Shift+← →, ${number}, or drag from the word to its head`,
      ];
    }
    default:
      return ["Nothing is selected.", "Tab, → or a click selects"];
  }
}

/** @param {Context} context @param {Sheet} sheet @param {number} number From 1; 0 is the root. */
function wordCaption(context, sheet, number) {
  if (!number) return "the root";
  const [start, end] = sheet.tokens[number - 1];
  return `${quoted(textOf(context, { start, end }))} (${number})`;
}

/** @param {Context} context @param {Sheet} sheet @param {Selection} selection @param {Option} option */
export function optionCaption(context, sheet, selection, { labels, head }) {
  const named =
    labels.map(captionOf).join(", ") || (selection.type === "link" ? "no link" : "none");
  return head ? `${named} of ${wordCaption(context, sheet, head)}` : named;
}

/** What a label means and, for a link, which types it may join.
 * @param {Context} context @param {string} label @param {boolean} isLink */
export function descriptionOf({ schema }, label, isLink) {
  const rule = isLink && schema.links.find((each) => each.label === label);
  const key = rule ? `link:${label}` : label;
  const meaning = Object.hasOwn(schema.descriptions, key) ? schema.descriptions[key] : "";
  if (!rule || (!rule.sources.length && !rule.targets.length && !rule.unique)) return meaning;
  /** @param {string[]} types */
  const named = (types) => types.map(captionOf).join(", ") || "any";
  const ends = `${named(rule.sources)} ${rule.symmetric ? "↔" : "→"} ${named(rule.targets)}`;
  const limits = rule.unique ? `${ends}; at most one for each start` : ends;
  return meaning ? `${limits}. ${meaning}` : limits;
}

/** @typedef {{today: number, state: string, percent: number | null, open: number, guidelines?: string, labels?: string}} Progress */

/** What the campaign is doing, in a few words.
 * @param {Progress} progress */
export function activityOf({ state, percent, open }) {
  if (state === "training") return `the model is learning${percent ? ` (${percent}%)` : ""}`;
  if (state === "selecting") return "the model is choosing sentences";
  if (state === "done") return "the campaign is complete";
  if (state === "waiting") return `${open} in the queue`;
  return "the backend needs attention";
}

/** Why there is no sentence.
 * @param {Progress | null} progress */
export function whyEmpty(progress) {
  const wakes = "This page goes on by itself when there is one.";
  if (!progress) return `There is no sentence for you just now. ${wakes}`;
  if (progress.state === "done") return "Nothing is left to ask. Thank you.";
  if (["training", "selecting"].includes(progress.state))
    return `There is no sentence yet: ${activityOf(progress)}. ${wakes}`;
  if (progress.state !== "waiting")
    return `The backend is not preparing sentences. Please tell whoever runs the campaign. ${wakes}`;
  return `There is no sentence for you just now: ${progress.open ? "other people have the open ones" : "the next are on their way"}. ${wakes}`;
}
