// The page's pure modules. tests/editor/test_page.py runs this file.
import assert from "node:assert/strict";
import { test } from "node:test";
import { apply, firstState, forSending } from "../../ls_partial_al/_editor/page/editing.mjs";
import { actionOf } from "../../ls_partial_al/_editor/page/keys.mjs";
import { layOut } from "../../ls_partial_al/_editor/page/layout.mjs";
import { Outbox } from "../../ls_partial_al/_editor/page/outbox.mjs";
import { matches, shortcuts } from "../../ls_partial_al/_editor/page/search.mjs";
import { drawingOf } from "../../ls_partial_al/_editor/page/sheet.mjs";
import { Store } from "../../ls_partial_al/_editor/page/storage.mjs";

const RELATIONS =
  "acl acl:relcl advcl advcl:relcl advmod amod appos aux aux:pass case cc cc:preconj ccomp " +
  "compound compound:prt conj cop csubj csubj:outer csubj:pass dep det det:predet discourse " +
  "dislocated expl fixed flat flat:foreign goeswith iobj list mark nmod nmod:desc nmod:npmod " +
  "nmod:poss nmod:tmod nmod:unmarked nsubj nsubj:outer nsubj:pass nummod obj obl obl:agent " +
  "obl:npmod obl:tmod obl:unmarked orphan parataxis punct reparandum root vocative xcomp";

/** A sentence of one-letter words, and a function that presses keys on it. */
function sitting(schema, words, parts, mode = "questions") {
  const tokens = [...words].map((_, n) => [2 * n, 2 * n + 1]);
  const sheet = {
    tokens,
    marks: tokens.map(() => ""),
    mentions: [],
    links: [],
    arcs: [],
    isWhole: false,
    ...parts,
  };
  const item = { text: [...words].join(" "), words: tokens, mode, canVouch: true, sheet };
  const context = { schema: { links: [], root: "root", ...schema }, item, letters: [...item.text] };
  let state = firstState(context);
  const press = (...keys) => {
    for (const key of keys)
      state = apply(context, state, key.name ? key : actionOf({ key }, false));
    return { ...state, ...forSending(context, state), drawing: drawingOf(state.sheet) };
  };
  return press;
}

const mention = (id, label, status = "guess", last = id) => ({
  id,
  start: 2 * id,
  end: 2 * last + 1,
  label,
  isTrigger: label.startsWith("trigger:"),
  status,
  candidates: [],
  hasGuess: true,
  isShown: true,
});
const arc = (head, label, status = "guess") => ({ head, label, status, candidates: [] });
const NER = { task: "ner", labels: ["PER", "ORG"] };
const TREE = { task: "parse", labels: ["root", "obj", "nsubj"] };

test("any relation of English treebanks takes at most four letters and Enter, in any order", () => {
  for (const labels of [RELATIONS.split(" "), RELATIONS.split(" ").reverse()]) {
    const found = shortcuts(labels);
    for (const label of labels) {
      assert.ok(found.get(label)?.length <= 4, label);
      assert.equal(matches(labels, found.get(label))[0], label);
    }
  }
});

test("labels are found by their beginnings, their parts, and in any script", () => {
  const labels = ["nsubj:pass", "nsubj", "trigger:Attack:Ransom", "人名"];
  assert.deepEqual(matches(labels, "NS").slice(0, 2), ["nsubj", "nsubj:pass"]);
  assert.deepEqual(matches(labels, "ran"), ["trigger:Attack:Ransom"]);
  assert.deepEqual([matches(labels, "人"), matches(labels, "trig")], [["人名"], []]);
});

test("a right guess costs one key, and an untouched guess is no answer", () => {
  const press = sitting(NER, "abc", {
    mentions: [mention(0, "PER"), mention(2, "ORG", "question")],
  });
  assert.equal(press().verdict, "open");
  const { verdict, drawing } = press(" ");
  assert.deepEqual([verdict, drawing.marks, drawing.isWhole], ["ready", [[4, 5, "ORG"]], false]);
  assert.deepEqual(press("-").drawing.marks, []);
});

test("sending a guess for correction confirms it, the uncertain parts too", () => {
  const { state, verdict } = sitting(
    NER,
    "ab",
    { mentions: [mention(1, "ORG", "question")] },
    "correct",
  )();
  assert.deepEqual(
    [verdict, drawingOf(state.sheet).marks, state.sheet.isWhole],
    ["ready", [[2, 3, "ORG"]], true],
  );
});

test("a guess that shares words with an answer has to be answered too", () => {
  const mentions = [mention(0, "PER", "question", 1), mention(1, "trigger:Meet")];
  const press = sitting({ task: "events", labels: ["trigger:Meet", "PER"] }, "ab", { mentions });
  assert.equal(press(" ").verdict, "refused");
  assert.deepEqual(press("0").drawing.marks, [[0, 3, "PER"]]);
});

test("a guess gives way to an answer that would close a cycle, and is offered the old arc", () => {
  const press = sitting(TREE, "abc", {
    arcs: [arc(0, "root"), arc(1, "obj", "question"), arc(2, "nsubj")],
  });
  const { sheet, selection } = press({ name: "head", word: 1, head: 3 }, "Tab");
  assert.deepEqual(selection, { type: "arc", word: 2 });
  assert.deepEqual(sheet.arcs[2], {
    ...arc(null, null, "question"),
    candidates: [{ head: 1, label: "obj" }],
  });
});

