// Joins the queue, the editor and the screen for someone who is signed in.
/** @import { Action } from "./keys.mjs" */
/** @import { Entry } from "./queue.mjs" */
/** @import { Schema } from "./types.mjs" */
/** @import { Progress } from "./wording.mjs" */
import { call } from "./api.mjs";
import { button, byId, html, showWithin } from "./dom.mjs";
import { apply, forSending } from "./editing.mjs";
import { showGuidelines } from "./guidelines.mjs";
import { actionOf } from "./keys.mjs";
import { listenToMouse } from "./mouse.mjs";
import { Outbox } from "./outbox.mjs";
import { drawPanel, labelsFor } from "./panel.mjs";
import { picture, startsFromRight } from "./picture.mjs";
import { Queue } from "./queue.mjs";
import { Store } from "./storage.mjs";
import { activityOf, taskLine, whyEmpty } from "./wording.mjs";

// A second press or click that comes sooner than this was meant for what has just gone.
const BOUNCE_MS = 350;
const RETRY_MS = 2000;
const PROGRESS_MS = 10_000;

export class Workplace {
  #search = /** @type {HTMLInputElement} */ (byId("search"));
  #help = /** @type {HTMLDialogElement} */ (byId("help"));
  #highlighted = 0;
  /** @type {Entry | null} */
  #shown = null;
  /** @type {Progress | null} */
  #progress = null;
  #day = 0;
  #today = 0;
  #notice = "";
  #hasNewGuidelines = false;
  #hasNewLabels = false;
  #schema;
  #isWarned = false;
  #isClosed = false;
  #busyUntil = 0;
  /** Whether the last key was Enter, so that a second one may be a slip. */
  #isBouncy = false;
  #arrivedAt = 0;
  #clock = performance.now();
  #progressAt = Number.NEGATIVE_INFINITY;

  /** @param {Schema} schema @param {string} owner */
  constructor(schema, owner) {
    const changed = () =>
      this.queue.current === this.#shown ? this.#drawSurroundings() : this.#draw();
    this.#schema = schema;
    this.store = new Store(owner, localStorage);
    this.outbox = new Outbox(this.store, (answer) => call("answer", answer), changed);
    this.queue = new Queue(schema, this.store, this.outbox, call, changed);
    const labels = Math.max(schema.labels.length, schema.links.length);
    byId("panel").classList.toggle("many-labels", labels > 9 || schema.task === "parse");
  }

