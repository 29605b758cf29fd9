// Places words in lines, boxes around them, and arrows in lanes above them. It knows no DOM.

/**
 * @typedef {object} Word
 * @property {number} width
 * @property {boolean} hasSpace Whether a space follows it.
 * @property {boolean} clings Whether it must not begin a line.
 * @property {boolean | null} isAgainst Whether it runs against the sentence's direction. Null if it has none.
 * @typedef {{first: number, last: number, tagWidth: number}} Box Its first and last words.
 * @typedef {{from: number | null, to: number, labelWidth: number}} Arrow Between boxes. The root is null.
 * @typedef {{x: number, y: number, width: number, height: number}} Rect
 * @typedef {{points: [number, number][], label: Rect}} Route
 * @typedef {{line: number, left: number, right: number}} Run A stretch of one line.
 * @typedef {{width: number, height: number, isRightToLeft: boolean, below: number}} Room
 *   `height` is a wish, and `below` is kept free under each line.
 */

export const WORD_HEIGHT = 26;
export const TAG_HEIGHT = 17;
const SPACE = 7;
const PADDING = 4;
// On each side, for the arrows that go from one line to another.
const GUTTER = 52;
const STEM = 11;

/**
 * @param {Word[]} words @param {Box[]} boxes @param {Arrow[]} arrows @param {Room} room
 * @returns {{words: Rect[], boxes: Rect[][], routes: Route[], height: number}} A box has a piece in each of its lines.
 */
export function layOut(words, boxes, arrows, room) {
  const gutter = arrows.length || room.below ? Math.min(GUTTER, room.width / 12) : 8;
  const { levels, margins, before, after } = stacked(words, boxes);
  const places = inLines(words, boxes, before, after, gutter, room.width - 2 * gutter);
  const lines = (places.at(-1)?.line ?? 0) + 1;
  /** A word's run, widened on the sides where it starts and ends. @param {number} n @returns {Run} */
  const runOf = (n, start = 0, end = 0) => {
    const { line, x, width, isMirrored } = places[n];
    const [left, right] = isMirrored ? [x - end, x + width + start] : [x - start, x + width + end];
    return room.isRightToLeft
      ? { line, left: room.width - right, right: room.width - left }
      : { line, left, right };
  };
  const pieces = boxes.map(({ first, last }, b) =>
    joinedByLine(
      range(first, last).map((n) =>
        runOf(n, n === first ? margins[b][0] : before[n], n === last ? margins[b][1] : after[n]),
      ),
    ),
  );
  const tiers = range(0, lines - 1).map((line) =>
    Math.max(0, ...levels.filter((_, b) => pieces[b].some((p) => p.line === line))),
  );
  const { paths, lanes } = inLanes(
    arrows,
    pieces.map(([piece]) => piece),
    lines,
    room.width,
    gutter,
  );

  const hasLabels = arrows.some((arrow) => arrow.labelWidth);
  /** @param {number} line */
  const fixed = (line) =>
    (lanes[line] ? STEM : 0) + tiers[line] * TAG_HEIGHT + WORD_HEIGHT + room.below + 8;
  const spare = room.height - sum(range(0, lines - 1).map(fixed));
  const laneHeight = hasLabels
    ? TAG_HEIGHT + 2
    : Math.max(6, Math.min(12, Math.floor(spare / sum(lanes))));
  let height = 0;
  const wordTops = range(0, lines - 1).map((line) => {
    height += fixed(line) + lanes[line] * laneHeight;
    return height - WORD_HEIGHT - room.below - 4;
  });
  /** @param {Run} run @param {number} level @returns {Rect} */
  const rectOf = ({ line, left, right }, level) => ({
    x: left,
    y: wordTops[line] - level * TAG_HEIGHT,
    width: right - left,
    height: WORD_HEIGHT + level * TAG_HEIGHT + (level > 1 ? 2 * level - 2 : 0),
  });
  const rects = pieces.map((own, b) => own.map((piece) => rectOf(piece, levels[b])));
  /** @param {Segment} segment */
  const laneY = ({ line, lane }) =>
    wordTops[line] -
    tiers[line] * TAG_HEIGHT -
    STEM -
    (lane - (hasLabels ? 0.7 : 0.9)) * laneHeight;
  const routes = paths.map(({ start, end, segments, gutterX, labelX }, a) => {
    const { from, to, labelWidth } = arrows[a];
    const [first, last] = [laneY(segments[0]), laneY(segments[segments.length - 1])];
    /** @type {[number, number][]} */
    const detour =
      gutterX === null
        ? []
        : [
            [gutterX, first],
            [gutterX, last],
          ];
    /** @type {[number, number][]} */
    const lead =
      from === null
        ? []
        : [
            [start, rects[from][0].y],
            [start, first],
          ];
    /** @type {[number, number][]} */
    const points = [...lead, ...detour, [end, last], [end, rects[to][0].y]];
    const label = {
      x: labelX - labelWidth / 2,
      y: last - TAG_HEIGHT / 2,
      width: labelWidth,
      height: TAG_HEIGHT,
    };
    return { points, label };
  });
  return { words: words.map((_, n) => rectOf(runOf(n), 0)), boxes: rects, routes, height };
}

