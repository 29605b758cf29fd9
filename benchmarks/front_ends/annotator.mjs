// A scripted annotator who works the editor's own modules. Reads jobs as JSON, and writes counts.
import { readFileSync } from "node:fs";
import { apply, firstState, forSending } from "../../ls_partial_al/_editor/page/editing.mjs";
import { linkOf } from "../../ls_partial_al/_editor/page/links.mjs";
import {
  isSame,
  mentionOf,
  overlap,
  tokensIn,
} from "../../ls_partial_al/_editor/page/mentions.mjs";
import { offerFor } from "../../ls_partial_al/_editor/page/offers.mjs";
import { matches, shortcuts } from "../../ls_partial_al/_editor/page/search.mjs";
import { keyOf, wordsAt } from "../../ls_partial_al/_editor/page/selection.mjs";
import { drawingOf, openQuestions } from "../../ls_partial_al/_editor/page/sheet.mjs";

const known = new Map();

class Annotator {
  keys = 0;
  clicks = 0;

  constructor(schema, item, gold) {
    this.context = { schema, item, letters: [...item.text] };
    this.state = firstState(this.context);
    this.gold = gold;
  }

  get sheet() {
    return this.state.sheet;
  }

  do(command, keys, clicks = 0) {
    this.state = apply(this.context, this.state, command);
    this.keys += keys;
    this.clicks += clicks;
  }

  select(selection) {
    if (keyOf(selection) !== keyOf(this.state.selection))
      this.do({ name: "select", selection }, 0, 1);
  }

  /** Gives the selection these labels, in the fewest keys. */
  say(labels, head) {
    const offer = offerFor(this.context, this.sheet, this.state.selection);
    const fits = (option) => JSON.stringify(option) === JSON.stringify({ labels, head });
    if (fits(offer.guess)) return this.do({ name: "accept" }, 1);
    const digit = labels.length ? offer.digits.findIndex(fits) + 1 : 0;
    if (digit || !labels.length || head === 0) return this.do({ name: "digit", digit }, 1);
    const { word } = this.state.selection;
    if (head !== undefined && head !== this.sheet.arcs[word].head) {
      this.do({ name: "head", word, head }, 0, 1);
      if (this.sheet.arcs[word].label === labels[0] && this.state.selection.draft === undefined)
        return;
    }
    const name = offer.labels.join();
    known.set(name, known.get(name) ?? shortcuts(offer.labels));
    for (const [n, label] of labels.entries()) {
      const letters = known.get(name).get(label);
      if (letters && matches(offer.labels, letters)[0] !== label) throw new Error(label);
      this.do(
        { name: "label", label, isAdded: n > 0 },
        letters ? letters.length + 1 : 0,
        letters ? 0 : 1,
      );
    }
  }

  tree(isWhole) {
    this.gold.arcs.forEach(([head, label], word) => {
      const arc = this.sheet.arcs[word];
      const isRight = arc.head === head && arc.label === label;
      if (isWhole && !isRight) this.arc(word);
    });
  }

  arc(word) {
    const [head, label] = this.gold.arcs[word];
    const { head: shown, candidates } = this.sheet.arcs[word];
    const isOnKey =
      head === shown || !head || candidates.some((c) => c.head === head && c.label === label);
    // A drag from the word selects it too.
    if (isOnKey) this.select({ type: "arc", word });
    else this.do({ name: "select", selection: { type: "arc", word } }, 0);
    this.say([label], head);
  }

  found(goal) {
    return this.sheet.mentions.find((m) => isSame(m, goal) && m.isTrigger === goal.isTrigger);
  }

  /** Makes one gold mention an answer, or leaves its right guess. The outer ones come first. */
  mention(goal, mustAnswer) {
    const there = this.found(goal);
    const isOuter = this.gold.mentions.some((other) => other !== goal && overlap(other, goal));
    if (there?.label === goal.label && (there.status === "answer" || !(mustAnswer || isOuter)))
      return;
    const tokens = tokensIn(this.sheet.tokens, goal);
    this.select(there ? { type: "mention", id: there.id } : wordsAt(tokens[0], tokens.at(-1)));
    this.say([goal.label]);
  }

  reject(mention) {
    if (!this.sheet.mentions.some((m) => m.id === mention.id && m.status !== "answer")) return;
    if (this.gold.mentions.some((goal) => this.found(goal)?.id === mention.id)) return;
    this.select({ type: "mention", id: mention.id });
    this.say([]);
  }

  labelsOf(from, to) {
    const ends = [from, to].map((id) => mentionOf(this.sheet, id));
    const own = this.gold.links.filter((link) => link.ends.every((end, n) => isSame(end, ends[n])));
    return [...new Set(own.map((link) => link.label))];
  }

  whole() {
    for (const goal of this.gold.mentions) this.mention(goal, false);
    for (const mention of this.sheet.mentions) if (mention.label) this.reject(mention);
    const pairs = this.gold.links.map((link) => link.ends.map((end) => this.found(end)?.id));
    for (const [from, to] of [...this.sheet.links.map((link) => [link.from, link.to]), ...pairs]) {
      if (from === undefined || to === undefined) continue;
      const [link, labels] = [linkOf(this.sheet, from, to), this.labelsOf(from, to)];
      if (
        (link?.labels ?? []).join() === labels.join() &&
        (!link || link.hasGuess || link.isBrought || link.status === "answer")
      )
        continue;
      this.select({ type: "link", from, to });
      this.say(labels);
    }
  }

  question(selection) {
    if (selection.type === "arc") return this.arc(selection.word);
    if (selection.type === "link") {
      const { from, to } = selection;
      const isTurned =
        linkOf(this.sheet, from, to).isBrought &&
        !this.labelsOf(from, to).length &&
        this.labelsOf(to, from).length;
      this.select(selection);
      if (isTurned) this.do({ name: "up" }, 1);
      return this.say(isTurned ? this.labelsOf(to, from) : this.labelsOf(from, to));
    }
    const asked = mentionOf(this.sheet, selection.id);
    for (const goal of this.gold.mentions) if (overlap(goal, asked)) this.mention(goal, true);
    this.reject(asked);
  }

  work() {
    if (this.context.item.mode !== "questions") {
      if (this.sheet.arcs.length) this.tree(true);
      else this.whole();
    }
    for (let tries = 0; tries < 500; tries++) {
      const { state, verdict } = forSending(this.context, this.state);
      if (verdict === "ready")
        return { keys: this.keys + 1, clicks: this.clicks, drawing: drawingOf(state.sheet) };
      const open = openQuestions(state.sheet);
      this.question(
        open.find((part) => keyOf(part) === keyOf(this.state.selection)) ??
          open[0] ??
          state.selection,
      );
    }
    throw new Error(`The annotator cannot finish: ${this.context.item.text}`);
  }
}

const jobs = JSON.parse(readFileSync(0, "utf8"));
process.stdout.write(
  JSON.stringify(jobs.map(({ schema, item, gold }) => new Annotator(schema, item, gold).work())),
);