  /** @param {number | null} task One to reopen first. */
  async open(task) {
    this.#listen();
    if (task) await this.#reopen(task);
    this.#tick();
    setInterval(() => this.#tick(), RETRY_MS);
  }

  /** Takes the text off the screen. What is unsent waits for the next sign-in. */
  close() {
    this.#isClosed = true;
    byId("work").remove();
    this.#help.close();
  }

  #listen() {
    const run = (/** @type {Action} */ action) => this.#run(action);
    listenToMouse(byId("picture"), () => this.#shown, run);
    document.addEventListener("keydown", (event) => this.#press(event));
    this.#search.addEventListener("input", () => {
      this.#highlighted = 0;
      this.#draw();
    });
    // The search keeps the focus, so that a label can be typed at any moment, in any script.
    byId("work").addEventListener(
      "mousedown",
      (event) => event.target === this.#search || event.preventDefault(),
    );
    for (const each of document.querySelectorAll("[data-action]")) {
      each.addEventListener("click", () =>
        run(/** @type {Action} */ ({ name: each.getAttribute("data-action") })),
      );
    }
    // The second click of a double click would land on the next question's button.
    byId("panel").addEventListener(
      "click",
      (event) => event.detail > 1 && performance.now() < this.#busyUntil && event.stopPropagation(),
      true,
    );
    window.addEventListener("resize", () => this.#draw());
    window.addEventListener(
      "beforeunload",
      (event) => this.store.hasUnsaved && event.preventDefault(),
    );
    document.addEventListener("visibilitychange", () => this.#countTime(document.hidden));
  }

  #tick() {
    if (this.#isClosed) return;
    this.outbox.flush();
    // A hidden tab takes no task that it would only keep from others.
    if (document.hidden) return;
    const isDue = performance.now() - this.#progressAt > PROGRESS_MS;
    if (isDue || !this.queue.isDry || !this.#shown) this.queue.fill();
    if (!isDue && this.#shown) return;
    this.#progressAt = performance.now();
    const since = new Date().setHours(0, 0, 0, 0) / 1000;
    if (since !== this.#day) [this.#day, this.#today] = [since, 0];
    call("progress", { since }).then(
      (progress) => {
        // The ledger learns of an answer a few seconds late.
        this.#today = Math.max(this.#today, progress.today);
        if (this.#progress && this.#progress.guidelines !== progress.guidelines) {
          this.#hasNewGuidelines = true;
          this.#renewGuidelines();
        }
        if (this.#progress && this.#progress.labels !== progress.labels) this.#hasNewLabels = true;
        this.#progress = progress;
        this.#drawSurroundings();
      },
      () => {},
    );
  }

  #renewGuidelines() {
    call("session").then(
      ({ instructions, schema }) => {
        showGuidelines(instructions);
        this.#schema.descriptions = schema.descriptions;
      },
      () => {},
    );
  }

  #openHelp() {
    this.#help.showModal();
    this.#renewGuidelines();
    if (this.#hasNewGuidelines) byId("guidelines-title").scrollIntoView();
    this.#hasNewGuidelines = false;
    this.#drawSurroundings();
  }

  /** Adds the time since the last call to the sentence on the screen, if the tab was in view. */
  #countTime(wasInView = !document.hidden) {
    const now = performance.now();
    if (this.#shown && wasInView) this.#shown.seconds += (now - this.#clock) / 1000;
    this.#clock = now;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (this.#isClosed || this.#help.open || event.isComposing) return;
    const entry = this.#shown;
    const isLeaving = event.key === "Tab" && (!entry || (event.shiftKey && !entry.state.selection));
    if (isLeaving || event.target instanceof HTMLButtonElement) return;
    this.#search.focus();
    const action =
      this.#search.value && entry
        ? this.#searchAction(entry, event)
        : actionOf(event, Boolean(entry && startsFromRight(entry.context.item.text)));
    if (!action) return;
    event.preventDefault();
    if (action !== "held") this.#run(action);
  }

  /** What a key does while a label is being typed.
   * @param {Entry} entry @param {KeyboardEvent} event @returns {Action | "held" | null} */
  #searchAction({ context, state }, { key, shiftKey }) {
    const labels = labelsFor(context, state, this.#search.value);
    if (key === "Enter" || key === " ") {
      return labels.length
        ? { name: "label", label: labels[this.#highlighted], isAdded: shiftKey }
        : "held";
    }
    const step = {
      ArrowDown: 1,
      ArrowRight: 1,
      ArrowUp: -1,
      ArrowLeft: -1,
      Tab: shiftKey ? -1 : 1,
    }[key];
    if (step) this.#highlighted = (this.#highlighted + step + labels.length) % (labels.length || 1);
    else if (key === "Escape") this.#search.value = "";
    else return null;
    this.#draw();
    return "held";
  }

  /** @param {Action} action */
  #run(action) {
    const [entry, now] = [this.#shown, performance.now()];
    this.#countTime();
    this.#notice = "";
    if (action.name === "help") return this.#openHelp();
    if (action.name === "back") return this.#goBack();
    if (!entry) return;
    if (action.name === "send" || action.name === "skip") {
      const wasTyped = now < this.#busyUntil && this.#isBouncy;
      if (now - this.#arrivedAt > BOUNCE_MS && !wasTyped)
        this.#leave(entry, action.name === "skip");
    } else {
      this.#isWarned = false;
      this.#isBouncy = Boolean(this.#search.value);
      this.#busyUntil = now + BOUNCE_MS;
      this.queue.edit(
        entry,
        apply(entry.context, entry.state, /** @type {import("./editing.mjs").Command} */ (action)),
      );
    }
    this.#search.value = "";
    this.#draw();
  }

  /** @param {Entry} entry @param {boolean} isSkip */
  #leave(entry, isSkip) {
    // To look at an answer again confirms nothing.
    const isKept = entry.stored?.sheet === entry.state.sheet;
    if (isSkip && entry.stored && !isKept) {
      entry.state = {
        ...entry.state,
        message: "Your change is not stored yet. Enter stores it, or undo it first.",
      };
      return;
    }
    if (!isSkip && !isKept) {
      const { state, verdict } = forSending(entry.context, entry.state);
      this.queue.edit(entry, state);
      const isHeldUp = verdict === "refused" || (verdict === "open" && !this.#isWarned);
      this.#isWarned = verdict === "open";
      [this.#isBouncy, this.#busyUntil] = [true, performance.now() + BOUNCE_MS];
      if (isHeldUp) return;
    }
    if (this.queue.leave(entry, isSkip)) this.#today++;
    if (location.search) history.replaceState(null, "", location.pathname);
  }

  #goBack() {
    const task = this.queue.history.at(-1);
    if (task) return this.#reopen(task);
    this.#notice = "There is no earlier sentence.";
    this.#drawSurroundings();
  }

  /** @param {number} task */
  async #reopen(task) {
    await this.queue.reopen(task).catch((error) => {
      this.#notice = error.message;
      this.#drawSurroundings();
    });
  }

  #draw() {
    if (this.#isClosed) return;
    const entry = this.queue.current;
    if (entry !== this.#shown) {
      this.#countTime();
      [this.#shown, this.#arrivedAt, this.#isWarned, this.#search.value] = [
        entry,
        performance.now(),
        false,
        "",
      ];
    }
    byId("work").classList.toggle("empty", !entry);
    byId("work").dataset.task = String(entry?.context.item.task ?? "");
    this.#drawSurroundings();
    if (!entry) return byId("picture").replaceChildren();
    const { context, state, stored } = entry;
    const isKept = stored?.sheet === state.sheet;
    const whose = context.item.isAnothers
      ? "This is someone else's answer. If you change it, it is stored as yours."
      : "You have answered this one.";
    const [task, look] = isKept
      ? [`${whose} Enter leaves it as it is.`, "done"]
      : taskLine(context, state.sheet);
    byId("banner").className = look;
    byId("task").textContent = task;
    const unsent = stored && !isKept ? "Your change is not stored until you send it." : "";
    const skipped = entry.isSkipped && !stored ? "You skipped this one." : "";
    byId("note").textContent = `${context.item.note} ${unsent}${skipped}`;
    byId("message").textContent = state.message;
    byId("before").textContent = context.item.before;
    byId("after").textContent = context.item.after;
    byId("all-right").hidden =
      !context.item.canVouch || (context.item.mode === "correct" && !isKept);
    drawPanel(
      context,
      state,
      { query: this.#search.value, highlighted: this.#highlighted },
      (command) => this.#run(command),
    );
    const stage = byId("stage");
    const height =
      stage.clientHeight - byId("before").offsetHeight - byId("after").offsetHeight - 20;
    byId("picture").replaceChildren(
      picture(context, state.sheet, state.selection, {
        width: byId("picture").clientWidth,
        height,
      }),
    );
    showWithin(stage, stage.querySelector(".link.selected, .tag.selected, .word.selected, .draft"));
    this.#search.focus();
  }

  /** Draws all that does not depend on the sentence. */
  #drawSurroundings() {
    if (this.#isClosed) return;
    const { outbox, queue } = this;
    const activity = this.#progress ? ` · ${activityOf(this.#progress)}` : "";
    byId("corner").textContent = `${this.#today} today${activity}`;
    const trouble = queue.trouble && `${queue.trouble} This page keeps trying.`;
    byId("empty").textContent =
      trouble || (queue.isDry ? whyEmpty(this.#progress) : "Fetching a sentence…");
    const waiting = outbox.answers.length - outbox.refusals.size;
    const notices = this.#notice ? [html("p", "", this.#notice)] : [];
    if (this.#hasNewGuidelines)
      notices.push(html("p", "", "The guidelines have changed. F1 shows them."));
    if (this.#hasNewLabels) {
      // Not by itself: the labels' keys may change under someone's fingers.
      const load = button("", "Load the new ones", () => location.reload());
      notices.push(html("p", "", "The labels have changed. ", load));
    }
    if (outbox.delay && waiting) {
      const count = waiting > 1 ? `${waiting} answers wait` : "One answer waits";
      notices.push(html("p", "", `${outbox.delay} ${count} in this browser, and will be sent.`));
    }
    for (const [stamp, reason] of outbox.refusals) {
      notices.push(
        html(
          "p",
          "",
          `An answer is not stored. ${reason} `,
          button("", "Discard it", () => outbox.discard(stamp)),
        ),
      );
    }
    byId("notices").replaceChildren(...notices);
  }
}
