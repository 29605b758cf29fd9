// Small helpers for the page's HTML.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Makes an element. Strings become text, never markup.
 * @param {string} name @param {string} classes @param {(Node | string)[]} children */
export function html(name, classes, ...children) {
  const made = document.createElement(name);
  made.className = classes;
  made.append(...children);
  return made;
}

/** A button that shows its key.
 * @param {string} key @param {string} caption @param {() => void} press @param {string} [classes] */
export function button(key, caption, press, classes = "") {
  const made = html(
    "button",
    classes,
    ...(key ? [html("kbd", "", key)] : []),
    html("bdi", "", caption),
  );
  made.tabIndex = -1;
  made.addEventListener("click", press);
  return made;
}

/** Scrolls an area until a part of it is well in view. Firefox cannot do that for a part of an SVG.
 * @param {HTMLElement} area @param {Element | null} part */
export function showWithin(area, part) {
  if (!part) return;
  const [outer, inner] = [area.getBoundingClientRect(), part.getBoundingClientRect()];
  const margin = Math.min(70, outer.height / 4);
  const [above, below] = [outer.top + margin - inner.top, inner.bottom - outer.bottom + margin];
  if (above > 0) area.scrollTop -= above;
  else if (below > 0) area.scrollTop += below;
}
