// The sentences that the page holds: the one on the screen, one ahead, and the way back.
/** @import { Outbox } from "./outbox.mjs" */
/** @import { Store } from "./storage.mjs" */
/** @import { Context, Item, Schema, State } from "./types.mjs" */
import { firstState } from "./editing.mjs";
import { drawingOf } from "./sheet.mjs";

/**
 * `stored` is the state whose answer has been given, if one has.
 * @typedef {{context: Context, state: State, seconds: number, stored: State | null, isSkipped?: boolean}} Entry
 */

const MOST_STEPS_BACK = 50;
const MOST_DRAFTS = 5;

export class Queue {
  /** The first is on the screen.
   * @type {Entry[]} */
  entries = [];
  /** Why the last fetch failed, if it did. */
  trouble = "";
  /** Whether Label Studio had no more when it was last asked. */
  isDry = false;
  /** @type {Map<number, Entry>} */
  #done = new Map();
  #isFetching = false;

  /** @param {Schema} schema @param {Store} store @param {Outbox} outbox
   * @param {(name: string, fields: object) => Promise<{item: Item | null}>} call @param {() => void} changed */
  constructor(schema, store, outbox, call, changed) {
    this.schema = schema;
    this.store = store;
    this.outbox = outbox;
    this.call = call;
    this.changed = changed;
  }

  /** @returns {Entry | null} */
  get current() {
    return this.entries[0] ?? null;
  }

  /** The tasks that have been left, the latest last.
   * @returns {number[]} */
  get history() {
    return this.store.get("history") ?? [];
  }

  /** Fetches until one is ahead. No more, since a fetched task is locked for a day. */
  async fill() {
    if (this.#isFetching) return;
    this.#isFetching = true;
    try {
      while (this.entries.length < 2) {
        const held = [
          ...this.entries.map(({ context }) => context.item),
          ...this.outbox.answers,
        ].map(({ task }) => task);
        const { item } = await this.call("next", { held });
        [this.trouble, this.isDry] = ["", !item];
        if (!item) break;
        if (!this.entries.some(({ context }) => context.item.task === item.task))
          this.entries.push(this.#entryOf(item));
        this.changed();
      }
    } catch (error) {
      this.trouble = /** @type {Error} */ (error).message;
    }
    this.#isFetching = false;
    this.changed();
  }

  /** Changes the sentence on the screen, and keeps it for after a reload.
   * @param {Entry} entry @param {State} state */
  edit(entry, state) {
    const isChanged = state.sheet !== entry.state.sheet;
    entry.state = state;
    if (isChanged) this.#keepDraft(entry, { sheet: state.sheet, seconds: entry.seconds });
  }

  /** Sends the answer on the screen, or skips, and goes on. Returns whether it is a new answer.
   * @param {Entry} entry @param {boolean} isSkip */
  leave(entry, isSkip) {
    const { task, stamp } = entry.context.item;
    const drawing = isSkip ? null : drawingOf(entry.state.sheet);
    const { stored } = entry;
    // To skip an answered sentence is to leave its answer as it was.
    const isNews =
      !stored || (drawing && JSON.stringify(drawing) !== JSON.stringify(drawingOf(stored.sheet)));
    if (isNews) this.outbox.add({ task, stamp, drawing, seconds: entry.seconds });
    if (drawing) entry.stored = { ...entry.state, message: "" };
    entry.state = entry.stored ?? entry.state;
    entry.isSkipped = isSkip;
    this.#keepDraft(entry, null);
    this.store.set(
      "history",
      [...this.history.filter((other) => other !== task), task].slice(-MOST_STEPS_BACK),
    );
    this.#done = new Map(
      [...this.#done, /** @type {const} */ ([task, entry])].slice(-MOST_STEPS_BACK),
    );
    this.entries.shift();
    this.fill();
    return Boolean(drawing && !stored);
  }

  /** Puts an earlier task on the screen, with its answer.
   * @param {number} task */
  async reopen(task) {
    let entry = this.#done.get(task);
    if (!entry) {
      const reply = await this.call("item", { task }).catch((error) => {
        // A task that is gone must not bar the way to those before it.
        if (error.status === 410) this.#leaveOutOfHistory(task);
        throw error;
      });
      const item = /** @type {Item} */ (reply.item);
      const unsent = this.outbox.answers.find((answer) => answer.stamp === item.stamp);
      entry = this.#entryOf(
        unsent?.drawing ? { ...item, ...unsent, drawing: unsent.drawing, isAnothers: false } : item,
      );
    }
    this.#leaveOutOfHistory(task);
    this.entries = [entry, ...this.entries.filter(({ context }) => context.item.task !== task)];
    this.changed();
  }

  /** @param {number} task */
  #leaveOutOfHistory(task) {
    this.store.set(
      "history",
      this.history.filter((other) => other !== task),
    );
  }

  /** @param {Item} item @returns {Entry} */
  #entryOf(item) {
    const context = { schema: this.schema, item, letters: [...item.text] };
    const draft = this.store.get("drafts")?.[item.stamp];
    const stored = item.drawing ? firstState(context) : null;
    return {
      context,
      state: stored && !draft ? stored : firstState(context, draft?.sheet),
      seconds: draft?.seconds ?? item.seconds ?? 0,
      stored,
    };
  }

  /** @param {Entry} entry @param {object | null} draft */
  #keepDraft({ context: { item } }, draft) {
    const others = Object.entries(this.store.get("drafts") ?? {}).filter(
      ([stamp]) => stamp !== item.stamp,
    );
    const all = draft ? [...others, [item.stamp, draft]] : others;
    this.store.set("drafts", all.length ? Object.fromEntries(all.slice(-MOST_DRAFTS)) : null);
  }
}
