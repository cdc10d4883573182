"""Links the messages of two files by key, or by time, and follows them through edits."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from cat_lsp.bitext import baseline_rules
from cat_lsp.bitext.align import subtitle_cues
from cat_lsp.bitext.links import Baseline, Link, Side, State, same
from cat_lsp.bitext.order import ordered
from cat_lsp.bitext.pair import Pair, in_order
from cat_lsp.formats.blocks import Block, Segment
from cat_lsp.formats.format import Format, Linking
from cat_lsp.formats.messages.entries import Key, Message, value_block
from cat_lsp.formats.messages.file_edits import messages_of
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.text.spliced_sequences import exchanged

Files = tuple[MessageFile, MessageFile]
Match = tuple[tuple[Segment, ...], tuple[Segment, ...]]
Pools = tuple[list[Message], list[Message]]
_KEPT_DELETIONS = 200  # links that are gone from both sides, and that undo may bring back


def align_initial(files: Files) -> Pair:
    """Links two files of messages of which nothing is known.

    What the file does not mark as fuzzy is taken to be in step.
    """
    matches = _matches((list(files[0].blocks), list(files[1].blocks)), files[1].rules)
    pair = Pair(files, in_order([_first_link(match, files[1].rules) for match in matches], files))
    copies = [link for link in pair.links if link.state is State.COPY and not is_fuzzy(link)]
    # In a file that is mostly translated, a single word such as "Menu" is the same in both languages.
    words = [link for link in copies if " " not in link.texts[0] and 4 * len(copies) < len(pair.links)]
    return pair.with_links({link: replace(link, recorded=Baseline(link.texts, meant=True)) for link in words})


def edited(pair: Pair, files: Files, *, two_way: bool = False) -> Pair:
    """Gives the pair after a change to its files. Its links may be stored ones, whose segments are detached."""
    if all(files[side] is pair.documents[side] for side in Side):
        return pair
    format = files[1].rules
    went, came = zip(*(exchanged(pair.documents[side].blocks, files[side].blocks) for side in Side), strict=True)
    retimed = format.linking is Linking.TIME and any(
        [*map(_key, went[side])] != [*map(_key, came[side])] for side in Side
    )
    if retimed or not any(document.blocks for document in pair.documents):  # stored links are in no document
        released = list(pair.links)
    else:
        released = _touched(pair, went[0] + went[1], came[0] + came[1])
    pools: Pools = [], []
    for side, file in zip(Side, files, strict=True):
        free = map(file.index.get, {*came[side], *(s.block for link in released for s in link.segments[side])})
        pools[side].extend(file.blocks[at] for at in sorted(at for at in free if at is not None))
    fresh = [_first_link(match, format, added=True) for match in _matches(pools, format, released)]
    origins = _origins(fresh, released)
    followed = {old: _followed(old, new, format, two_way) for new, old in origins.items()}
    gone = [link for link in released if link not in followed]
    all_continue = len(followed) == len(fresh) and not any(any(link.segments) for link in gone)
    if all_continue and all(_in_place(pair, files, old, new) for old, new in followed.items()):
        return pair.spliced([], files).with_links(followed)
    followed |= {link: replace(link, segments=((), ())) for link in gone[-_KEPT_DELETIONS:]}
    result = pair.spliced([], files).with_links(followed).with_parts(dict.fromkeys(gone[:-_KEPT_DELETIONS], ()))
    return ordered(result, result.since(pair), [link for link in fresh if link not in origins])


def is_fuzzy(link: Link) -> bool:
    segments = link.segments[Side.TARGET]
    return bool(segments) and isinstance(message := segments[0].block, Message) and message.fuzzy


def is_told_by_file(pair: Pair, link: Link) -> bool:
    """Says whether the link's entry is its own baseline, as a finished PO entry is, so that none need be stored."""
    return pair.documents[Side.TARGET].rules.is_own_baseline and not is_fuzzy(link)


def may_clear_flag(pair: Pair, link: Link) -> bool:
    """Says whether settling the link settles its entry. The plural forms of a PO entry share one flag."""
    target = pair.documents[Side.TARGET]
    if not target.rules.forms_share_flag:
        return True
    start = target.start_of(link.segments[Side.TARGET][0].block)
    entry = target.blocks[bisect_left(target.starts, start) : bisect_left(target.starts, start + 1)]
    return all(x.state is State.IN_STEP for x in pair.lookup.holding(entry) if x.id != link.id)


def _touched(pair: Pair, gone: list[Block], come: list[Block]) -> list[Link]:
    """The links of messages that went or share a cue with those, and the incomplete ones with a key that changed."""
    keys, held = {*map(_key, gone + come)}, pair.lookup.holding(gone)
    lone = ((link, link.segments[0] or link.segments[1]) for link in pair.where(_lacks_a_side))
    waiting = [link for link, segments in lone if not segments or _key(segments[0].block) in keys]
    return pair.lookup.sorted(pair.lookup.holding(s.block for x in held for side in x.segments for s in side) + waiting)


