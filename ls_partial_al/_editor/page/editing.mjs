// The editor without its screen: a state, and what each command makes of it. All of it is pure.
/** @import { Context, Mention, Selection, Sheet, State } from "./types.mjs" */
/** @import { Option } from "./offers.mjs" */
import {
  bringQuestions,
  canBeEnd,
  fitLinks,
  linkOf,
  permitted,
  putLink,
  setLink,
  yieldUniqueLabels,
} from "./links.mjs";
import {
  checkLinkable,
  denyWords,
  doubtWords,
  isSame,
  mentionOf,
  overlap,
  proposeRepeats,
  putMention,
  remove,
  shownLabel,
} from "./mentions.mjs";
import { offerFor } from "./offers.mjs";
import {
  lowered,
  nextQuestion,
  raised,
  stepped,
  stretchOf,
  tabbed,
  withHeadMoved,
  wordsAt,
  wordsOn,
} from "./selection.mjs";
import { acceptAll, faultsOf, openQuestions, owedAnswer, withDrawing } from "./sheet.mjs";
import { putArc, relationKept } from "./tree.mjs";
import { Refusal } from "./types.mjs";

/**
 * @typedef {{name: "accept" | "none" | "unsure" | "allRight" | "undo" | "redo" | "up" | "down" | "cancel"}
 *   | {name: "digit", digit: number}
 *   | {name: "label", label: string, isAdded?: boolean}
 *   | {name: "step" | "tab", step: number}
 *   | {name: "stretch", side: "start" | "end", step: number, byLetter?: boolean}
 *   | {name: "border", side: "start" | "end", offset: number}
 *   | {name: "select", selection: Selection | null}
 *   | {name: "head", word: number, head: number}
 *   | {name: "join", from: number, to: number}} Command
 * @typedef {{sheet?: Sheet, selection: Selection | null}} Change
 */

/** @param {Context} context @param {Sheet} [kept] What was on the screen before a reload.
 * @returns {State} */
export function firstState(context, kept) {
  const { drawing, sheet: asked } = context.item;
  const sheet = kept ?? (drawing ? withDrawing(context, drawing) : asked);
  const isBare = !sheet.mentions.length && !sheet.arcs.length && sheet.tokens.length;
  const selection = nextQuestion(sheet, null) ?? (isBare ? wordsAt(0) : null);
  return { sheet, selection, past: [], future: [], message: "" };
}

/** @param {Context} context @param {State} state @param {Command} command @returns {State} */
export function apply(context, state, command) {
  const now = { sheet: state.sheet, selection: state.selection };
  const { past, future } = state;
  if (command.name === "undo" || command.name === "redo") {
    const [from, to] = command.name === "undo" ? [past, future] : [future, past];
    if (!from.length) return { ...state, message: `There is nothing to ${command.name}.` };
    const stacks = [from.slice(0, -1), [...to, now]];
    const [newPast, newFuture] = command.name === "undo" ? stacks : stacks.reverse();
    return { ...from[from.length - 1], past: newPast, future: newFuture, message: "" };
  }
  try {
    const { sheet, selection } = changeBy(context, structuredClone(now), command);
    if (!sheet) return { ...state, selection, message: "" };
    if (context.schema.links.length) checkLinkable(context, sheet);
    return { sheet, selection, past: [...past, now], future: [], message: "" };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...state, message: error.message };
  }
}

/**
 * The state to send, or why it cannot be sent. A guess for correction is confirmed by sending it.
 * @param {Context} context @param {State} state @returns {{state: State, verdict: "ready" | "open" | "refused"}}
 */
