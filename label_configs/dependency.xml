<View className="pal tree revision-3">
  <Style>
    .banner {
      padding: 6px 12px;
      border-left: 4px solid #2563eb;
      background: #2563eb1a;
      font-size: 14px;
      line-height: 1.4;
    }
    .banner.questions { border-color: var(--open-edge, #16a34a); background: var(--open-fill, #16a34a1a); }
    .questions .while-open { display: var(--while-open, none); }
    .questions .when-done { display: var(--when-done, block); }
    .in-full .when-done { display: none; }
    .pal .by-key { display: var(--by-key, none); }
    .pal .by-click { display: var(--by-click, inline) !important; }
    .pal :is(.banner, .alert) * {
      margin: 0 !important;
      font-size: inherit !important;
      font-weight: inherit !important;
      line-height: inherit !important;
      letter-spacing: 0;
    }
    .pal.pal :is(.title, .while-open, .when-done, .alert) { font-size: 18px !important; font-weight: 600 !important; }
    .pal.pal .note { font-weight: 600 !important; }

    .pal .alert {
      position: sticky;
      top: 0;
      z-index: 2;
      box-sizing: border-box;
      height: 31px;
      margin-bottom: -31px;
      padding: 6px 12px 0;
      line-height: 1.4;
      border-left: 4px solid #7c3aed;
      background: linear-gradient(#7c3aed26, #7c3aed26), var(--color-neutral-background, Canvas);
    }
    .if-unread { display: var(--if-unread, none); }
    .if-selected { display: var(--if-selected, none); }
    .if-replaced { display: var(--if-replaced, none); }
    .pal :is(.title, .while-open, .when-done) { visibility: var(--title, visible); }

    .pal .htx-highlight.__hidden::after { display: inline; }
    .pal { display: flex; flex-direction: column; }
    .lines, .lines .lsf-object, .lines .lsf-richtext, .lines .lsf-htx-richtext { display: contents; }
    .picture { order: 10; }
    .tree .before { order: 9; padding-top: 4px; }
    .tree .after { order: 11; }
    .after { padding-bottom: 4px; }
    .link-labels { order: 40; }
    .free { order: 50; }
    .all-right { order: 60; }
    .pal:not(:has(.sole)) .all-right, .pal:has(.step) .all-right, .answers { display: none; }

    .pal .banner.correct { border-color: #d97706; background: #f59e0b26; }
    .pal:has(.all-right :checked) .banner.correct { border-color: #16a34a; background: #16a34a1a; }

    .pal .lsf-labels { margin: 4px 0 0; }
    .pal .lsf-label { height: 24px; margin: 0 4px 4px 0; padding: 0 6px; font-size: 13px; }
    .pal .lsf-label__hotkey { margin-left: 6px; }
    .pal .lsf-choices { margin: 0; }
    .pal .lsf-choices .ant-form-item, .pal .lsf-choice { margin: 0 12px 0 0; }
    .answers { padding-bottom: 4px; }
    .mentions .lsf-htx-richtext { font-size: 20px; line-height: 1.9; margin: 6px 0; }
    .answers :is(.ant-checkbox-inner, .ant-checkbox::after) { border-radius: 50%; }

    .line { margin: 0; padding-top: 4px; font-size: 17px; line-height: 1.7; white-space: normal; }
    .line b { font-weight: 400; user-select: all; -webkit-user-select: all; cursor: pointer; border-radius: 3px; }
    .line ::selection, .line::selection { background: transparent; }
    @keyframes unselectable { from, to { user-select: none; -webkit-user-select: none; } }
    @keyframes unclickable { from, to { pointer-events: none; } }
    .line b:has(.htx-highlight) { animation: unselectable 0.5s; }
    .line .htx-highlight { animation: unclickable 0.5s; }
    .line b:hover { outline: 1px solid #2563eb; }
    .row, .free { border-top: 1px solid #8884; }
    .line b.from { background: #fcd34d; color: #000; font-weight: 700; padding: 1px 3px; }
    .line b.to { background: #93c5fd; color: #000; font-weight: 700; padding: 1px 3px; }
    .line b.mention { text-decoration: underline 2px #9ca3af; text-underline-offset: 4px; }
    .line b[data-keys] { font-weight: 700; text-decoration: underline 3px #3b82f6; text-underline-offset: 4px; }
    .line b[data-keys]::after, .line b[data-type]::after {
      display: inline-block;
      font-size: 11px;
      line-height: 1.3;
      vertical-align: super;
      margin-left: 2px;
    }
    .line b[data-keys]::after {
      content: attr(data-keys);
      background: #2563eb;
      color: #fff;
      padding: 0 3px;
      border-radius: 3px;
    }
    .line b[data-type]::after { content: attr(data-type); font-weight: 400; }
    .tree .line b:first-child { font-size: 12px; font-weight: 700; border: 1px solid #888; padding: 1px 3px; }
    .line .htx-highlight::after { font-size: 13px !important; }
    .pal .line .htx-highlight { color: inherit; }

    .pal .line [data-label]:not([data-label$=":?from"]) [data-label]:not([data-label$=":?from"]), .pal .line [data-label$=":?from"] [data-label$=":?from"] { background: none !important; border: 0; pointer-events: none; }
    .pal .line [data-label]:not([data-label$=":?from"]) [data-label]:not([data-label$=":?from"])::after, .pal .line [data-label$=":?from"] [data-label$=":?from"]::after { display: none; }

    .links .row b:not(.to),
    .tree:not(:has(.link-labels .lsf-label_selected:last-child)) .line b.from,
    .tree:has(.link-labels .lsf-label_selected:first-child) .step b {
      user-select: none;
      -webkit-user-select: none;
      cursor: not-allowed;
      outline: none;
    }

    .pal:has(.line .__active) { --title: hidden; --if-selected: block; }
    .pal:has(.line .__active) :is(.row, .free):not(:has(.__active)) { opacity: 0.25 !important; }

    .line b:has([data-label$=":?from"]) ~ b:has([data-label$=":?from"]), .row b:has([data-label$=":?from"]),
    .tree :is(.row, .free) b:has([data-label]:not([data-label$=":?from"])) ~ b:has([data-label]:not([data-label$=":?from"])),
    .tree .free b:has([data-label$=":?from"]):has([data-label]:not([data-label$=":?from"]):not([data-label$=":unsure"])) {
      outline: 2px solid #dc2626;
      --slip: "A word has one head, and not itself. Ctrl+Z takes back the last mark.";
    }
    .line b:has([data-label$=":?from"]) ~ b:has([data-label$=":?from"]) { --slip: "One start a line. Press Ctrl+Z, and use the next line."; }
    .row b:has([data-label$=":?from"]) { --slip: "T is for the pale line below. Press Ctrl+Z."; }
    .line b::before { content: var(--slip, none); margin: 0 4px; color: #dc2626; font-size: 13px; font-weight: 600; }
    .pal:has(.row [data-label$=":?from"]) { --title: hidden; --if-unread: block; }

    .free { font-size: 16px; }
    .free::before { content: attr(data-hint); display: block; font-size: 13px; opacity: 0.7; }
    .free:has(.htx-highlight)::before { display: none; }
    .free:not(:has(.htx-highlight)) + .free:not(:has(.htx-highlight)) { display: none; }
    .pal:has(.banner.questions) .free:not(:hover):not(:has(.htx-highlight)) { opacity: 0.6; }
    .tree .free:has([data-label$=":?from"]):not(:has([data-label]:not([data-label$=":?from"])))::before { display: block; }
    .free:has([data-label]:not([data-label$=":?from"])):not(:has([data-label$=":?from"]))::before {
      display: block;
      opacity: 1;
      color: #dc2626;
      font-weight: 600;
    }

    .guesses { font-size: 14px; opacity: 0.7; padding-bottom: 4px; white-space: normal; }
    .guesses.given { opacity: 1; }
    .guesses i {
      font-style: normal;
      display: inline-block;
      margin: 0 6px 2px 0;
      padding: 0 6px;
      border-radius: 4px;
      background: #8882;
    }
    .guesses i::before, .guesses::before, .node::before { content: attr(data-text); }
    .pal .context * { margin: 0 !important; font-size: 14px !important; line-height: 1.4; font-weight: 400 !important; letter-spacing: 0; opacity: 0.6; user-select: none; }
    .row-0 { order: 20; }
    .pal:has(.row-0) .answers-0 { order: 21; display: block; }
    .pal:has(.row-0):not(:has(.row-0 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]), .answers-0 :checked)) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.row-0):not(:has(.row-0 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]), .answers-0 :checked)) .asked-0 { scroll-snap-align: center; }
    .pal:has(.row-0 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"])) .answers-0 { opacity: 0.25; }
    .pal:has(.answers-0 .lsf-choice:nth-child(1) :checked):not(:has(.row-0 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-0-0, .pal:has(.answers-0 .lsf-choice:nth-child(2) :checked):not(:has(.row-0 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-0-1, .pal:has(.answers-0 .lsf-choice:nth-child(3) :checked):not(:has(.row-0 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-0-2 { display: block; }
    .row-1 { order: 22; }
    .pal:has(.row-1) .answers-1 { order: 23; display: block; }
    .pal:has(.row-1):not(:has(.row-1 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]), .answers-1 :checked)) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.row-1):not(:has(.row-1 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]), .answers-1 :checked)) .asked-1 { scroll-snap-align: center; }
    .pal:has(.row-1 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"])) .answers-1 { opacity: 0.25; }
    .pal:has(.answers-1 .lsf-choice:nth-child(1) :checked):not(:has(.row-1 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-1-0, .pal:has(.answers-1 .lsf-choice:nth-child(2) :checked):not(:has(.row-1 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-1-1, .pal:has(.answers-1 .lsf-choice:nth-child(3) :checked):not(:has(.row-1 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-1-2 { display: block; }
    .row-2 { order: 24; }
    .pal:has(.row-2) .answers-2 { order: 25; display: block; }
    .pal:has(.row-2):not(:has(.row-2 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]), .answers-2 :checked)) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.row-2):not(:has(.row-2 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]), .answers-2 :checked)) .asked-2 { scroll-snap-align: center; }
    .pal:has(.row-2 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"])) .answers-2 { opacity: 0.25; }
    .pal:has(.answers-2 .lsf-choice:nth-child(1) :checked):not(:has(.row-2 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-2-0, .pal:has(.answers-2 .lsf-choice:nth-child(2) :checked):not(:has(.row-2 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-2-1, .pal:has(.answers-2 .lsf-choice:nth-child(3) :checked):not(:has(.row-2 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-2-2 { display: block; }
    .row-3 { order: 26; }
    .pal:has(.row-3) .answers-3 { order: 27; display: block; }
    .pal:has(.row-3):not(:has(.row-3 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]), .answers-3 :checked)) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.row-3):not(:has(.row-3 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]), .answers-3 :checked)) .asked-3 { scroll-snap-align: center; }
    .pal:has(.row-3 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"])) .answers-3 { opacity: 0.25; }
    .pal:has(.answers-3 .lsf-choice:nth-child(1) :checked):not(:has(.row-3 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-3-0, .pal:has(.answers-3 .lsf-choice:nth-child(2) :checked):not(:has(.row-3 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-3-1, .pal:has(.answers-3 .lsf-choice:nth-child(3) :checked):not(:has(.row-3 :is(.tree b, b.to) [data-label]:not([data-label$=":?from"]))) .candidate-3-2 { display: block; }
    .pal:has(.free:nth-child(1 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(1 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(1 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(1 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.free:nth-child(2 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(2 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(2 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(2 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.free:nth-child(3 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(3 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(3 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(3 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.free:nth-child(4 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(4 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(4 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(4 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.free:nth-child(5 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(5 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(5 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(5 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.free:nth-child(6 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(6 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(6 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(6 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.free:nth-child(7 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(7 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(7 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(7 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.free:nth-child(8 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(8 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(8 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(8 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.free:nth-child(9 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(9 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(9 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(9 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.free:nth-child(10 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(10 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(10 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(10 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.free:nth-child(11 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(11 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(11 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(11 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.free:nth-child(12 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(12 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(12 of .free) [data-label$=":?from"]):not(:has(.free:nth-child(12 of .free) [data-label]:not([data-label$=":?from"]))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .link-labels .lsf-label:nth-child(n+43):nth-child(-n+38) .lsf-label__hotkey { display: none; }
    .scroll { container-type: inline-size; overflow-x: auto; flex: none; }
    .wide {
      --u: clamp(0.8px, 100cqw / var(--w), 1px);
      --base: calc(var(--tall) * var(--u) + 8px);
      position: relative;
      width: max(100cqw, var(--w) * var(--u));
      padding-top: calc(var(--base) + 42px);
    }
    .node {
      position: absolute;
      top: var(--base);
      left: calc(var(--d) * var(--u));
      transform: translateX(-50%);
      font-style: normal;
      font-size: calc(15 * var(--u));
      line-height: 20px;
      white-space: pre;
      text-align: center;
    }
    .node::after {
      content: attr(data-relation);
      display: block;
      font-size: max(9px, 12 * var(--u));
      line-height: 14px;
      opacity: 0.7;
      visibility: var(--arc, visible);
    }
    .node.asked::before {
      background: #fcd34d;
      color: #000;
      font-weight: 700;
      padding: 1px 3px;
      border-radius: 3px;
    }
    .arc, .step b:has(.htx-highlight) {
      --from: calc(var(--x) + clamp(-7, var(--d) - var(--x), 7));
      --span: max(var(--d) - var(--from), var(--from) - var(--d));
      --high: calc(var(--root, 0) * var(--tall) + (1 - var(--root, 0)) * (3.4 * sqrt(var(--span)) - 4));
      --at: calc((var(--d) - min(var(--d), var(--from))) * var(--u));
      position: absolute;
      display: block;
      box-sizing: border-box;
      padding: 0 !important;
      left: calc(min(var(--d), var(--from)) * var(--u));
      width: calc(var(--span) * var(--u) + 1px);
      height: calc(var(--high) * var(--u));
      top: calc(var(--base) - var(--high) * var(--u));
      color: #9ca3af;
      background: none;
      border: 1px solid !important;
      border-bottom: 0 !important;
      --round: calc(50% * (1 - var(--root, 0)));
      border-radius: var(--round) var(--round) 0 0 / 100% 100% 0 0;
      pointer-events: none;
    }
    .arc::after, .step b:has(.htx-highlight)::after {
      content: "";
      position: absolute;
      bottom: -1px;
      left: calc(var(--at) - 5px);
      border: 4px solid transparent;
      border-top: 6px solid;
      border-bottom: 0;
    }
    .arc { visibility: var(--arc, visible); }
    .arc.given, .arc.candidate, .step b:has(.htx-highlight) { color: #2563eb; }
    .arc.candidate { display: none; border-width: 2px !important; }

    .step, .finished {
      position: sticky;
      left: 0;
      width: 100cqw;
      box-sizing: border-box;
      padding: 6px 8px;
      font-size: 20px;
      background: #8881;
    }
    .finished { background: #16a34a1a; font-weight: 600; font-size: 18px; }
    .step:not(:has(.htx-highlight)) ~ .step:not(:has(.htx-highlight)), .step:not(:has(.htx-highlight)) ~ .finished {
      display: none;
    }
    .step:has(.htx-highlight) { position: static; height: 0; padding: 0; font-size: 0; }
    .step:has(.htx-highlight) b:not(:has(.htx-highlight)) { display: none; }
    .pal:has(.step) .link-labels .lsf-label:first-child { display: none; }
    .step b:first-child { --x: var(--d); --root: 1; }
    .step b:has([data-label$=":?from"]) { color: #dc2626; }
    .pal .step .htx-highlight .htx-highlight { position: static !important; transform: none; }
    .step .htx-highlight {
      position: absolute !important;
      top: calc(100% + 20px);
      left: var(--at);
      transform: translateX(-50%);
      font-size: 0;
      line-height: 0;
      pointer-events: auto;
      white-space: pre;
    }
    .pal .step .htx-highlight::after {
      display: block;
      padding: 0 !important;
      font-size: max(9px, 12 * var(--u)) !important;
      color: var(--color-neutral-content, CanvasText);
      line-height: 16px !important;
    }
    .step b:has([data-label$=":unsure"]) { visibility: hidden; }
    .step .htx-highlight { visibility: visible; }
    .pal .step .__active { outline: 2px solid #7c3aed; }

    .finished::before { content: var(--finished, "That was the last word. Check the arcs; Ctrl+Enter submits."); }
    .wide:not(:has(.step b:first-child .htx-highlight, .step [data-label$=":unsure"])) .finished {
      --finished: "No word has ROOT as its head. Mend that, or the sentence will be asked again.";
      background: #dc262626;
    }
    .step:has(b:first-child .htx-highlight:not([data-label$=":unsure"])) ~ .step:has(b:first-child .htx-highlight:not([data-label$=":unsure"])) ~ .finished {
      --finished: "Two words have ROOT as their head. Mend that, or the sentence will be asked again.";
      background: #dc262626;
    }

    .wide:has(.__active) :is(.step:not(:has(.htx-highlight)), .here) { display: none !important; }
    .pal .wide:has(.__active) .finished {
      --finished: "An arc is selected. Press Esc to go on." !important;
      display: block;
      background: #7c3aed26 !important;
    }

    .scroll:not(:hover), .scroll:has(.step:hover) { scroll-snap-type: x mandatory; }
    .step:not(:has(.htx-highlight)) + .here { display: block !important; scroll-snap-align: center; }
    .step:not(:has(.htx-highlight)) ~ .step + .here { display: none !important; }
    .line .htx-highlight[data-label$=":cc"]::after { content: "cc" !important; }
    .line .htx-highlight[data-label$=":det"]::after { content: "det" !important; }
    .line .htx-highlight[data-label$=":obj"]::after { content: "obj" !important; }
    .line .htx-highlight[data-label$=":obl"]::after { content: "obl" !important; }
    .line .htx-highlight[data-label$=":aux"]::after { content: "aux" !important; }
    .line .htx-highlight[data-label$=":cop"]::after { content: "cop" !important; }
    .line .htx-highlight[data-label$=":acl"]::after { content: "acl" !important; }
    .line .htx-highlight[data-label$=":clf"]::after { content: "clf" !important; }
    .line .htx-highlight[data-label$=":dep"]::after { content: "dep" !important; }
    .line .htx-highlight[data-label$=":root"]::after { content: "root" !important; }
    .line .htx-highlight[data-label$=":case"]::after { content: "case" !important; }
    .line .htx-highlight[data-label$=":nmod"]::after { content: "nmod" !important; }
    .line .htx-highlight[data-label$=":amod"]::after { content: "amod" !important; }
    .line .htx-highlight[data-label$=":mark"]::after { content: "mark" !important; }
    .line .htx-highlight[data-label$=":conj"]::after { content: "conj" !important; }
    .line .htx-highlight[data-label$=":iobj"]::after { content: "iobj" !important; }
    .line .htx-highlight[data-label$=":flat"]::after { content: "flat" !important; }
    .line .htx-highlight[data-label$=":expl"]::after { content: "expl" !important; }
    .line .htx-highlight[data-label$=":list"]::after { content: "list" !important; }
    .line .htx-highlight[data-label$=":nsubj"]::after { content: "nsubj" !important; }
    .line .htx-highlight[data-label$=":punct"]::after { content: "punct" !important; }
    .line .htx-highlight[data-label$=":advcl"]::after { content: "advcl" !important; }
    .line .htx-highlight[data-label$=":xcomp"]::after { content: "xcomp" !important; }
    .line .htx-highlight[data-label$=":ccomp"]::after { content: "ccomp" !important; }
    .line .htx-highlight[data-label$=":appos"]::after { content: "appos" !important; }
    .line .htx-highlight[data-label$=":csubj"]::after { content: "csubj" !important; }
    .line .htx-highlight[data-label$=":fixed"]::after { content: "fixed" !important; }
    .line .htx-highlight[data-label$=":?from"]::after { content: "word to fix" !important; }
    .line .htx-highlight[data-label$=":advmod"]::after { content: "advmod" !important; }
    .line .htx-highlight[data-label$=":nummod"]::after { content: "nummod" !important; }
    .line .htx-highlight[data-label$=":orphan"]::after { content: "orphan" !important; }
    .line .htx-highlight[data-label$=":unsure"]::after { content: "can\000027 t tell" !important; }
    .line .htx-highlight[data-label$=":compound"]::after { content: "compound" !important; }
    .line .htx-highlight[data-label$=":vocative"]::after { content: "vocative" !important; }
    .line .htx-highlight[data-label$=":goeswith"]::after { content: "goeswith" !important; }
    .line .htx-highlight[data-label$=":parataxis"]::after { content: "parataxis" !important; }
    .line .htx-highlight[data-label$=":discourse"]::after { content: "discourse" !important; }
    .line .htx-highlight[data-label$=":dislocated"]::after { content: "dislocated" !important; }
    .line .htx-highlight[data-label$=":reparandum"]::after { content: "reparandum" !important; }
  </Style>
  <View className="alert if-unread"><Header size="4" value="A red line below cannot be read. Mend it, or it will be asked again."/></View>
  <View className="alert if-selected"><Header size="4" value="A label's key now changes the selected mark, and Backspace removes it. Esc goes on."/></View>
  <View className="alert if-replaced"><Header size="4" value="This box has been replaced, and takes no label. Alt+dot (.) selects the next."/></View>
  <HyperText name="heading" value="$heading" inline="true"/>
  <View className="context before"><Header value="$pal_before"/></View>
  <View className="context after"><Header value="$pal_after"/></View>
  <View className="lines">
    <HyperText name="lines" value="$lines" inline="true" showLabels="true"/>
  </View>
  <View className="answers answers-0">
    <Choices name="answer_0" toName="lines" value="$row_0" choice="single" showInline="true"/>
  </View>
  <View className="answers answers-1">
    <Choices name="answer_1" toName="lines" value="$row_1" choice="single" showInline="true"/>
  </View>
  <View className="answers answers-2">
    <Choices name="answer_2" toName="lines" value="$row_2" choice="single" showInline="true"/>
  </View>
  <View className="answers answers-3">
    <Choices name="answer_3" toName="lines" value="$row_3" choice="single" showInline="true"/>
  </View>
  <View className="link-labels">
    <HyperTextLabels name="link" toName="lines">
      <Label value="?from" html="word to fix" hotkey="t" background="#f59e0b"/>
      <Label value="det" hotkey="1" background="#2563eb"/>
      <Label value="nsubj" hotkey="2" background="#2563eb"/>
      <Label value="punct" hotkey="3" background="#2563eb"/>
      <Label value="root" hotkey="4" background="#2563eb"/>
      <Label value="obj" hotkey="5" background="#2563eb"/>
      <Label value="case" hotkey="6" background="#2563eb"/>
      <Label value="obl" hotkey="7" background="#2563eb"/>
      <Label value="nmod" hotkey="8" background="#2563eb"/>
      <Label value="advmod" hotkey="9" background="#2563eb"/>
      <Label value="amod" hotkey="0" background="#2563eb"/>
      <Label value="aux" hotkey="o" background="#2563eb"/>
      <Label value="mark" hotkey="i" background="#2563eb"/>
      <Label value="compound" hotkey="p" background="#2563eb"/>
      <Label value="conj" hotkey="g" background="#2563eb"/>
      <Label value="cc" hotkey="b" background="#2563eb"/>
      <Label value="cop" hotkey="m" background="#2563eb"/>
      <Label value="acl" hotkey="shift+q" background="#2563eb"/>
      <Label value="advcl" hotkey="shift+w" background="#2563eb"/>
      <Label value="nummod" hotkey="shift+e" background="#2563eb"/>
      <Label value="xcomp" hotkey="shift+r" background="#2563eb"/>
      <Label value="ccomp" hotkey="shift+t" background="#2563eb"/>
      <Label value="iobj" hotkey="shift+y" background="#2563eb"/>
      <Label value="flat" hotkey="shift+i" background="#2563eb"/>
      <Label value="expl" hotkey="shift+o" background="#2563eb"/>
      <Label value="appos" hotkey="shift+p" background="#2563eb"/>
      <Label value="csubj" hotkey="shift+a" background="#2563eb"/>
      <Label value="parataxis" hotkey="shift+s" background="#2563eb"/>
      <Label value="discourse" hotkey="shift+d" background="#2563eb"/>
      <Label value="vocative" hotkey="shift+f" background="#2563eb"/>
      <Label value="fixed" hotkey="shift+g" background="#2563eb"/>
      <Label value="dislocated" hotkey="shift+h" background="#2563eb"/>
      <Label value="list" hotkey="shift+j" background="#2563eb"/>
      <Label value="orphan" hotkey="shift+k" background="#2563eb"/>
      <Label value="goeswith" hotkey="shift+l" background="#2563eb"/>
      <Label value="reparandum" hotkey="shift+z" background="#2563eb"/>
      <Label value="clf" hotkey="shift+x" background="#2563eb"/>
      <Label value="dep" hotkey="shift+c" background="#2563eb"/>
      <Label value="unsure" html="can&amp;#x27;t tell" hotkey="n" background="#a16207"/>
    </HyperTextLabels>
  </View>
  <View className="all-right">
    <Choices name="sentence" toName="lines" choice="multiple">
      <Choice value="all_right" html="The grey arcs are all right too" hotkey="y"/>
    </Choices>
  </View>
</View>
