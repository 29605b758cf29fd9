// Draws a sheet as SVG. All text goes in as text nodes, so none is ever read as markup.
/** @import { Context, Selection, Sheet } from "./types.mjs" */
/** @import { Rect } from "./layout.mjs" */
import { figuresOf } from "./figures.mjs";
import { layOut, TAG_HEIGHT } from "./layout.mjs";
import { offerFor } from "./offers.mjs";

const FAMILY = getComputedStyle(document.body).fontFamily;
const WORD_FONT = `17px ${FAMILY}`;
const TAG_FONT = `600 12px ${FAMILY}`;
const NUMBER_HEIGHT = 12;
const ZOOMS = [1.4, 1.2];
const RIGHT_TO_LEFT =
  /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/** @param {string} text @param {string} font */
function widthOf(text, font) {
  ruler.font = font;
  return Math.ceil(ruler.measureText(text).width);
}

/** Whether the first letter is of a right-to-left script. Null if there is no letter.
 * @param {string} text */
export function startsFromRight(text) {
  const letter = text.match(/\p{L}/u);
  return letter && RIGHT_TO_LEFT.test(letter[0]);
}

/** @param {string} name @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
export function svg(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.append(...children);
  return made;
}

/** @param {Rect} rect @param {string} text @param {string} kind */
function centred({ x, y, width, height }, text, kind) {
  return svg("text", { x: x + width / 2, y: y + height / 2, class: kind }, text);
}

/** A path through the points, with rounded corners.
 * @param {[number, number][]} points */
function rounded(points) {
  /** @param {[number, number]} corner @param {[number, number]} other */
  const near = ([x, y], [toX, toY]) => {
    const share = Math.min(0.5, 6 / (Math.hypot(toX - x, toY - y) || 1));
    return `${x + (toX - x) * share} ${y + (toY - y) * share}`;
  };
  const corners = points
    .slice(1, -1)
    .map((at, n) => `L${near(at, points[n])} Q${at.join(" ")} ${near(at, points[n + 2])}`);
  return `M${points[0].join(" ")} ${corners.join(" ")} L${points[points.length - 1].join(" ")}`;
}

/** @param {number} x @param {number} y */
const tipAt = (x, y) => svg("path", { d: `M${x} ${y} l-3.5 -7 h7 z`, class: "tip" });

/** The dashed arrow of an end that is being chosen. It takes no lane, so nothing moves.
 * @param {Rect | null} from @param {Rect} to @param {string} [label] */
function draftArrow(from, to, label) {
  const [x, y] = [to.x + to.width / 2, to.y];
  const [fromX, fromY] = from ? [from.x + from.width / 2, from.y] : [x, Math.max(2, y - 40)];
  const lift = from ? Math.min(60, 22 + Math.abs(x - fromX) / 12) : 0;
  const d = `M${fromX} ${fromY} C${fromX} ${Math.max(0, fromY - lift)} ${x} ${Math.max(0, y - lift)} ${x} ${y - 5}`;
  const made = svg("g", { class: "draft" }, svg("path", { d, class: "line" }), tipAt(x, y));
  if (!label) return made;
  const width = widthOf(label, TAG_FONT) + 12;
  const top = Math.max(0, (fromY + y) / 2 - 0.75 * lift - TAG_HEIGHT / 2);
  const rect = { x: (fromX + x - width) / 2, y: top, width, height: TAG_HEIGHT };
  made.append(svg("rect", { ...rect, rx: 8 }), centred(rect, label, "label"));
  return made;
}

/**
 * Draws the sheet as large as suits the room. The request's own sheet sets the size, so that an edit
 * changes it only if the picture would no longer fit.
 * @param {Context} context @param {Sheet} sheet @param {Selection | null} selection
 * @param {{width: number, height: number}} room
 */
export function picture(context, sheet, selection, room) {
  /** @param {Sheet} shown @param {number} zoom @param {Selection | null} selected */
  const at = (shown, zoom, selected) => {
    const [width, height] = [room.width / zoom, room.height / zoom];
    const { made, tall } = drawn(context, shown, selected, { width, height });
    made.setAttribute("viewBox", `0 0 ${width} ${tall}`);
    made.setAttribute("width", String(room.width));
    made.setAttribute("height", String(tall * zoom));
    return { made, share: tall / height };
  };
  // A blank sheet grows most.
  const most = context.item.mode === "blank" ? 0.45 : 0.75;
  for (const zoom of ZOOMS.filter((each) => at(context.item.sheet, each, null).share < most)) {
    const { made, share } = at(sheet, zoom, selection);
    if (share <= 1) return made;
  }
  return at(sheet, 1, selection).made;
}

/** @param {Context} context @param {Sheet} sheet @param {Selection | null} selection
 * @param {{width: number, height: number}} room */
