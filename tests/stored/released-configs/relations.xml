<View className="pal links">
  <Style>
    /* The lines and the choices are separate tags. Flex order sets each row's choices under its line. */
    .pal { display: flex; flex-direction: column; }
    .lines, .lines .lsf-object, .lines .lsf-richtext, .lines .lsf-htx-richtext { display: contents; }
    .picture { order: 10; }
    .tree .before { order: 9; padding-top: 4px; }
    .tree .after { order: 11; }
    .after { padding-bottom: 4px; }
    .link-labels { order: 40; }
    .free { order: 50; }
    .all-right { order: 60; }
    .pal:not(:has(.questions.sole)) .all-right, .answers { display: none; }

    .banner {
      padding: 6px 12px;
      border-left: 4px solid #2563eb;
      background: #2563eb1a;
      font-size: 14px;
      line-height: 1.4;
    }
    .banner .while-open, .banner .when-done { font-size: 18px; font-weight: 600; }
    .banner .note { font-weight: 600; }
    .banner.questions { border-color: var(--open-edge, #16a34a); background: var(--open-fill, #16a34a1a); }
    .questions .while-open { display: var(--while-open, none); }
    .questions .when-done { display: var(--when-done, block); }
    .in-full .when-done { display: none; }

    .pal .lsf-labels { margin: 4px 0 0; }
    .pal .lsf-label { height: 24px; margin: 0 4px 4px 0; padding: 0 6px; font-size: 13px; }
    .pal .lsf-label__hotkey { margin-left: 6px; }
    .pal .lsf-choices { margin: 0; }
    .pal .lsf-choices .ant-form-item, .pal .lsf-choice { margin: 0 12px 0 0; }
    .answers { padding-bottom: 4px; }
    .mentions .lsf-htx-richtext { font-size: 20px; line-height: 1.9; margin: 2px 0 6px; }
    .htx-highlight area { display: inline; }
    .lines .htx-highlight area { display: none; }

    .line { margin: 0; padding-top: 4px; font-size: 17px; line-height: 1.7; white-space: normal; }
    .line b { font-weight: 400; user-select: all; -webkit-user-select: all; cursor: pointer; border-radius: 3px; }
    /* A word that is merely selected, by a drag or with no label picked, must not look marked. */
    .line ::selection, .line::selection { background: transparent; }
    /* The second half of a double click would select the new mark, and the next key relabel it. */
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

    .free { font-size: 16px; }
    .free::before { content: attr(data-hint); display: block; font-size: 13px; opacity: 0.7; }
    .free:has(.htx-highlight)::before { display: none; }
    .free:not(:has(.htx-highlight)) + .free:not(:has(.htx-highlight)) { display: none; }
    .pal:has(.questions) .free:not(:hover):not(:has(.htx-highlight)) { opacity: 0.6; }
    .free:has(.htx-highlight):not(:has([data-label$=":?from"]))::before {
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
    .guesses i::before, .guesses::before, .node::before, .finished::before { content: attr(data-text); }

    /* Places are plain numbers, and --u is as much of a pixel as lets the tree fit. */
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
    .arc.given, .arc.candidate, .step b:has(.htx-highlight) { color: #2563eb; }
    .arc.candidate { display: none; border-width: 2px !important; }

    /* A whole tree: the first word without a head has its line shown, and a marked head becomes an arc. */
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
    .step b.from { --root: 1; }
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
    .step .htx-highlight::after {
      display: block;
      padding: 0 !important;
      font-size: max(9px, 12 * var(--u)) !important;
      line-height: 16px !important;
    }
    .step b:has([data-label$=":unsure"]) { visibility: hidden; }
    .step .htx-highlight { visibility: visible; }
    .pal .context * { margin: 0 !important; font-size: 14px !important; line-height: 1.4; font-weight: 400 !important; letter-spacing: 0; opacity: 0.6; user-select: none; }
    .row-0 { order: 20; }
    .pal:has(.row-0) .answers-0 { order: 21; display: block; }
    .pal:has(.row-0):not(:has(.row-0 .htx-highlight, .answers-0 :checked)) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.row-0 .htx-highlight) .answers-0 { opacity: 0.25; }
    .pal:has(.answers-0 .lsf-choice:nth-child(1) :checked):not(:has(.row-0 .htx-highlight)) .candidate-0-0, .pal:has(.answers-0 .lsf-choice:nth-child(2) :checked):not(:has(.row-0 .htx-highlight)) .candidate-0-1, .pal:has(.answers-0 .lsf-choice:nth-child(3) :checked):not(:has(.row-0 .htx-highlight)) .candidate-0-2 { display: block; }
    .row-1 { order: 22; }
    .pal:has(.row-1) .answers-1 { order: 23; display: block; }
    .pal:has(.row-1):not(:has(.row-1 .htx-highlight, .answers-1 :checked)) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.row-1 .htx-highlight) .answers-1 { opacity: 0.25; }
    .pal:has(.answers-1 .lsf-choice:nth-child(1) :checked):not(:has(.row-1 .htx-highlight)) .candidate-1-0, .pal:has(.answers-1 .lsf-choice:nth-child(2) :checked):not(:has(.row-1 .htx-highlight)) .candidate-1-1, .pal:has(.answers-1 .lsf-choice:nth-child(3) :checked):not(:has(.row-1 .htx-highlight)) .candidate-1-2 { display: block; }
    .row-2 { order: 24; }
    .pal:has(.row-2) .answers-2 { order: 25; display: block; }
    .pal:has(.row-2):not(:has(.row-2 .htx-highlight, .answers-2 :checked)) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.row-2 .htx-highlight) .answers-2 { opacity: 0.25; }
    .pal:has(.answers-2 .lsf-choice:nth-child(1) :checked):not(:has(.row-2 .htx-highlight)) .candidate-2-0, .pal:has(.answers-2 .lsf-choice:nth-child(2) :checked):not(:has(.row-2 .htx-highlight)) .candidate-2-1, .pal:has(.answers-2 .lsf-choice:nth-child(3) :checked):not(:has(.row-2 .htx-highlight)) .candidate-2-2 { display: block; }
    .row-3 { order: 26; }
    .pal:has(.row-3) .answers-3 { order: 27; display: block; }
    .pal:has(.row-3):not(:has(.row-3 .htx-highlight, .answers-3 :checked)) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .pal:has(.row-3 .htx-highlight) .answers-3 { opacity: 0.25; }
    .pal:has(.answers-3 .lsf-choice:nth-child(1) :checked):not(:has(.row-3 .htx-highlight)) .candidate-3-0, .pal:has(.answers-3 .lsf-choice:nth-child(2) :checked):not(:has(.row-3 .htx-highlight)) .candidate-3-1, .pal:has(.answers-3 .lsf-choice:nth-child(3) :checked):not(:has(.row-3 .htx-highlight)) .candidate-3-2 { display: block; }
    .link-labels .lsf-label:nth-child(n+32):nth-child(-n+3) .lsf-label__hotkey { display: none; }
    .pal:has(.htx-highlight[data-label$=":?"]) { --while-open: block; --when-done: none; --open-edge: #d97706; --open-fill: #f59e0b26; }
    .htx-highlight[data-label$=":?"] { outline: 2px solid #d97706; }
    .htx-highlight[data-label$=":?"]::after { font-size: 16px !important; }
    .mentions .lsf-label:nth-child(n+10):nth-child(-n+4) .lsf-label__hotkey { display: none; }
    .mentions .htx-highlight[data-label$=":?"]::after { content: "?" !important; }
    .mentions .htx-highlight[data-label$=":O"]::after { content: "none" !important; }
    .mentions .htx-highlight[data-label$=":PER"]::after { content: "PER" !important; }
    .mentions .htx-highlight[data-label$=":R\000026 D"]::after { content: "R\000026 D" !important; }
    .mentions .htx-highlight[data-label$=":US\000024 "]::after { content: "US\000024 " !important; }
    .mentions .htx-highlight[data-label$=":~PER"]::after { content: "PER" !important; }
    .mentions .htx-highlight[data-label$=":~R\000026 D"]::after { content: "R\000026 D" !important; }
    .mentions .htx-highlight[data-label$=":~US\000024 "]::after { content: "US\000024 " !important; }
    .mentions .htx-highlight[data-label$=":a \000022 b\000022 "]::after { content: "a \000022 b\000022 " !important; }
    .mentions .htx-highlight[data-label$=":unsure"]::after { content: "can\000027 t tell" !important; }
    .mentions .htx-highlight[data-label$=":~a \000022 b\000022 "]::after { content: "a \000022 b\000022 " !important; }
    .line .htx-highlight[data-label$=":in"]::after { content: "in" !important; }
    .line .htx-highlight[data-label$=":of"]::after { content: "of" !important; }
    .line .htx-highlight[data-label$=":?from"]::after { content: "from" !important; }
    .line .htx-highlight[data-label$=":?none"]::after { content: "no link" !important; }
    .line .htx-highlight[data-label$=":unsure"]::after { content: "can\000027 t tell" !important; }
  </Style>
  <HyperText name="heading" value="$heading" inline="true"/>
  <View className="mentions">
    <Labels name="label" toName="text">
      <Label value="PER" hotkey="1" background="#1547c1"/>
      <Label value="R&amp;D" hotkey="2" background="#15c133"/>
      <Label value='a "b"' hotkey="3" background="#8615c1"/>
      <Label value="US$" html="US$" hotkey="4" background="#15acc1"/>
      <Label value="O" html="not a mention" hotkey="0" background="#dc2626"/>
      <Label value="unsure" html="can&amp;#x27;t tell" hotkey="n" background="#a16207"/>
      <View style="display:none">
        <Label value="?" hotkey="∅1" background="#f59e0b"/>
        <Label value="~PER" hotkey="∅2" background="#9ca3af"/>
        <Label value="~R&amp;D" hotkey="∅3" background="#9ca3af"/>
        <Label value='~a "b"' hotkey="∅4" background="#9ca3af"/>
        <Label value="~US$" html="~US$" hotkey="∅5" background="#9ca3af"/>
      </View>
    </Labels>
    <View className="context before"><Header value="$pal_before"/></View>
    <Text name="text" value="$text" showLabels="true"/>
    <View className="context after"><Header value="$pal_after"/></View>
  </View>
  <View style="display:none">
    <Choices name="asked" toName="text">
      <Choice value="questions" hotkey="∅6"/>
    </Choices>
  </View>
  <View className="lines">
    <HyperText name="lines" value="$lines" inline="true" showLabels="true"/>
  </View>
  <View className="answers answers-0">
    <Choices name="answer_0" toName="lines" value="$row_0" choice="single-radio" showInline="true"/>
  </View>
  <View className="answers answers-1">
    <Choices name="answer_1" toName="lines" value="$row_1" choice="single-radio" showInline="true"/>
  </View>
  <View className="answers answers-2">
    <Choices name="answer_2" toName="lines" value="$row_2" choice="single-radio" showInline="true"/>
  </View>
  <View className="answers answers-3">
    <Choices name="answer_3" toName="lines" value="$row_3" choice="single-radio" showInline="true"/>
  </View>
  <View className="link-labels">
    <HyperTextLabels name="link" toName="lines">
      <Label value="?from" html="from" hotkey="t" background="#f59e0b"/>
      <Label value="in" hotkey="i" background="#2563eb"/>
      <Label value="of" hotkey="p" background="#2563eb"/>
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
