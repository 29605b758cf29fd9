<View className="pal">
  <Style>
    .pal .lsf-htx-richtext { font-size: 22px; line-height: 2.1; margin: 8px 0; }
    .pal .banner * { margin: 0 !important; font-size: 18px !important; }
    .pal .banner .hint * { font-size: 14px !important; line-height: 1.5; font-weight: 400 !important; }
    .pal .banner { padding: 8px 12px; border-left: 4px solid #2563eb; background: #2563eb1a; }
    .pal .questions { border-color: #16a34a; background: #16a34a1a; }
    .pal .while-open, .pal:has(.htx-highlight[data-label$=":?"]) .when-done { display: none; }
    .pal:has(.htx-highlight[data-label$=":?"]) .while-open { display: block; }
    .pal:has(.htx-highlight[data-label$=":?"]) .questions { border-color: #d97706; background: #f59e0b26; }
    .pal .if-guessed, .pal .vouch { display: none; }
    .pal:has(.htx-highlight[data-label*=":~"]) .if-guessed, .pal:has(.htx-highlight[data-label*=":~"], input[name="questions"]:checked) .vouch { display: block; }
    .htx-highlight area { display: inline; }
    .htx-highlight[data-label$=":?"] { outline: 2px solid #d97706; }
    .htx-highlight[data-label$=":?"]::after { font-size: 16px !important; }
    .pal .context * { margin: 0 !important; font-size: 14px !important; line-height: 1.4; font-weight: 400 !important; letter-spacing: 0; opacity: 0.6; user-select: none; }
    .htx-highlight[data-label$=":?"]::after { content: "?" !important; }
    .htx-highlight[data-label$=":O"]::after { content: "none" !important; }
    .htx-highlight[data-label$=":PER"]::after { content: "PER" !important; }
    .htx-highlight[data-label$=":R\000026 D"]::after { content: "R\000026 D" !important; }
    .htx-highlight[data-label$=":US\000024 "]::after { content: "US\000024 " !important; }
    .htx-highlight[data-label$=":~PER"]::after { content: "PER" !important; }
    .htx-highlight[data-label$=":~R\000026 D"]::after { content: "R\000026 D" !important; }
    .htx-highlight[data-label$=":~US\000024 "]::after { content: "US\000024 " !important; }
    .htx-highlight[data-label$=":a \000022 b\000022 "]::after { content: "a \000022 b\000022 " !important; }
    .htx-highlight[data-label$=":unsure"]::after { content: "can\000027 t tell" !important; }
    .htx-highlight[data-label$=":~a \000022 b\000022 "]::after { content: "a \000022 b\000022 " !important; }
  </Style>
  <View visibleWhen="choice-selected" whenTagName="asked" whenChoiceValue="questions">
    <View className="banner questions">
      <View className="while-open">
        <Header size="4" value="Label each orange box: Alt+. selects the next one, then press a key below."/>
      </View>
      <View className="when-done">
        <Header size="4" value="All answered. Ctrl+Enter submits."/>
      </View>
      <View className="hint">
        <Header size="5" value="Wrong borders: press the label's key, then mark the right text over the box. Missing entity: Esc first, then the same."/>
        <Header size="5" value="Grey is the model's guess. You may leave it, or correct it like a box."/>
      </View>
    </View>
  </View>
  <View visibleWhen="choice-unselected" whenTagName="asked" whenChoiceValue="questions">
    <View className="banner">
      <Header size="4" value="Mark every entity in this sentence. Ctrl+Enter submits."/>
      <View className="hint">
        <Header size="5" value="Press a label's key, then mark the text."/>
        <Header size="5" value="What you leave unmarked counts as not an entity."/>
        <View className="if-guessed">
          <Header size="5" value="Grey is a guess, and counts only once you confirm it. A confirms them all; Alt+. selects one, to press its key."/>
        </View>
      </View>
    </View>
  </View>
  <Labels name="label" toName="text">
    <Label value="PER" hotkey="1" background="#1547c1"/>
    <Label value="R&amp;D" hotkey="2" background="#15c133"/>
    <Label value='a "b"' hotkey="3" background="#8615c1"/>
    <Label value="US$" html="US$" hotkey="4" background="#15acc1"/>
    <Label value="O" html="not an entity" hotkey="0" background="#dc2626"/>
    <Label value="unsure" html="can't tell" hotkey="c" background="#a16207"/>
    <View style="display:none">
      <Label value="?" hotkey="f19" background="#f59e0b"/>
      <Label value="~PER" hotkey="f19" background="#9ca3af"/>
      <Label value="~R&amp;D" hotkey="f19" background="#9ca3af"/>
      <Label value='~a "b"' hotkey="f19" background="#9ca3af"/>
      <Label value="~US$" hotkey="f19" background="#9ca3af"/>
    </View>
  </Labels>
  <View className="context before"><Header value="$pal_before"/></View>
  <Text name="text" value="$text" showLabels="true"/>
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