export function forSending(context, state) {
  const { selection } = state;
  const isDraft =
    (selection?.type === "arc" &&
      (selection.draft ?? state.sheet.arcs[selection.word].head) !==
        state.sheet.arcs[selection.word].head) ||
    (selection?.type === "link" && !linkOf(state.sheet, selection.from, selection.to));
  if (isDraft) {
    return {
      state: { ...state, message: "Give the dashed arrow a label first, or press Esc." },
      verdict: "refused",
    };
  }
  const confirms = context.item.mode === "correct" && !state.sheet.isWhole;
  const final = confirms ? apply(context, state, { name: "allRight" }) : state;
  const fault = faultsOf(context, final.sheet)[0] ?? owedAnswer(context, final.sheet);
  if (fault)
    return {
      state: { ...final, selection: fault.parts[0], message: fault.reason },
      verdict: "refused",
    };
  const open = openQuestions(final.sheet);
  if (!open.length) return { state: final, verdict: "ready" };
  const count = open.length > 1 ? `${open.length} questions are` : "One question is";
  const message = `${count} still open. Enter again sends what you have; the rest stays unknown.`;
  return { state: { ...final, selection: open[0], message }, verdict: "open" };
}

/** @param {Context} context @param {{sheet: Sheet, selection: Selection | null}} now A copy, to change.
 * @param {Command} command @returns {Change} */
function changeBy(context, { sheet, selection }, command) {
  switch (command.name) {
    case "select":
      return { selection: command.selection };
    case "cancel":
      return {
        selection:
          selection?.type === "arc" && selection.draft !== undefined
            ? lowered(sheet, selection)
            : null,
      };
    case "tab":
      return { selection: tabbed(sheet, selection, command.step) };
    case "step":
      return { selection: stepped(context, sheet, selection, command.step) };
    case "up":
      return { selection: raised(context, sheet, selection) };
    case "down":
      return { selection: lowered(sheet, selection) };
    case "join":
      return { selection: joined(context, sheet, command.from, command.to) };
    case "head":
      return withHead(context, sheet, command.word, command.head);
    case "allRight":
      if (!context.item.canVouch) throw new Refusal("This screen has no whole guess to vouch for.");
      if (sheet.mentions.some((mention) => mention.status === "question" && !mention.hasGuess)) {
        throw new Refusal("First answer the boxes that show no label.");
      }
      acceptAll(context, sheet);
      return { sheet, selection: nextQuestion(sheet, null) };
  }
  if (!selection) throw new Refusal("Select something first: press Tab or →, or click.");
  const offer = offerFor(context, sheet, selection);
  switch (command.name) {
    case "stretch":
      return stretched(context, sheet, selection, command);
    case "border":
      if (selection.type !== "mention") return { selection };
      return withBorder(
        context,
        sheet,
        mentionOf(sheet, selection.id),
        command.side,
        command.offset,
      );
    case "unsure":
      return doubted(sheet, selection);
    case "accept":
      if (!offer.guess)
        throw new Refusal("There is no guess here. Type a label, or press its number.");
      return answered(context, sheet, selection, offer.guess);
    case "none":
      if (selection.type === "arc")
        throw new Refusal("Every word has a head. 0 makes it the root; ? is “can't tell”.");
      return answered(context, sheet, selection, { labels: [] });
    case "digit": {
      if (selection.type === "arc" && (!offer.digits.length || command.digit === 0)) {
        return withHeadTyped(context, sheet, selection, command.digit);
      }
      const option = command.digit ? offer.digits[command.digit - 1] : { labels: [] };
      if (!option) throw new Refusal(`Nothing is on ${command.digit} here.`);
      return answered(context, sheet, selection, option);
    }
    case "label": {
      if (!offer.labels.includes(command.label))
        throw new Refusal(`${command.label} is not allowed here.`);
      const others =
        command.isAdded && selection.type === "link" ? (offer.guess?.labels ?? []) : [];
      return answered(context, sheet, selection, {
        labels: [...new Set([...others, command.label])],
      });
    }
    default:
      return { selection };
  }
}

/** Gives the selection an answer, and goes on to the next question.
 * @param {Context} context @param {Sheet} sheet @param {Selection} selection @param {Option} option
 * @returns {Change} */