test("two roots, and a unique role given twice, cannot be sent", () => {
  const roots = sitting(TREE, "ab", {
    arcs: [arc(null, null, "question"), arc(null, null, "question")],
  })("0", "0");
  assert.match(roots.state.message, /one root/);
  const links = [{ label: "Agent", sources: [], targets: [], symmetric: false, unique: true }];
  const mentions = [mention(0, "trigger:Buy"), mention(1, "PER"), mention(2, "PER")];
  const guess = {
    from: 0,
    to: 1,
    labels: ["Agent"],
    status: "guess",
    candidates: [],
    hasGuess: true,
  };
  const press = sitting({ task: "events", labels: ["trigger:Buy", "PER"], links }, "abc", {
    mentions,
    links: [guess],
  });
  const { sheet } = press({ name: "join", from: 0, to: 2 }, "1");
  assert.deepEqual([sheet.links[0].status, sheet.links[0].labels], ["question", []]);
  const { verdict, state } = press("1");
  assert.deepEqual([verdict, state.message], ["refused", "“a” can have only one Agent."]);
});

test("a link that was stored as can't tell reopens so", () => {
  const links = [{ label: "knows", sources: [], targets: [], symmetric: false, unique: false }];
  const asked = {
    from: 0,
    to: 1,
    labels: ["knows"],
    status: "question",
    candidates: [],
    hasGuess: true,
  };
  const sheet = {
    tokens: [
      [0, 1],
      [2, 3],
    ],
    marks: ["", ""],
    mentions: [mention(0, "PER"), mention(1, "PER")],
    links: [asked],
    arcs: [],
  };
  const drawing = { marks: [], links: [], arcs: [], isWhole: false };
  const [link] = firstState({
    schema: { ...NER, links },
    item: { mode: "questions", sheet, drawing },
  }).sheet.links;
  assert.deepEqual([link.status, link.labels], ["unsure", []]);
});

test("a held key answers once, and the browser keeps its own shortcuts", () => {
  assert.equal(actionOf({ key: " ", repeat: true }, false), "held");
  for (const key of ["-", "=", "0", "r"])
    assert.equal(actionOf({ key, ctrlKey: true }, false), null);
  assert.deepEqual(actionOf({ key: "[", ctrlKey: true, altKey: true }, false), { name: "back" });
});

test("no two words or labels meet, and all is within the width, whatever is linked", () => {
  let seed = 1;
  const below = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  for (let trial = 0; trial < 200; trial++) {
    const words = Array.from({ length: 2 + below(50) }, () => ({
      width: 5 + below(120),
      hasSpace: true,
      clings: false,
      isAgainst: !below(8),
    }));
    const boxes = words.flatMap((_, n) =>
      n && below(3) ? [] : [{ first: n, last: n, tagWidth: 20 + below(100) }],
    );
    const arrows = boxes
      .slice(1)
      .map((_, n) => ({ from: below(n + 1), to: n + 1, labelWidth: 30 + below(120) }));
    const room = { width: 500 + below(900), height: 400, isRightToLeft: !below(2), below: 0 };
    const placed = layOut(words, boxes, arrows, room);
    const tags = placed.boxes.map(([box]) => ({ ...box, height: 16 }));
    const rects = [...placed.words, ...tags, ...placed.routes.map((route) => route.label)];
    rects.forEach((one, n) => {
      assert.ok(one.x >= 0 && one.x + one.width <= room.width && one.y >= 0, `trial ${trial}`);
      const meets = (other) =>
        one.x < other.x + other.width &&
        other.x < one.x + one.width &&
        one.y < other.y + other.height &&
        other.y < one.y + one.height;
      assert.ok(!rects.slice(0, n).some(meets), `trial ${trial}`);
    });
  }
});

function browserStorage(isFull = false) {
  const items = new Map();
  return {
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => (isFull ? assert.fail() : items.set(key, value)),
    removeItem: (key) => items.delete(key),
    key: (n) => [...items.keys()][n],
    get length() {
      return items.size;
    },
  };
}

test("an answer that is changed on its way is sent again, and another person's is not sent", async () => {
  const [storage, sent] = [browserStorage(), []];
  new Store("project/12", storage).set("answer/x", { stamp: "x", seconds: 9 });
  const send = async ({ seconds }) => {
    sent.push(seconds);
    if (seconds === 1) outbox.add({ stamp: "a", seconds: 2 });
  };
  const outbox = new Outbox(new Store("project/1", storage), send, () => {});
  await outbox.add({ stamp: "a", seconds: 1 });
  assert.deepEqual([sent, outbox.answers, storage.length], [[1, 2], [], 1]);
});

test("with the browser's storage full, an answer waits in the page", async () => {
  const store = new Store("project/1", browserStorage(true));
  const outbox = new Outbox(
    store,
    () => Promise.reject({ status: 502, message: "Down." }),
    () => {},
  );
  await outbox.add({ stamp: "a" });
  assert.deepEqual(
    [outbox.answers, outbox.delay, store.hasUnsaved],
    [[{ stamp: "a" }], "Down.", true],
  );
});