def _lacks_a_side(link: Link) -> bool:
    return not all(link.segments)


def _key(block: Block) -> Key:
    return block.key if isinstance(block, Message) else ()


def _first_link(match: Match, format: Format, *, added: bool = False) -> Link:
    """A fuzzy message whose old source is not known has an empty one. A copy in a bilingual file is meant."""
    if not match[0] and match[1] and match[1][0].start:
        return Link(match, Baseline(("", "")), "frame")
    link = Link(match, Baseline(("", "")), "message")
    source, target = link.texts
    if added and not (all(match) and (target or format.is_bilingual)):
        return link
    if added and same(source, target) and not format.is_bilingual:  # new text that was only copied
        return replace(link, recorded=link.recorded.then(link.texts))
    if target and source and is_fuzzy(link):
        previous = value_block(messages_of(match[1])[0].previous or "", "").text
        return replace(link, recorded=Baseline(("" if same(previous, source) else previous, target)))
    return replace(link, recorded=Baseline(link.texts, meant=bool(target) and format.is_bilingual))


def _followed(old: Link, new: Link, format: Format, two_way: bool) -> Link:
    if old.segments == new.segments:
        return old
    link, shapes = old, old.agreed_shapes
    for side in Side:
        moved = replace(link, segments=side.put(new.segments[side], link.segments), shapes=shapes)
        link = baseline_rules.after_edit(link, moved, side, two_way and not format.is_bilingual)
    if link.shapes and not link.is_reshaped:
        link = replace(link, shapes=None)
    known = messages_of(old.segments[Side.TARGET])
    was_fuzzy = is_fuzzy(old) if known else format.is_own_baseline or is_fuzzy(new)
    flagged = is_fuzzy(new) and not was_fuzzy and link.state is State.IN_STEP and not old.expected
    cleared = was_fuzzy and not is_fuzzy(new) and link.state is not State.IN_STEP
    # The source of a bilingual file is never brought up to its translation.
    reworded = format.is_bilingual and link.state in (State.TARGET_CHANGED, State.TARGET_DELETED)
    redone = format.is_bilingual and not is_fuzzy(new) and not any(map(same, old.texts, new.texts)) and all(old.texts)
    if was_fuzzy and known and not is_fuzzy(new) and link.needs_review and not old.expected:
        return baseline_rules.accepted(link)  # taking the flag out by hand confirms the entry
    return replace(new, id=old.id) if flagged or cleared or reworded or redone else link


def _in_place(pair: Pair, files: Files, old: Link, new: Link) -> bool:
    before, after = (
        [[documents[side].index.get(s.block) for s in link.segments[side][:1]] for side in Side]
        for documents, link in ((pair.documents, old), (files, new))
    )
    return before == after


def _origins(fresh: list[Link], released: list[Link]) -> dict[Link, Link]:
    """The link that each one continues: with its key, else with both its texts, else with one of them."""

    def key(link: Link) -> Key | None:
        return next((m.key for m in messages_of((*link.segments[0][:1], *link.segments[1][:1]))), None)

    def text(side: Side) -> Callable[[Link], Hashable]:
        return lambda link: link.texts[side] if any(link.segments) else link.recorded.texts[side]

    def placed(link: Link) -> Hashable:
        """A cue's time and an element's index may change, and the translation stays the same one."""
        own = key(link)
        return (
            own and target(link) and any(map(str.isdigit, own)) and (*(x for x in own if not x.isdigit()), target(link))
        )

    source, target = map(text, Side)
    origins: dict[Link, Link] = {}
    for sign in (placed, key, lambda link: (source(link), target(link)), target, source):
        waiting, taken = defaultdict[Hashable, deque[Link]](deque), set(origins.values())
        for link in released:
            if link not in taken and (name := sign(link)):
                waiting[link.kind, name].append(link)
        for link in fresh:
            if link not in origins and (found := waiting.get((link.kind, sign(link)))):
                origins[link] = found.popleft()
    return origins


def _matches(pools: Pools, format: Format, known: Sequence[Link] = ()) -> list[Match]:
    if format.linking is Linking.TIME:
        return subtitle_cues.matches(pools, known)
    waiting = defaultdict[Key, deque[Message]](deque)
    for message in pools[1]:
        waiting[message.key].append(message)
    matches = [(s.segments, waiting[s.key].popleft().segments if waiting.get(s.key) else ()) for s in pools[0]]
    return [*matches, *(((), message.segments) for left in waiting.values() for message in left)]
