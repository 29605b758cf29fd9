// Answers on their way to Label Studio. Each stays in the browser until it is known to be stored.
/** @import { Store } from "./storage.mjs" */
/** @import { Drawing } from "./types.mjs" */

/**
 * A null drawing is a skip.
 * @typedef {{task: number, stamp: string, drawing: Drawing | null, seconds: number}} Answer
 */

// Statuses after which another try would fail too: the task is gone, or the answer is refused.
const FINAL = [410, 422];

export class Outbox {
  #isSending = false;
  /** Why the last try failed, if it did. */
  delay = "";
  /** By stamp, why an answer cannot be stored.
   * @type {Map<string, string>} */
  refusals = new Map();

  /** @param {Store} store @param {(answer: Answer) => Promise<unknown>} send @param {() => void} changed */
  constructor(store, send, changed) {
    this.store = store;
    this.send = send;
    this.changed = changed;
  }

  /** Read afresh each time, since another tab may have sent or replaced one.
   * @returns {Answer[]} */
  get answers() {
    return this.store.names("answer/").map((name) => this.store.get(name));
  }

  /** @param {Answer} answer */
  add(answer) {
    this.store.set(`answer/${answer.stamp}`, answer);
    this.refusals.delete(answer.stamp);
    return this.flush();
  }

  /** @param {string} stamp */
  discard(stamp) {
    this.store.set(`answer/${stamp}`, null);
    this.refusals.delete(stamp);
    this.changed();
  }

  /** Tries each answer once. To send one twice is harmless: the backend keeps one for each task. */
  async flush() {
    if (this.#isSending) return;
    this.#isSending = true;
    const failed = new Set();
    const next = () =>
      this.answers.find(({ stamp }) => !this.refusals.has(stamp) && !failed.has(stamp));
    for (let answer = next(); answer; answer = next()) {
      const name = `answer/${answer.stamp}`;
      try {
        await this.send(answer);
        // It may have been replaced on its way.
        if (JSON.stringify(this.store.get(name)) === JSON.stringify(answer))
          this.store.set(name, null);
      } catch (error) {
        const { status, message } = /** @type {{status: number, message: string}} */ (error);
        if (FINAL.includes(status)) this.refusals.set(answer.stamp, message);
        else {
          failed.add(answer.stamp);
          this.delay = message;
        }
      }
    }
    if (!failed.size) this.delay = "";
    this.#isSending = false;
    this.changed();
  }
}
