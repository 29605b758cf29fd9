// The panel under the picture: the question, the answers on keys, and the list of labels.
/** @import { Command } from "./editing.mjs" */
/** @import { Context, State } from "./types.mjs" */
import { button, byId, html } from "./dom.mjs";
import { offerFor } from "./offers.mjs";
import { captionOf, matches, shortcuts } from "./search.mjs";
import { descriptionOf, optionCaption, selectionLine } from "./wording.mjs";

/** @type {Map<string, Map<string, string>>} */
const knownShortcuts = new Map();

/** @param {string[]} labels */
function shortcutsOf(labels) {
  const name = JSON.stringify(labels);
  const found = knownShortcuts.get(name) ?? shortcuts(labels);
  knownShortcuts.set(name, found);
  return found;
}

/** The labels on offer for the letters typed.
 * @param {Context} context @param {State} state @param {string} query */
export function labelsFor(context, { sheet, selection }, query) {
  const { labels } = offerFor(context, sheet, selection);
  return query ? matches(labels, query) : labels;
}

/** @param {Context} context @param {State} state @param {{query: string, highlighted: number}} search
 * @param {(command: Command) => void} run */
export function drawPanel(context, state, { query, highlighted }, run) {
  const { sheet, selection } = state;
  const { guess, digits, labels: all } = offerFor(context, sheet, selection);
  const [question, hint] = selectionLine(context, state);
  byId("question").textContent = question;
  byId("hint").textContent = hint;

  /** @param {string | undefined} label */
  const describe = (label) => {
    const text = label && descriptionOf(context, label, selection?.type === "link");
    const line = byId("description");
    line.textContent = text ? `${captionOf(label)}: ${text}` : "";
    line.title = line.textContent;
  };
  const answers = [];
  // While letters are typed, these keys mean something else.
  if (selection && !query) {
    if (guess)
      answers.push(
        button(
          "Space",
          optionCaption(context, sheet, selection, guess),
          () => run({ name: "accept" }),
          "guess",
        ),
      );
    digits.forEach((option, n) => {
      if (
        !option ||
        (option.head !== undefined && JSON.stringify(option) === JSON.stringify(guess))
      )
        return;
      const key = button(String(n + 1), optionCaption(context, sheet, selection, option), () =>
        run({ name: "digit", digit: n + 1 }),
      );
      key.addEventListener("pointerenter", () => describe(option.labels[0]));
      answers.push(key);
    });
    const none = { arc: "it is the root", link: "no link", mention: "none", words: "none" }[
      selection.type
    ];
    answers.push(
      button("0", none, () => run({ name: "digit", digit: 0 })),
      button("?", "can't tell", () => run({ name: "unsure" })),
    );
  }
  byId("answers").replaceChildren(...answers);

  const labels = labelsFor(context, state, query);
  const onDigits = digits.flatMap((option) =>
    option && option.head === undefined ? option.labels : [],
  );
  const listed = query || all.some((label) => !onDigits.includes(label)) ? labels : [];
  const chips = listed.map((label, n) => {
    const isHighlighted = query && n === highlighted;
    const chip = html(
      "button",
      isHighlighted ? "highlighted" : "",
      html("bdi", "", captionOf(label)),
    );
    const letters = isHighlighted ? "Enter" : !query && shortcutsOf(all).get(label);
    if (letters) chip.append(html("kbd", "", letters));
    chip.tabIndex = -1;
    chip.addEventListener("click", (event) =>
      run({ name: "label", label, isAdded: event.shiftKey }),
    );
    chip.addEventListener("pointerenter", () => describe(label));
    return chip;
  });
  byId("labels").replaceChildren(...chips);
  describe(query ? labels[highlighted] : guess?.labels[0]);
  if (query && !labels.length)
    byId("description").textContent = selection
      ? "No label here has these letters. Esc clears them."
      : "Select something first. Esc clears the letters.";
}