function answered(context, sheet, selection, { labels, head }) {
  const { schema } = context;
  /** @type {Selection | null} */
  let here = selection;
  if (selection.type === "arc") {
    const { word } = selection;
    const chosen =
      head ?? (labels[0] === schema.root ? 0 : (selection.draft ?? sheet.arcs[word].head));
    if (chosen === null || (!chosen && schema.root && labels[0] !== schema.root)) {
      throw new Refusal("Choose the head first: Shift+← or →, or drag from the word to its head.");
    }
    putArc(sheet, word, chosen, labels[0]);
    here = { type: "arc", word };
  } else if (selection.type === "link") {
    const { from, to, moved } = selection;
    const old =
      moved && (moved.from !== from || moved.to !== to) && linkOf(sheet, moved.from, moved.to);
    if (old && (old.labels.length || old.isBrought)) putLink(schema, sheet, old.from, old.to, []);
    putLink(schema, sheet, from, to, labels);
    yieldUniqueLabels(schema, sheet);
    here = { type: "link", from, to };
  } else {
    const old = selection.type === "mention" ? mentionOf(sheet, selection.id) : undefined;
    const stretch =
      selection.type === "words"
        ? stretchOf(sheet, selection)
        : { ...mentionOf(sheet, selection.id) };
    if (labels.length) {
      here = { type: "mention", id: labelled(context, sheet, stretch, labels[0], old).id };
    } else {
      if (old) remove(sheet, old, "known");
      else denyWords(sheet, stretch);
      here = wordsOn(sheet, stretch);
    }
  }
  return { sheet, selection: nextQuestion(sheet, here) ?? here };
}

/** Puts a mention on the sheet, with the questions that follow from it.
 * @param {Context} context @param {Sheet} sheet @param {{start: number, end: number}} stretch
 * @param {string} label @param {Mention} [old] */
function labelled(context, sheet, stretch, label, old) {
  const { start, end } = stretch;
  const isAsShown = old?.isShown && old.label === label && isSame(old, stretch);
  const mention = putMention(context.schema, sheet, { start, end }, label, old);
  fitLinks(context.schema, sheet, mention);
  if (!isAsShown && !sheet.isWhole) {
    bringQuestions(context.schema, sheet, mention);
  }
  proposeRepeats(context, sheet, mention);
  return mention;
}

/** @param {Sheet} sheet @param {Selection} selection @returns {Change} */
function doubted(sheet, selection) {
  let here = selection;
  if (selection.type === "arc") {
    Object.assign(sheet.arcs[selection.word], { head: null, label: null, status: "unsure" });
    here = { type: "arc", word: selection.word };
  } else if (selection.type === "link") {
    setLink(sheet, selection.from, selection.to, {
      labels: [],
      status: "unsure",
      isBrought: false,
    });
  } else {
    const stretch =
      selection.type === "words" ? stretchOf(sheet, selection) : mentionOf(sheet, selection.id);
    doubtWords(sheet, stretch);
    here = wordsOn(sheet, stretch);
  }
  return { sheet, selection: nextQuestion(sheet, here) ?? here };
}

/** Shift or Ctrl with an arrow: moves a border, a head or a link's end.
 * @param {Context} context @param {Sheet} sheet @param {Selection} selection
 * @param {{side: "start" | "end", step: number, byLetter?: boolean}} command @returns {Change} */
function stretched(context, sheet, selection, { side, step, byLetter }) {
  if (byLetter && selection.type !== "mention") return { selection };
  if (selection.type === "arc") return { selection: withHeadMoved(sheet, selection, step) };
  if (selection.type === "link") {
    const moved = selection.moved ?? linkOf(sheet, selection.from, selection.to);
    return { selection: stepped(context, sheet, { ...selection, moved }, step) };
  }
  if (selection.type === "words") {
    const edge = side === "end" ? "focus" : "anchor";
    const moved = Math.max(0, Math.min(sheet.tokens.length - 1, selection[edge] + step));
    return { selection: { ...selection, [edge]: moved } };
  }
  const mention = mentionOf(sheet, selection.id);
  const pieces = byLetter ? graphemes(context) : context.item.words;
  const borders = pieces.map(([start, end]) => (side === "start" ? start : end));
  const offset =
    step > 0
      ? borders.find((at) => at > mention[side])
      : borders.filter((at) => at < mention[side]).at(-1);
  return offset === undefined ? { selection } : withBorder(context, sheet, mention, side, offset);
}

