// What the browser keeps for one person and project. None of it is the corpus's text.

const FORMAT_VERSION = 1;

export class Store {
  /** What the browser had no room for.
   * @type {Map<string, string>} */
  #unsaved = new Map();

  /** @param {string} owner @param {Storage} storage */
  constructor(owner, storage) {
    this.prefix = `ls-partial-al/${FORMAT_VERSION}/${owner}/`;
    this.storage = storage;
  }

  /** Whether closing the page would lose something. */
  get hasUnsaved() {
    return this.#unsaved.size > 0;
  }

  /** @param {string} name @returns {any} */
  get(name) {
    return JSON.parse(
      this.#unsaved.get(name) ?? this.storage.getItem(this.prefix + name) ?? "null",
    );
  }

  /** @param {string} name @param {unknown} value Null removes it. */
  set(name, value) {
    this.#unsaved.delete(name);
    this.storage.removeItem(this.prefix + name);
    if (value === null) return;
    try {
      this.storage.setItem(this.prefix + name, JSON.stringify(value));
    } catch {
      this.#unsaved.set(name, JSON.stringify(value));
    }
  }

  /** The names that begin so.
   * @param {string} start */
  names(start) {
    const stored = Array.from({ length: this.storage.length }, (_, n) => this.storage.key(n) ?? "");
    const own = stored
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => key.slice(this.prefix.length));
    return [...own, ...this.#unsaved.keys()].filter((name) => name.startsWith(start));
  }
}
