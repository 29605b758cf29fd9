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
