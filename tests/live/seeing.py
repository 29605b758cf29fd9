"""What a screen shows, taken from its computed styles, and the labels that a person sees in that.

Nothing here uses the code that reads annotations.
"""

from types import SimpleNamespace

_LOOK = """() => {
    const caption = span => {
        const style = getComputedStyle(span, "::after");
        const shows = span.dataset.label && style.display != "none";
        return shows ? style.content.slice(1, -1).replace("⚡", "") : null;
    };
    const all = (selector, within = document) => [...within.querySelectorAll(selector)];
    const offset = (span, side) => {
        const range = document.createRange();
        range.selectNodeContents(document.querySelector(".lsf-richtext__line"));
        side == "start" ? range.setEndBefore(span) : range.setEndAfter(span);
        return range.toString().length;
    };
    const regions = all(".lsf-richtext__line .htx-highlight").filter(caption).map(last => ({
        start: offset(document.querySelector("." + CSS.escape(last.classList[1])), "start"),
        end: offset(last, "end"),
        label: caption(last),
        is_grey: getComputedStyle(last).backgroundColor.includes("156, 163, 175"),
    }));
    const lines = all(".lines .line").map(line => {
        const words = all("b", line), having = name => words.flatMap(
            (word, n) => word.classList.contains(name) ? [n] : []);
        const marks = words.flatMap(
            (word, n) => all(".htx-highlight", word).filter(caption).map(s => [n, caption(s)]));
        return {yellow: having("from"), blue: having("to"), marks};
    });
    const choices = all(".answers").map(row => getComputedStyle(row).opacity == "1"
        && row.checkVisibility() && row.querySelector(".ant-checkbox-checked, .ant-radio-checked")
        ?.closest("label").innerText.replace(/\\[.\\]$/, "") || null);
    const vouch = document.querySelector("input[name=all_right]");
    return {regions, lines, choices, is_vouched_for: vouch.checked && vouch.checkVisibility()};
}"""
CANT_TELL, NO_LINK = "can't tell", "no link"
_STARTS = "word to fix", "from", "trigger"


def look(page):
    seen = SimpleNamespace(**page.evaluate(_LOOK))
    seen.regions = [SimpleNamespace(**region) for region in seen.regions]
    seen.lines = [SimpleNamespace(**line) for line in seen.lines]
    for line in seen.lines:
        line.starts = [word for word, caption in line.marks if caption in _STARTS]
        line.ends = [(word, caption) for word, caption in line.marks if caption not in _STARTS]
    return seen


def mentions_seen(seen, request):
    """Those that the person gave. A guess is one if they moved it, or vouched for it."""
    text, guesses = request.sentence.text, {span.extent for span in request.sentence.spans or ()}
    given = set()
    for region in seen.regions:
        words = text[region.start : region.end]
        extent = region.end - len(words.lstrip()), region.start + len(words.rstrip())
        if words.strip() and region.label not in ("?", "none", CANT_TELL):
            is_left = region.is_grey and extent in guesses and not seen.is_vouched_for
            if not is_left:
                given.add((*extent, region.label))
    return given


def arcs_seen(seen, request):
    """Each as (word, head, relation), counted from 1. A word may have several."""
    tree, found = request.sentence, []
    heads = ["ROOT", *tree.words]
    for line, choice in zip(seen.lines, [*seen.choices, *[None] * len(seen.lines)], strict=False):
        found += [(word, *end) for word in line.yellow + line.starts for end in line.ends]
        if choice:
            head, relation = choice.rsplit(" ", 1)
            arc = (0, CANT_TELL) if choice == CANT_TELL else (heads.index(head), relation)
            found.append((line.yellow[0], *arc))
    if seen.is_vouched_for:
        named = {word for line in seen.lines for word in line.starts}
        guesses = zip(range(1, len(heads)), tree.heads, tree.deprels, strict=True)
        found += [arc for arc in guesses if arc[2] and arc[0] not in named]
    return {arc for arc in found if arc[2] != CANT_TELL}


def links_seen(seen, request):
    """Each as (the start's word, label, the end's word), with a word as its extent."""
    shown, found = request.sentence, []
    for line, choice in zip(seen.lines, [*seen.choices, *[None] * len(seen.lines)], strict=False):
        yellow = line.yellow and shown.extent_of(line.yellow)
        blue = line.blue and shown.extent_of(line.blue)
        starts = [shown.tokens[word] for word in line.starts] + [yellow] * bool(yellow)
        for word, label in line.ends:
            end = blue if word in line.blue else shown.tokens[word]
            found += [(start, label, end) for start in starts]
        if choice:
            found.append((yellow, choice, blue))
    return found