/** @param {number} first @param {number} last */
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => first + n);

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {Word} word */
const gapAfter = (word) => (word.hasSpace ? SPACE : 1);

/** Puts each box a level above those inside it, and widens it until its tag fits.
 * @param {Word[]} words @param {Box[]} boxes */
function stacked(words, boxes) {
  const [before, after] = [words.map(() => 0), words.map(() => 0)];
  const levels = boxes.map(() => 0);
  const margins = boxes.map(() => [0, 0]);
  /** @param {number} b */
  const length = (b) => boxes[b].last - boxes[b].first;
  for (const b of [...boxes.keys()].sort((one, other) => length(one) - length(other))) {
    const { first, last, tagWidth } = boxes[b];
    const inside = levels.filter(
      (_, other) => boxes[other].first <= last && first <= boxes[other].last,
    );
    levels[b] = 1 + Math.max(...inside);
    const widths = range(first, last).map(
      (n) => before[n] + words[n].width + after[n] + (n < last ? gapAfter(words[n]) : 0),
    );
    const padding = Math.max(PADDING, (tagWidth - sum(widths)) / 2);
    before[first] += padding;
    after[last] += padding;
    margins[b] = [before[first], after[last]];
  }
  return { levels, margins, before, after };
}

/** Breaks the lines, if it can not inside a box, and turns round the runs that go the other way.
 * @param {Word[]} words @param {Box[]} boxes @param {number[]} before @param {number[]} after
 * @param {number} left @param {number} room */
function inLines(words, boxes, before, after, left, room) {
  const widths = words.map((word, n) => Math.min(word.width, room - before[n] - after[n]));
  /** @param {number} n */
  const isTied = (n) =>
    n < words.length && (words[n].clings || boxes.some((box) => box.first < n && n <= box.last));
  /** @param {number} n */
  const advance = (n) => before[n] + widths[n] + after[n] + gapAfter(words[n]);
  let [line, x] = [0, 0];
  const places = words.map((word, n) => {
    let needed = advance(n) - gapAfter(word);
    for (let next = n + 1; !(n && isTied(n)) && isTied(next); next++) needed += advance(next);
    if (x && x + needed > room) [line, x] = [line + 1, 0];
    x += advance(n);
    return { line, x: left + x - advance(n) + before[n], width: widths[n], isMirrored: false };
  });
  for (let first = 0; first < words.length; first++) {
    if (!words[first].isAgainst) continue;
    let last = first;
    for (
      let n = first;
      places[n]?.line === places[first].line && words[n].isAgainst !== false;
      n++
    ) {
      if (words[n].isAgainst) last = n;
    }
    const ends = places[first].x - before[first] + places[last].x + widths[last] + after[last];
    for (const n of range(first, last))
      Object.assign(places[n], { x: ends - places[n].x - widths[n], isMirrored: true });
    first = last;
  }
  return places;
}

/** @param {Run[]} runs @returns {Run[]} */
function joinedByLine(runs) {
  return [...new Set(runs.map((run) => run.line))].map((line) => {
    const own = runs.filter((run) => run.line === line);
    return {
      line,
      left: Math.min(...own.map((run) => run.left)),
      right: Math.max(...own.map((run) => run.right)),
    };
  });
}

/** @typedef {Run & {lane: number}} Segment */

/** Gives each arrow a lane above the shorter ones that it spans. One to another line goes by a gutter.
 * @param {Arrow[]} arrows @param {Run[]} boxes @param {number} lines @param {number} width @param {number} gutter */
