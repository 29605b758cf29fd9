<View className="pal links revision-3">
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
    .pal:has(.free:nth-child(2 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(2 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(3 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(3 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(4 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(4 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(5 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(5 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(6 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(6 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(7 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(7 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(8 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(8 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(9 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(9 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(10 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(10 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(11 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(11 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .pal:has(.free:nth-child(12 of .free) [data-label]:not([data-label$=":?from"])):not(:has(.free:nth-child(12 of .free) [data-label$=":?from"])) { --title: hidden; --if-unread: block; }
    .link-labels .lsf-label:nth-child(n+32):nth-child(-n+9) .lsf-label__hotkey { display: none; }
    .sentence [data-label$=":?"] { outline: 2px solid #d97706; }
    .sentence [data-label$=":?"]::after { font-size: 16px !important; }

    .pal .sentence :is([class*="highlight-pal-"], [class*="highlight-guess-"]):is(:has(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"]))), :is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"]))) { background: none !important; color: inherit !important; outline: none; pointer-events: none; }
    .pal .sentence :is([class*="highlight-pal-"], [class*="highlight-guess-"]):is(:has(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"]))), :is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))::after { display: none; }
    .pal .sentence :is([class*="highlight-pal-"], [class*="highlight-guess-"]):is(:has(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"]))), :is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"]))).__active { outline: 1px dashed; }
    .pal .sentence :is([class*="highlight-pal-"], [class*="highlight-guess-"]):is(:has(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"]))), :is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"]))) area { visibility: hidden; }
    .sentence .htx-highlight { pointer-events: auto; }
    .pal .sentence :is([class*="highlight-pal-"], [class*="highlight-guess-"]):is(:has(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"]))), :is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"]))) .htx-highlight area { visibility: visible; }

    .pal .sentence .htx-highlight area { display: inline; pointer-events: none; }
    .pal .sentence .htx-highlight area::after {
      pointer-events: auto;
      width: 13px;
      height: 13px;
      left: -4px;
      top: -12px;
      border-radius: 50%;
    }
    .pal .sentence .htx-highlight area.__resize_right::after { top: unset; bottom: -15px; }

    .pal:not(:has(input[name=questions]:checked)):has(.sentence .__active:not([data-label*=":~"])) { --title: hidden; --if-selected: block; }
    .pal:has(:is([class*="highlight-pal-"], [class*="highlight-guess-"]).__active .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])), :is([class*="highlight-pal-"], [class*="highlight-guess-"]).__active:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"]))) { --title: hidden; --if-replaced: block; }
    .pal:has([class*="highlight-pal-q0-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q0-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q1-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q1-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q2-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q2-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q3-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q3-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q4-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q4-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q5-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q5-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q6-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q6-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q7-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q7-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q8-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q8-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q9-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q9-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q10-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q10-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q11-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q11-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q12-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q12-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q13-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q13-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q14-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q14-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q15-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q15-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([data-label$=":?"]:not([class*="highlight-pal-q0-"], [class*="highlight-pal-q1-"], [class*="highlight-pal-q2-"], [class*="highlight-pal-q3-"], [class*="highlight-pal-q4-"], [class*="highlight-pal-q5-"], [class*="highlight-pal-q6-"], [class*="highlight-pal-q7-"], [class*="highlight-pal-q8-"], [class*="highlight-pal-q9-"], [class*="highlight-pal-q10-"], [class*="highlight-pal-q11-"], [class*="highlight-pal-q12-"], [class*="highlight-pal-q13-"], [class*="highlight-pal-q14-"], [class*="highlight-pal-q15-"])) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has([class*="highlight-pal-q0-"][data-label$=":?"]:not(:is(.htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])) *, :is([class*="highlight-pal-"], [class*="highlight-guess-"]) [data-start][data-end]:not([class*="-nested-"])))):not(:has([class*="highlight-pal-q0-"] .htx-highlight:not(:is([class*="highlight-pal-"], [class*="highlight-guess-"])))), .pal:has(.sentence .__active, [class*="highlight-q0-"][data-label$=":?"]) { --by-key: inline; --by-click: none; }
    .pal .sentence [class*="-is45e419-"][data-label$=":?"]::after { content: "none?" !important; }
    .pal .sentence [class*="-isb45f81-"][data-label$=":?"]::after { content: "\0026a1 Travel?" !important; }
    .pal .sentence [class*="-is4752cc-"][data-label$=":?"]::after { content: "\0026a1 Hire?" !important; }
    .pal .sentence [class*="-isde0009-"][data-label$=":?"]::after { content: "\0026a1 Buy?" !important; }
    .pal .sentence [class*="-is7f7181-"][data-label$=":?"]::after { content: "\0026a1 Meet?" !important; }
    .pal .sentence [class*="-isfd9312-"][data-label$=":?"]::after { content: "PER?" !important; }
    .pal .sentence [class*="-is4ae1e5-"][data-label$=":?"]::after { content: "LOC?" !important; }
    .pal .sentence [class*="-isfa6a0c-"][data-label$=":?"]::after { content: "ORG?" !important; }
    .pal .sentence [class*="-isf646c2-"][data-label$=":?"]::after { content: "TIME?" !important; }
    .pal .sentence [class*="-isccd2ad-"][data-label$=":?"]::after { content: "MONEY?" !important; }
    .sentence .htx-highlight[data-label$=":?"]::after { content: "?" !important; }
    .sentence .htx-highlight[data-label$=":O"]::after { content: "none" !important; }
    .sentence .htx-highlight[data-label$=":PER"]::after { content: "PER" !important; }
    .sentence .htx-highlight[data-label$=":LOC"]::after { content: "LOC" !important; }
    .sentence .htx-highlight[data-label$=":ORG"]::after { content: "ORG" !important; }
    .sentence .htx-highlight[data-label$=":TIME"]::after { content: "TIME" !important; }
    .sentence .htx-highlight[data-label$=":~PER"]::after { content: "PER" !important; }
    .sentence .htx-highlight[data-label$=":~LOC"]::after { content: "LOC" !important; }
    .sentence .htx-highlight[data-label$=":~ORG"]::after { content: "ORG" !important; }
    .sentence .htx-highlight[data-label$=":MONEY"]::after { content: "MONEY" !important; }
    .sentence .htx-highlight[data-label$=":~TIME"]::after { content: "TIME" !important; }
    .sentence .htx-highlight[data-label$=":unsure"]::after { content: "can\000027 t tell" !important; }
    .sentence .htx-highlight[data-label$=":~MONEY"]::after { content: "MONEY" !important; }
    .sentence .htx-highlight[data-label$=":trigger\00003a Buy"]::after { content: "\0026a1 Buy" !important; }
    .sentence .htx-highlight[data-label$=":trigger\00003a Hire"]::after { content: "\0026a1 Hire" !important; }
    .sentence .htx-highlight[data-label$=":trigger\00003a Meet"]::after { content: "\0026a1 Meet" !important; }
    .sentence .htx-highlight[data-label$=":~trigger\00003a Buy"]::after { content: "\0026a1 Buy" !important; }
    .sentence .htx-highlight[data-label$=":~trigger\00003a Hire"]::after { content: "\0026a1 Hire" !important; }
    .sentence .htx-highlight[data-label$=":~trigger\00003a Meet"]::after { content: "\0026a1 Meet" !important; }
    .sentence .htx-highlight[data-label$=":trigger\00003a Travel"]::after { content: "\0026a1 Travel" !important; }
    .sentence .htx-highlight[data-label$=":~trigger\00003a Travel"]::after { content: "\0026a1 Travel" !important; }
    .mentions .lsf-label:nth-child(n+10):nth-child(-n+9) .lsf-label__hotkey { display: none; }
    .line .htx-highlight[data-label$=":Time"]::after { content: "Time" !important; }
    .line .htx-highlight[data-label$=":Agent"]::after { content: "Agent" !important; }
    .line .htx-highlight[data-label$=":Place"]::after { content: "Place" !important; }
    .line .htx-highlight[data-label$=":Price"]::after { content: "Price" !important; }
    .line .htx-highlight[data-label$=":?from"]::after { content: "trigger" !important; }
    .line .htx-highlight[data-label$=":?none"]::after { content: "no link" !important; }
    .line .htx-highlight[data-label$=":Person"]::after { content: "Person" !important; }
    .line .htx-highlight[data-label$=":Object"]::after { content: "Object" !important; }
    .line .htx-highlight[data-label$=":Origin"]::after { content: "Origin" !important; }
    .line .htx-highlight[data-label$=":unsure"]::after { content: "can\000027 t tell" !important; }
    .line .htx-highlight[data-label$=":Destination"]::after { content: "Destination" !important; }
  </Style>
  <View className="alert if-unread"><Header size="4" value="A red line below cannot be read. Mend it, or it will be asked again."/></View>
  <View className="alert if-selected"><Header size="4" value="A label's key now changes the selected mark, and Backspace removes it. Esc goes on."/></View>
  <View className="alert if-replaced"><Header size="4" value="This box has been replaced, and takes no label. Alt+dot (.) selects the next."/></View>
  <HyperText name="heading" value="$heading" inline="true"/>
  <View className="mentions">
    <Labels name="label" toName="text">
      <Label value="trigger:Travel" html="⚡Travel" hotkey="1" background="#1547c1"/>
      <Label value="trigger:Hire" html="⚡Hire" hotkey="2" background="#15c133"/>
      <Label value="trigger:Buy" html="⚡Buy" hotkey="3" background="#8615c1"/>
      <Label value="trigger:Meet" html="⚡Meet" hotkey="4" background="#15acc1"/>
      <Label value="PER" hotkey="5" background="#5cc115"/>
      <Label value="LOC" hotkey="6" background="#2215c1"/>
      <Label value="ORG" hotkey="7" background="#15c171"/>
      <Label value="TIME" hotkey="8" background="#c115bd"/>
      <Label value="MONEY" hotkey="9" background="#156ec1"/>
      <Label value="O" html="not a mention" hotkey="0" background="#dc2626"/>
      <Label value="unsure" html="can&amp;#x27;t tell" hotkey="n" background="#a16207"/>
      <View style="display:none">
        <Label value="?" hotkey="∅1" background="#f59e0b"/>
        <Label value="~trigger:Travel" hotkey="∅2" background="#9ca3af"/>
        <Label value="~trigger:Hire" hotkey="∅3" background="#9ca3af"/>
        <Label value="~trigger:Buy" hotkey="∅4" background="#9ca3af"/>
        <Label value="~trigger:Meet" hotkey="∅5" background="#9ca3af"/>
        <Label value="~PER" hotkey="∅6" background="#9ca3af"/>
        <Label value="~LOC" hotkey="∅7" background="#9ca3af"/>
        <Label value="~ORG" hotkey="∅8" background="#9ca3af"/>
        <Label value="~TIME" hotkey="∅9" background="#9ca3af"/>
        <Label value="~MONEY" hotkey="∅10" background="#9ca3af"/>
      </View>
    </Labels>
    <View className="context before"><Header value="$pal_before"/></View>
    <View className="sentence"><Text name="text" value="$text" showLabels="true"/></View>
    <View className="context after"><Header value="$pal_after"/></View>
  </View>
  <View style="display:none">
    <Choices name="asked" toName="text">
      <Choice value="questions" hotkey="∅11"/>
    </Choices>
  </View>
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
      <Label value="?from" html="trigger" hotkey="t" background="#f59e0b"/>
      <Label value="Person" hotkey="i" background="#2563eb"/>
      <Label value="Time" hotkey="p" background="#2563eb"/>
      <Label value="Agent" hotkey="g" background="#2563eb"/>
      <Label value="Place" hotkey="b" background="#2563eb"/>
      <Label value="Destination" hotkey="m" background="#2563eb"/>
      <Label value="Object" hotkey="shift+q" background="#2563eb"/>
      <Label value="Origin" hotkey="shift+w" background="#2563eb"/>
      <Label value="Price" hotkey="shift+e" background="#2563eb"/>
      <Label value="?none" html="no link" hotkey="o" background="#dc2626"/>
      <Label value="unsure" html="can&amp;#x27;t tell" hotkey="shift+u" background="#a16207"/>
    </HyperTextLabels>
  </View>
  <View className="all-right">
    <Choices name="sentence" toName="lines" choice="multiple">
      <Choice value="all_right" html="All of this is right: the grey guesses too, and no mention or link is missing" hotkey="y"/>
    </Choices>
  </View>
</View>
