// Turns clicks and drags on the picture into commands.
/** @import { Command } from "./editing.mjs" */
/** @import { Context, Selection, State } from "./types.mjs" */
import { graphemes } from "./editing.mjs";
import { permitted } from "./links.mjs";
import { holds, inTextOrder, mentionOf, overlap } from "./mentions.mjs";
import { startsFromRight, svg } from "./picture.mjs";
import { wordsAt } from "./selection.mjs";

// In pixels. A hand that clicks moves less than this.
const LEAST_DRAG = 6;

/**
 * What lies under the pointer. `share` is how far through its word it is, from the left.
 * @typedef {{x: number, y: number, word?: number, share?: number, part?: Selection, side?: "start" | "end"}} Spot
 */

/** @param {PointerEvent} event @returns {Spot} */
function spotOf({ clientX: x, clientY: y }) {
  const under = document.elementFromPoint(x, y)?.closest("[data-word], [data-part], [data-side]");
  if (!(under instanceof SVGElement)) return { x, y };
  const { word, part, side } = under.dataset;
  if (side) return { x, y, side: side === "start" ? "start" : "end" };
  if (part) return { x, y, part: JSON.parse(part) };
  const { left, width } = under.getBoundingClientRect();
  return { x, y, word: Number(word), share: (x - left) / width };
}

/** The spot with the nearest word, since a drag often ends just beside one.
 * @param {HTMLElement} area @param {Spot} spot @returns {Spot} */
function withNearestWord(area, spot) {
  const distances = [...area.querySelectorAll(".word rect")].map((rect) => {
    const { left, right, top, bottom } = rect.getBoundingClientRect();
    return Math.hypot(
      Math.max(left - spot.x, 0, spot.x - right),
      Math.max(top - spot.y, 0, spot.y - bottom),
    );
  });
  const least = Math.min(...distances);
  return spot.word === undefined && least < 24 ? { ...spot, word: distances.indexOf(least) } : spot;
}

/** The mention whose tag is at the spot, or the innermost on its word.
 * @param {State} state @param {Spot} spot */
function mentionAt({ sheet }, { part, word }) {
  if (part?.type === "mention") return mentionOf(sheet, part.id);
  if (word === undefined) return undefined;
  const [start, end] = sheet.tokens[word];
  return sheet.mentions
    .filter((mention) => overlap(mention, { start, end }))
    .sort(inTextOrder)
    .at(-1);
}

/** @param {Spot} spot */
const treeWordAt = ({ part, word }) => (part?.type === "arc" ? part.word : word);

/** @param {State} state @param {Spot} spot @returns {Command} */
function clicked(state, spot) {
  const { sheet, selection } = state;
  const word = treeWordAt(spot);
  if (sheet.arcs.length && word !== undefined) {
    const isChoosing =
      selection?.type === "arc" && selection.draft !== undefined && selection.word !== word;
    return isChoosing
      ? { name: "head", word: selection.word, head: word + 1 }
      : { name: "select", selection: { type: "arc", word } };
  }
  const mention = mentionAt(state, spot);
  const words = spot.word === undefined ? null : wordsAt(spot.word);
  return {
    name: "select",
    selection: spot.part ?? (mention ? { type: "mention", id: mention.id } : words),
  };
}

/** @param {Context} context @param {State} state @param {Spot} from @param {Spot} to
 * @param {boolean} byLetter @returns {Command | null} */
function dragged(context, state, from, to, byLetter) {
  if (state.sheet.arcs.length) {
    const [word, head] = [treeWordAt(from), to.word ?? treeWordAt(to)];
    if (word === undefined || head === undefined) return null;
    return word === head
      ? { name: "select", selection: { type: "arc", word } }
      : { name: "head", word, head: head + 1 };
  }
  if (from.side) {
    return to.word === undefined
      ? null
      : {
          name: "border",
          side: from.side,
          offset: borderAt(context, state, from.side, to, byLetter),
        };
  }
  const [source, target] = [mentionAt(state, from), mentionAt(state, to)];
  if (source && target && source !== target && context.schema.links.length) {
    const canLink =
      permitted(context.schema, source, target).length ||
      permitted(context.schema, target, source).length;
    // From a word, it may as well be a drag over words.
    if (from.part || (canLink && !overlap(source, target)))
      return { name: "join", from: source.id, to: target.id };
  }
  if (from.word === undefined || to.word === undefined)
    return from.part ? clicked(state, from) : null;
  return { name: "select", selection: wordsAt(from.word, to.word) };
}

/** Where a dragged border lands: at its word's edge, or at the letter under the pointer.
 * @param {Context} context @param {State} state @param {"start" | "end"} side @param {Spot} spot
 * @param {boolean} byLetter */
function borderAt(context, { sheet }, side, { word = 0, share = 0.5 }, byLetter) {
  const [start, end] = sheet.tokens[word];
  const letters = graphemes(context).filter(([from, to]) =>
    holds({ start, end }, { start: from, end: to }),
  );
  const along = startsFromRight(context.letters.slice(start, end).join("")) ? 1 - share : share;
  const letter = byLetter
    ? letters[Math.min(letters.length - 1, Math.floor(along * letters.length))]
    : null;
  return (letter ?? [start, end])[side === "start" ? 0 : 1];
}

/** Shows what letting go would do, without drawing the picture anew under the pointer.
 * @param {HTMLElement} area @param {Spot} from @param {Spot} to @param {Command | null} command */
function preview(area, from, to, command) {
  const words =
    command?.name === "select" && command.selection?.type === "words" ? command.selection : null;
  area.querySelectorAll(".word").forEach((word, n) => {
    word.classList.toggle(
      "selected",
      words ? (n - words.anchor) * (n - words.focus) <= 0 : n === to.word,
    );
  });
  area.querySelector(".thread")?.remove();
  const canvas = area.querySelector("svg");
  if (!canvas || words) return;
  const inverse = canvas.getScreenCTM()?.inverse();
  const [start, end] = [from, to].map(({ x, y }) => new DOMPoint(x, y).matrixTransform(inverse));
  canvas.append(svg("line", { class: "thread", x1: start.x, y1: start.y, x2: end.x, y2: end.y }));
}

/** @param {HTMLElement} area @param {() => {context: Context, state: State} | null} current
 * @param {(command: Command) => void} run */
export function listenToMouse(area, current, run) {
  /** @type {{from: Spot, isDrag: boolean, state: State} | null} */
  let press = null;
  /** @param {PointerEvent} event */
  const meaning = (event) => {
    const now = current();
    // A key may have changed the sheet, or the sentence, since the button went down.
    if (!press || now?.state !== press.state) return null;
    const to = withNearestWord(area, spotOf(event));
    press.isDrag ||= Math.hypot(to.x - press.from.x, to.y - press.from.y) >= LEAST_DRAG;
    if (!press.isDrag) return press.from.side ? null : clicked(now.state, press.from);
    const command = dragged(now.context, now.state, press.from, to, event.altKey);
    preview(area, press.from, to, command);
    return command;
  };
  area.addEventListener("pointerdown", (event) => {
    const state = current()?.state;
    const isOnPicture = event.target instanceof SVGElement;
    press =
      state && isOnPicture && event.button === 0
        ? { from: spotOf(event), isDrag: false, state }
        : null;
  });
  document.addEventListener("pointermove", meaning);
  document.addEventListener("pointerup", (event) => {
    const [command, state] = [meaning(event), press && current()?.state];
    press = null;
    if (state) run(command ?? { name: "select", selection: state.selection });
  });
}
