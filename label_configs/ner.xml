<View className="pal spans revision-3">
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
    .sentence .lsf-htx-richtext { font-size: 22px; line-height: 2.1; margin: 8px 0; }
    .pal .if-guessed, .pal:has(.htx-highlight[data-label*=":~"]) .unless-guessed, .pal .vouch { display: none; }
    .pal:has(.htx-highlight[data-label*=":~"]) .if-guessed, .pal:has(.htx-highlight[data-label*=":~"], input[name=questions]:checked) .vouch { display: block; }
    .pal .context * { margin: 0 !important; font-size: 14px !important; line-height: 1.4; font-weight: 400 !important; letter-spacing: 0; opacity: 0.6; user-select: none; }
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
    .pal .sentence [class*="-isfd9312-"][data-label$=":?"]::after { content: "PER?" !important; }
    .pal .sentence [class*="-isfa6a0c-"][data-label$=":?"]::after { content: "ORG?" !important; }
    .pal .sentence [class*="-is4ae1e5-"][data-label$=":?"]::after { content: "LOC?" !important; }
    .pal .sentence [class*="-is1af38b-"][data-label$=":?"]::after { content: "MISC?" !important; }
    .sentence .htx-highlight[data-label$=":?"]::after { content: "?" !important; }
    .sentence .htx-highlight[data-label$=":O"]::after { content: "none" !important; }
    .sentence .htx-highlight[data-label$=":PER"]::after { content: "PER" !important; }
    .sentence .htx-highlight[data-label$=":ORG"]::after { content: "ORG" !important; }
    .sentence .htx-highlight[data-label$=":LOC"]::after { content: "LOC" !important; }
    .sentence .htx-highlight[data-label$=":MISC"]::after { content: "MISC" !important; }
    .sentence .htx-highlight[data-label$=":~PER"]::after { content: "PER" !important; }
    .sentence .htx-highlight[data-label$=":~ORG"]::after { content: "ORG" !important; }
    .sentence .htx-highlight[data-label$=":~LOC"]::after { content: "LOC" !important; }
    .sentence .htx-highlight[data-label$=":~MISC"]::after { content: "MISC" !important; }
    .sentence .htx-highlight[data-label$=":unsure"]::after { content: "can\000027 t tell" !important; }
  </Style>
  <View className="alert if-selected"><Header size="4" value="A label's key now changes the selected mark, and Backspace removes it. Esc goes on."/></View>
  <View className="alert if-replaced"><Header size="4" value="This box has been replaced, and takes no label. Alt+dot (.) selects the next."/></View>
  <View visibleWhen="choice-selected" whenTagName="asked" whenChoiceValue="questions">
    <View className="banner questions">
      <View className="title while-open">
        <View className="by-key"><Header size="4" value="Label each orange box: Alt+dot (.) selects the next, then press a label's key."/></View>
        <View className="by-click"><Header size="4" value="Label each orange box: click the next one, then press a label's key."/></View>
      </View>
      <View className="title when-done">
        <Header size="4" value="All answered. Ctrl+Enter submits."/>
      </View>
      <View className="note"><Header size="5" value="$pal_reason"/></View>
      <View className="hint">
        <Header size="5" value="Wrong borders: label the box, then drag one of its round handles. Missing entity: Esc, a label's key, then mark the text."/>
        <Header size="5" value="Grey is the model's guess. You may leave it, or correct it like a box. A mark replaces any box that it touches."/>
      </View>
    </View>
  </View>
  <View visibleWhen="choice-unselected" whenTagName="asked" whenChoiceValue="questions">
    <View className="banner">
      <View className="title">
        <View className="unless-guessed"><Header size="4" value="Mark every entity in this sentence. Ctrl+Enter submits."/></View>
        <View className="if-guessed"><Header size="4" value="Correct the grey guesses. Then A confirms the rest, and Ctrl+Enter submits."/></View>
      </View>
      <View className="note"><Header size="5" value="$pal_reason"/></View>
      <View className="hint">
        <Header size="5" value="Press a label's key, then mark the text."/>
        <Header size="5" value="What you leave unmarked counts as not an entity."/>
        <View className="if-guessed">
          <Header size="5" value="A guess counts only once you confirm it. To change one, click it and press a label's key, or Backspace."/>
        </View>
      </View>
    </View>
  </View>
  <Labels name="label" toName="text">
    <Label value="PER" hotkey="1" background="#1547c1"/>
    <Label value="ORG" hotkey="2" background="#15c133"/>
    <Label value="LOC" hotkey="3" background="#8615c1"/>
    <Label value="MISC" hotkey="4" background="#15acc1"/>
    <Label value="O" html="not an entity" hotkey="0" background="#dc2626"/>
    <Label value="unsure" html="can't tell" hotkey="c" background="#a16207"/>
    <View style="display:none">
      <Label value="?" hotkey="f19" background="#f59e0b"/>
      <Label value="~PER" hotkey="f19" background="#9ca3af"/>
      <Label value="~ORG" hotkey="f19" background="#9ca3af"/>
      <Label value="~LOC" hotkey="f19" background="#9ca3af"/>
      <Label value="~MISC" hotkey="f19" background="#9ca3af"/>
    </View>
  </Labels>
  <View className="context before"><Header value="$pal_before"/></View>
  <View className="sentence"><Text name="text" value="$text" showLabels="true"/></View>
  <View className="context after"><Header value="$pal_after"/></View>
  <View className="vouch">
    <Choices name="sentence" toName="text" choice="multiple">
      <Choice value="all_right" html="All of this is right: the grey guesses too, and no entity is missing" hotkey="a"/>
    </Choices>
  </View>
  <View style="display:none">
    <Choices name="asked" toName="text">
      <Choice value="questions" hotkey="f19"/>
    </Choices>
  </View>
</View>
