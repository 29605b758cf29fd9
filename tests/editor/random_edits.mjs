// Reads jobs as JSON, edits each sheet at random or reopens an answer, and writes what comes of it.
import { readFileSync } from "node:fs";
import { apply, firstState, forSending } from "../../ls_partial_al/_editor/page/editing.mjs";
import { figuresOf } from "../../ls_partial_al/_editor/page/figures.mjs";
import { offerFor } from "../../ls_partial_al/_editor/page/offers.mjs";
import { drawingOf, partsOf } from "../../ls_partial_al/_editor/page/sheet.mjs";

function generator(seed) {
  let state = seed * 7919 + 1;
  return (count) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 8) % count;
  };
}

function randomCommand(context, { sheet, selection }, below) {
  const pick = (items) => items[below(items.length)];
  const [step, side] = [pick([-1, 1]), pick(["start", "end"])];
  const word = below(sheet.tokens.length);
  const other = Math.min(sheet.tokens.length - 1, word + below(3));
  const label = pick([...offerFor(context, sheet, selection).labels, context.schema.labels[0]]);
  const mention = () => pick(sheet.mentions).id;
  const commands = [
    ...["accept", "accept", "accept", "none", "unsure", "undo", "undo", "redo", "up", "down"].map(
      (name) => ({ name }),
    ),
    { name: "label", label },
    { name: "label", label },
    { name: "label", label, isAdded: true },
    { name: "digit", digit: below(4) },
    { name: "step", step },
    { name: "tab", step },
    { name: "stretch", side, step },
    { name: "stretch", side, step, byLetter: true },
    { name: "select", selection: pick([...partsOf(sheet), {}]).selection ?? null },
  ];
  if (!below(6)) commands.push({ name: "allRight" });
  if (sheet.arcs.length && other !== word) commands.push({ name: "head", word, head: other + 1 });
  if (!sheet.arcs.length) {
    const words = { name: "select", selection: { type: "words", anchor: word, focus: other } };
    commands.push(words, words, words);
  }
  if (sheet.mentions.length && context.schema.links.length) {
    commands.push(...[0, 1, 2].map(() => ({ name: "join", from: mention(), to: mention() })));
  }
  return pick(commands);
}

/** Edits until the sheet can be sent. */
function edited(context, seed, steps) {
  const below = generator(seed);
  let state = firstState(context);
  for (let step = 0; ; step++) {
    const before = state;
    state = apply(context, state, randomCommand(context, state, below));
    figuresOf(context, state.sheet, state.selection);
    const undone = apply(context, state, { name: "undo" });
    if (state.past.at(-1)?.sheet === before.sheet && undone.sheet !== before.sheet)
      throw new Error("undo");
    const { state: final, verdict } = forSending(context, state);
    if (step >= steps && verdict !== "refused") return final.sheet;
  }
}

const results = JSON.parse(readFileSync(0, "utf8")).map(({ schema, item, seed, steps }) => {
  const context = { schema, item, letters: [...item.text] };
  const sheet = item.drawing || !steps ? firstState(context).sheet : edited(context, seed, steps);
  const { tokens, isWhole } = sheet;
  return {
    drawing: drawingOf(sheet),
    picture: { tokens, isWhole, ...figuresOf(context, sheet, null) },
  };
});
process.stdout.write(JSON.stringify(results));