function drawn(context, sheet, selection, room) {
  const isTree = sheet.arcs.length > 0;
  const isRightToLeft = Boolean(startsFromRight(context.item.text));
  const texts = sheet.tokens.map(([start, end]) =>
    context.letters.slice(start, end).join("").replace(/\s/g, "\u00a0"),
  );
  const words = texts.map((text, n) => ({
    width: Math.max(4, widthOf(text, WORD_FONT)),
    hasSpace: isTree || sheet.tokens[n][1] !== sheet.tokens[n + 1]?.[0],
    clings: sheet.tokens[n][0] === sheet.tokens[n - 1]?.[1] && /^\p{P}+$/u.test(text),
    isAgainst: startsFromRight(text) === null ? null : startsFromRight(text) !== isRightToLeft,
  }));
  const { boxes, arrows, draft } = figuresOf(context, sheet, selection);
  const placed = layOut(
    words,
    // A tag has room for its question mark, and a relation for a usual one, so that little moves.
    boxes.map((box) => ({
      ...box,
      tagWidth: Math.max(isTree ? 40 : 22, widthOf(box.tag.replace(/\??$/, "?"), TAG_FONT) + 6),
    })),
    arrows.map((arrow) => ({
      ...arrow,
      labelWidth: arrow.label ? widthOf(arrow.label, TAG_FONT) + 10 : 0,
    })),
    { ...room, isRightToLeft, below: isTree ? NUMBER_HEIGHT : 0 },
  );

  const ends = draft ?? arrows.find((arrow) => arrow.looks.includes("selected"));
  /** @param {{part: Selection, looks: string[], hue?: number}} figure @param {string} kind @param {Node[]} children */
  const group = ({ part, looks, hue }, kind, ...children) => {
    const made = svg(
      "g",
      { class: [kind, ...looks].join(" "), "data-part": JSON.stringify(part) },
      ...children,
    );
    if (hue) made.style.setProperty("--hue", String(hue));
    return made;
  };
  // The larger first, so that a box inside another lies on top.
  const order = [...boxes.keys()].sort(
    (one, other) => placed.boxes[other][0].height - placed.boxes[one][0].height,
  );
  const frames = order.map((b) => {
    const isEnd = b === ends?.from || b === ends?.to;
    const pieces = placed.boxes[b].map((rect) => svg("rect", { ...rect, rx: 4 }));
    return group(boxes[b], `box${isEnd ? " end" : ""}`, ...pieces);
  });
  const tags = order.map((b) => {
    const strip = { ...placed.boxes[b][0], height: TAG_HEIGHT };
    return group(
      boxes[b],
      "tag",
      svg("rect", { ...strip, rx: 4 }),
      centred(strip, boxes[b].tag, "label"),
    );
  });
  const lines = arrows.map((arrow, a) => {
    const { points } = placed.routes[a];
    const [d, [x, y]] = [rounded(points), points[points.length - 1]];
    return group(
      arrow,
      "arrow",
      svg("path", { d, class: "reach" }),
      svg("path", { d, class: "line" }),
      tipAt(x, y),
      ...(arrow.from === null
        ? [svg("circle", { cx: x, cy: points[0][1], r: 3, class: "tip" })]
        : []),
    );
  });
  const labels = arrows.flatMap((arrow, a) => {
    const { label } = placed.routes[a];
    return arrow.label
      ? [
          group(
            arrow,
            "link",
            svg("rect", { ...label, rx: 8 }),
            centred(label, arrow.label, "label"),
          ),
        ]
      : [];
  });
  const { digits } = offerFor(context, sheet, selection);
  /** A word's number, and its head's if the arc comes from another line. @param {number} n */
  const numberOf = (n) => {
    const { head } = sheet.arcs[n];
    return head && placed.words[head - 1].y !== placed.words[n].y
      ? `${n + 1} ← ${head}`
      : `${n + 1}`;
  };
  const shown = placed.words.map((rect, n) => {
    const isChosen =
      selection?.type === "words" && (n - selection.anchor) * (n - selection.focus) <= 0;
    const text = centred(rect, texts[n], "text");
    if (rect.width < words[n].width) {
      text.setAttribute("textLength", String(rect.width));
      text.setAttribute("lengthAdjust", "spacingAndGlyphs");
    }
    const reach = { ...rect, x: rect.x - 3, width: rect.width + 6, rx: 3 };
    const word = svg(
      "g",
      { class: `word${isChosen ? " selected" : ""}`, "data-word": n },
      svg("rect", reach),
      text,
    );
    const isCandidate = digits.some((option) => option?.head === n + 1);
    const under = { ...rect, y: rect.y + rect.height + 1, height: NUMBER_HEIGHT };
    if (isTree)
      word.append(centred(under, numberOf(n), `number${isCandidate ? " candidate" : ""}`));
    return word;
  });
  const extras = draft
    ? [
        draftArrow(
          draft.from === null ? null : placed.boxes[draft.from][0],
          placed.boxes[draft.to][0],
          draft.label,
        ),
      ]
    : [];
  if (selection?.type === "mention") {
    const pieces = placed.boxes[sheet.mentions.findIndex((mention) => mention.id === selection.id)];
    extras.push(
      handle("start", pieces[0], isRightToLeft),
      handle("end", pieces[pieces.length - 1], !isRightToLeft),
    );
  }
  const attributes = {
    class: isTree ? "tree" : "mentions",
    role: "img",
    "aria-label": context.item.text,
  };
  const made = svg("svg", attributes, ...frames, ...lines, ...tags, ...labels, ...shown, ...extras);
  made.style.direction = isRightToLeft ? "rtl" : "ltr";
  return { made, tall: placed.height };
}

/** The knob by which a mention's border is dragged.
 * @param {"start" | "end"} side @param {Rect} box @param {boolean} isOnRight */
function handle(side, box, isOnRight) {
  return svg("circle", {
    cx: box.x + (isOnRight ? box.width : 0),
    cy: box.y + box.height + 2,
    r: 4.5,
    class: "handle",
    "data-side": side,
  });
}