function inLanes(arrows, boxes, lines, width, gutter) {
  const middles = boxes.map(({ left, right }) => (left + right) / 2);
  // Each end of each arrow, and the x that it heads for.
  const ends = arrows.map(({ from, to }) => {
    const source = from ?? to;
    const isWrapped = boxes[source].line !== boxes[to].line;
    const edge = middles[source] + middles[to] < width ? 0 : width;
    return [
      { box: source, towards: isWrapped ? edge : middles[to], x: middles[source] },
      { box: to, towards: isWrapped ? edge : middles[source], x: middles[to] },
    ];
  });
  boxes.forEach(({ left, right }, box) => {
    // The shorter an arrow, the further out on its side it leaves, so that none cross.
    const own = ends
      .flatMap((pair, a) => (arrows[a].from === null ? pair.slice(1) : pair))
      .filter((end) => end.box === box);
    /** @param {{towards: number}} end */
    const order = ({ towards }) => (towards === middles[box] ? 0 : 1 / (towards - middles[box]));
    const step = Math.min(9, (right - left - 6) / own.length);
    own
      .sort((one, other) => order(one) - order(other))
      .forEach((end, n) => {
        end.x = middles[box] + (n - (own.length - 1) / 2) * step;
      });
  });
  const paths = ends.map(([start, end], a) => {
    const { from, labelWidth } = arrows[a];
    const isWrapped = boxes[start.box].line !== boxes[end.box].line;
    /** @param {{box: number, x: number}} one @param {number} other @returns {Segment} */
    const segment = ({ box, x }, other) => ({
      line: boxes[box].line,
      left: Math.min(x, other),
      right: Math.max(x, other),
      lane: 0,
    });
    const last = segment(end, isWrapped ? end.towards : from === null ? end.x : start.x);
    // A label stands near its target, where the eye looks for it.
    const inward =
      Math.min((last.right - last.left) / 2, labelWidth / 2 + 14) * (last.left < end.x ? -1 : 1);
    const labelX = Math.max(
      gutter + labelWidth / 2,
      Math.min(width - gutter - labelWidth / 2, end.x + inward),
    );
    if (labelWidth) {
      last.left = Math.min(last.left, labelX - labelWidth / 2 - 2);
      last.right = Math.max(last.right, labelX + labelWidth / 2 + 2);
    }
    const segments = isWrapped ? [segment(start, start.towards), last] : [last];
    return {
      start: start.x,
      end: end.x,
      segments,
      labelX,
      gutterX: /** @type {number | null} */ (null),
    };
  });
  const all = paths
    .flatMap((path) => path.segments)
    .sort((one, other) => one.right - one.left - (other.right - other.left));
  for (const segment of all) {
    const under = all.filter(
      (other) =>
        other.line === segment.line && other.left <= segment.right && segment.left <= other.right,
    );
    segment.lane = 1 + Math.max(...under.map((other) => other.lane));
  }
  const lanes = range(0, lines - 1).map((line) =>
    Math.max(0, ...all.filter((s) => s.line === line).map((s) => s.lane)),
  );
  paths.forEach(({ segments: [segment] }, a) => {
    if (arrows[a].from === null) segment.lane = ++lanes[segment.line];
  });
  for (const edge of [0, width]) {
    const own = paths.filter((path, a) => path.segments.length > 1 && ends[a][0].towards === edge);
    const columns = gutterColumns(own.map((path) => path.segments));
    const step = Math.min(8, (gutter - 8) / Math.max(...columns));
    own.forEach((path, n) => {
      path.gutterX = Math.abs(edge - (gutter - 4 - columns[n] * step));
    });
  }
  return { paths, lanes };
}

/** Numbers the columns of a gutter from the text outwards. The shorter drop is further in.
 * @param {Segment[][]} pairs */
function gutterColumns(pairs) {
  const drops = pairs.map((pair) =>
    pair.map(({ line, lane }) => line * 1000 - lane).sort((one, other) => one - other),
  );
  const columns = drops.map(() => 0);
  for (const n of [...drops.keys()].sort(
    (one, other) => drops[one][1] - drops[one][0] - (drops[other][1] - drops[other][0]),
  )) {
    const beside = columns.filter(
      (_, other) => drops[other][0] <= drops[n][1] && drops[n][0] <= drops[other][1],
    );
    columns[n] = 1 + Math.max(...beside);
  }
  return columns;
}