/** The extents of the letters of the words, each with its accents.
 * @param {Context} context @returns {[number, number][]} */
export function graphemes({ item, letters }) {
  const segmenter = new Intl.Segmenter();
  return item.words.flatMap(([start, end]) => {
    let at = start;
    return [...segmenter.segment(letters.slice(start, end).join(""))].flatMap(({ segment }) => {
      const from = at;
      at += [...segment].length;
      return segment.trim() ? [/** @type {[number, number]} */ ([from, at])] : [];
    });
  });
}

/** Moves a mention's border. That is an answer, unless it has no label yet.
 * @param {Context} context @param {Sheet} sheet @param {Mention} mention @param {"start" | "end"} side
 * @param {number} offset @returns {Change} */
function withBorder(context, sheet, mention, side, offset) {
  const stretch = { start: mention.start, end: mention.end, [side]: offset };
  /** @type {Selection} */
  const selection = { type: "mention", id: mention.id };
  if (stretch.start >= stretch.end || isSame(stretch, mention) || !overlap(stretch, mention))
    return { selection };
  const label = shownLabel(mention);
  if (!label) return { selection: wordsOn(sheet, stretch) };
  labelled(context, sheet, stretch, label, mention);
  return { sheet, selection };
}

/** A drag from a word to its head. The word keeps its relation if it can, and stays selected.
 * @param {Context} context @param {Sheet} sheet @param {number} word @param {number} head @returns {Change} */
function withHead({ schema }, sheet, word, head) {
  const label = relationKept(schema, head, sheet.arcs[word].label);
  if (!label) return { selection: { type: "arc", word, draft: head } };
  putArc(sheet, word, head, label);
  return { sheet, selection: { type: "arc", word } };
}

/** A digit of the head's number. 0 alone is the root.
 * @param {Context} context @param {Sheet} sheet @param {import("./types.mjs").ArcSelected} selection
 * @param {number} digit @returns {Change} */
function withHeadTyped(context, sheet, { word, typed }, digit) {
  const longer = Number(`${typed ?? ""}${digit}`);
  const head = longer <= sheet.arcs.length ? longer : digit;
  if (head > sheet.arcs.length) throw new Refusal(`There is no word ${head}.`);
  if (head === 0) {
    const change = withHead(context, sheet, word, 0);
    return change.sheet
      ? { sheet, selection: nextQuestion(sheet, change.selection) ?? change.selection }
      : change;
  }
  // On the way to 12, word 1 may be the word itself. Its head is then the word before or after.
  const beside = word || Math.min(2, sheet.arcs.length);
  if (beside === word + 1) throw new Refusal("A word cannot be its own head.");
  return {
    selection: { type: "arc", word, draft: head === word + 1 ? beside : head, typed: String(head) },
  };
}

/** A drag from one mention to another selects their pair, turned round if only that is allowed.
 * @param {Context} context @param {Sheet} sheet @param {number} from @param {number} to @returns {Selection} */
function joined({ schema }, sheet, from, to) {
  const ends = [mentionOf(sheet, from), mentionOf(sheet, to)];
  if (!ends.every((end) => canBeEnd(end) && end.label))
    throw new Refusal("Answer both mentions first.");
  if (permitted(schema, ends[0], ends[1]).length) return { type: "link", from, to };
  if (permitted(schema, ends[1], ends[0]).length) return { type: "link", from: to, to: from };
  throw new Refusal("The schema allows no link between these two.");
}
