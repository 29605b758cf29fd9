// Shows the project's instructions, which hold the guidelines.
import { byId } from "./dom.mjs";

const KEPT = /^(h[1-6]|p|div|br|hr|[ou]l|li|b|i|s|em|strong|code|pre|blockquote|table|t[rhd]|a)$/;

/** Copies text and plain structure. The source is anyone's HTML, of which nothing may run here.
 * @param {Node} node @returns {(Node | string)[]} */
function copied(node) {
  if (node instanceof Text) return [node.data];
  if (!(node instanceof Element) || node.matches(".pal-addresses, script, style")) return [];
  const children = [...node.childNodes].flatMap(copied);
  if (!KEPT.test(node.localName)) return children;
  const copy = document.createElement(node.localName);
  copy.append(...children);
  const address = node.getAttribute("href") ?? "";
  if (copy instanceof HTMLAnchorElement && /^https?:\/\//i.test(address))
    Object.assign(copy, { href: address, target: "_blank", rel: "noreferrer" });
  if (copy instanceof HTMLOListElement) copy.start = Number(node.getAttribute("start") ?? 1);
  return [copy];
}

/** @param {string} instructions */
export function showGuidelines(instructions) {
  const place = byId("guidelines");
  place.replaceChildren(...copied(new DOMParser().parseFromString(instructions, "text/html").body));
  const isEmpty = !place.textContent?.trim();
  if (isEmpty) place.textContent = "The project has no instructions.";
  byId("to-guidelines").hidden = isEmpty;
}
