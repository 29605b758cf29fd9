// What each key does while no label is being typed. Letters are left free for the labels.
/** @import { Command } from "./editing.mjs" */

/** @typedef {Command | {name: "send" | "skip" | "back" | "help"}} Action */

/** @type {Record<string, Action>} */
const PLAIN = {
  " ": { name: "accept" },
  Enter: { name: "send" },
  Delete: { name: "none" },
  Backspace: { name: "none" },
  "?": { name: "unsure" },
  "=": { name: "allRight" },
  "-": { name: "undo" },
  Escape: { name: "cancel" },
  ArrowUp: { name: "up" },
  ArrowDown: { name: "down" },
  "[": { name: "back" },
  PageUp: { name: "back" },
  "]": { name: "skip" },
  PageDown: { name: "skip" },
  F1: { name: "help" },
};

/**
 * @param {Pick<KeyboardEvent, "key" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey" | "repeat">} event
 * @param {boolean} isRightToLeft
 * @returns {Action | "held" | null} A key that is held down must not answer question after question.
 */
export function actionOf({ key, shiftKey, ctrlKey, metaKey, altKey, repeat }, isRightToLeft) {
  // Ctrl with Alt is how Windows reports AltGr, which some keyboards need for a bracket.
  const isChord = metaKey || (ctrlKey && !altKey);
  const side = isChord || altKey ? "start" : shiftKey ? "end" : null;
  if (key === "ArrowLeft" || key === "ArrowRight") {
    const step = (key === "ArrowRight") !== isRightToLeft ? 1 : -1;
    return side ? { name: "stretch", side, step } : { name: "step", step };
  }
  if (side && (key === "ArrowUp" || key === "ArrowDown")) {
    return { name: "stretch", side, step: key === "ArrowDown" ? 1 : -1, byLetter: true };
  }
  if (isChord && /^[zy]$/i.test(key)) return { name: shiftKey || key === "y" ? "redo" : "undo" };
  if (isChord && key !== "Enter") return null;
  if (key === "Tab") return { name: "tab", step: shiftKey ? -1 : 1 };
  /** @type {Action | undefined} */
  const action = /^\d$/.test(key) ? { name: "digit", digit: Number(key) } : PLAIN[key];
  if (!action) return null;
  return repeat ? "held" : action;
}
