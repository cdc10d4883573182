"""Mutates sample files, and checks what each parser makes of them. See docs/contributing.md."""

import argparse
import json
import random
import re
import signal
import tempfile
import time
import traceback
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial
from itertools import permutations
from pathlib import Path

from cat_lsp.bitext.track import tracker
from cat_lsp.checks import registry
from cat_lsp.checks.check import LONGEST, SegmentCheck, SegmentContext
from cat_lsp.formats.document import Document
from cat_lsp.formats.format import MessageFormat
from cat_lsp.formats.inline import protected
from cat_lsp.formats.messages.message_file import MessageFile
from cat_lsp.formats.prose import front_matter, structure
from cat_lsp.formats.prose.source_commit import stamp_of
from cat_lsp.formats.registry import FORMATS
from cat_lsp.memory.terms import glossary_files
from cat_lsp.memory.terms.glossary import Term
from cat_lsp.memory.translations import tmx
from cat_lsp.project.baselines import local_store, team_store
from cat_lsp.text.positions import LINE_END, replaced
from cat_lsp.text.saved_text import BrokenFile
from cat_lsp.text.sentences import sentence_spans
from cat_models.tasks import Direction

EN_FR = Direction("en", "fr")
PIECES = [
    *"\n\r\t \0\x0b\x85\xa0\u2028\u3000\ufeff\ud800\"'\\`*_~<>[](){}|#%$&;:,.!?=-+/@水。😀²٣İß",
    *("\r\n", "\n\n", "\n    ", "\n> ", "\n- ", "\n1. ", "\n```", "---\n", "+++\n", "\n|-|-|\n", "\n:::", "\n!!! a\n"),
    *(
        "<!--",
        "-->",
        "<![CDATA[",
        "]]>",
        "&#",
        "&#x110000;",
        "\\u",
        "\\x",
        "\\777",
        "{{<",
        "{n, plural, one {",
        "9" * 5000,
    ),
    *("\n#, fuzzy\n", "\n#| ", "\n#~ ", "\nmsgstr[", "\nmsgid_plural ", "null", "1e999", "sep=", "http://["),
]


class TooSlow(Exception):
    pass


@contextmanager
def processor_time(seconds):
    """Other programs do not use it up."""

    def stop(*_):
        raise TooSlow

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def document(empty, old, text):
    """Parsing around a change reads as parsing afresh does, and the segments hold all of a block's text."""
    fresh, edited = empty.edited(text), empty.edited(old).edited(text)
    shapes = [[(d.start_of(b), b.kind, b.raw, b.content) for b in d.blocks] for d in (fresh, edited)]
    assert shapes[0] == shapes[1]
    for block in fresh.blocks:
        assert text.startswith(block.raw, fresh.start_of(block))
        assert "".join("".join(s.text for s in block.segments).split()) == "".join(block.text.split())
        for segment in block.segments:
            start, end = fresh.span(segment)
            assert fresh.start_of(block) <= start <= end <= fresh.end_of(block)
    if isinstance(fresh, MessageFile):
        assert fresh.problems == edited.problems
        within(text, fresh.problems)
        assert sum(entry.length for entry in fresh.entries) == len(text)


def page_head(old, text):
    text = text[: front_matter.length(text) + 100]
    document(Document("markdown", "en"), old[: front_matter.length(old) + 100], text)
    pages = [Document("markdown", "de").edited(each.lstrip("\ufeff")) for each in (text, old, "")]
    for own, original in permutations(pages, 2):
        if fields := structure.missing_fields(own, original):
            assert not (Counter(LINE_END.split(own.text)) - Counter(LINE_END.split(replaced(own.text, fields[1:]))))
    if stamp := stamp_of(text):
        assert stamp_of(replaced(text, stamp.updating("f" * 40))).commit == "f" * 40


def sentences(old, text):
    for before, line in zip(old.split("\n\n"), text.split("\n\n"), strict=False):
        if before != line:
            spans = [(span.start, span.end) for span in protected.protected_spans(line)]
            for found in (spans, protected.units(line), *(sentence_spans(line, tag) for tag in ("de", "zh"))):
                edges = [0, *(at for span in found for at in span), len(line)]
                assert edges == sorted(edges)
            protected.has_open_markup(line)
            before, line = before[:LONGEST], line[:LONGEST]
            for check in registry.of_kind(SegmentCheck):
                within(line, check.find(SegmentContext(before, line)))


def glossary(name, old, text):
    within(text, glossary_files.parse(Path(name), text, EN_FR))
    with suppress(BrokenFile):
        glossary_files.adding(Path(name), text, Term("a", "b"), EN_FR)


def baselines(old, text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder).resolve() / "a.json").write_bytes(text.encode(errors="replace"))
        path.with_suffix(".jsonl").symlink_to(path)
        local_store._read_decisions(path)
        for load in (team_store.load, local_store._load):
            with suppress(local_store.StoreError):
                assert all(link.state for link in load(path).links)


def within(text, found):
    for each in found:
        assert 0 <= getattr(each, "start", 0) <= getattr(each, "end", 0) <= len(text)


def as_sheet(text):
    return "en,fr,status,note\n" + re.sub(r"(\S+) (\S+) (\S+ \S+) ", r'\1,\2,,"\3"\n', text[:1500])


def as_baselines(text):
    page = Document("markdown", "en").edited(text[:600])
    links = tracker.align_initial((page, page)).links
    entries = [{"version": 1}, *(team_store._entry(link, ["number"]) for link in links)]
    snapshot = {"version": 2, "source": "a", "target": "b", "links": [*map(local_store._write_link, links)]}
    return "\n".join(map(json.dumps, entries)) if len(text) % 2 else json.dumps(snapshot)


# A check, the suffixes of its samples, and what makes a sample of such a file.
PARSERS = {
    "markdown": (partial(document, Document("markdown", "de")), ".md .mdx", str),
    "mdx": (partial(document, Document("mdx", "en")), ".mdx", str),
    "front-matter": (page_head, ".md .mdx", lambda text: text[: front_matter.length(text) + 100]),
    "plain": (partial(document, Document("plain", "en")), ".txt .md", str),
    "sentences": (sentences, ".md .mdx .po .json", str),
    **{
        format.name: (partial(document, MessageFile(format.name, "de")), " ".join(format.suffixes), str)
        for format in FORMATS.values()
        if isinstance(format, MessageFormat)
    },
    "tmx": (lambda old, text: within(text, tmx.pairs(text, "en", "de")), ".tmx", str),
    "tbx": (partial(glossary, "a.tbx"), ".tbx", str),
    "sheet": (partial(glossary, "a.csv"), ".md", as_sheet),
    "baselines": (baselines, ".md", as_baselines),
}


def excerpt(text, chance):
    """Its start, a part from within, and its end."""
    at = chance.randrange(len(text) + 1)
    return text if len(text) < 3000 else text[:800] + text[text.rfind("\n", 0, at) + 1 : at + 1500] + text[-200:]


def mutated(text, chance):
    for _ in range(chance.choice([1, 1, 2, 4, 12])):
        marks = [match.start() for match in re.finditer(r"[^\w ]", text[:5000])]
        at = chance.choice(marks) + chance.randrange(2) if marks and chance.random() < 0.7 else chance.randint(0, 3000)
        other = chance.randrange(len(text) + 1)
        own = text[other : other + chance.choice([1, 3, 10, 80])]
        new = chance.choice(["", own, chance.choice(PIECES), "".join(chance.choices(PIECES, k=3))])
        if chance.random() < 0.003 and new:  # for what takes the square of its length
            new *= 30_000 // len(new)
        text = text[:at] + new + text[at + chance.choice([0, 0, 1, 2, 10, 100]) :]
    return text


def failures(name, samples, chance, seconds=3):
    """For each round, None or what was raised, with the texts before and after the change."""
    check, _, made = PARSERS[name]
    samples = [*map(made, samples)]
    while True:
        old = excerpt(chance.choice(samples), chance)
        old = mutated(old, chance) if chance.random() < 0.3 else old
        text = mutated(old, chance)
        try:
            with processor_time(seconds):
                check(old, text)
            yield None
        except Exception as error:
            yield error, old, text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of sample files")
    parser.add_argument("parsers", nargs="*", default=[*PARSERS], help=", ".join(PARSERS))
    parser.add_argument("--seconds", type=float, default=120, help="of processor time for each parser")
    arguments, kept = parser.parse_args(), {}
    for name in arguments.parsers:
        paths = [path for path in arguments.folder.rglob("*") if path.suffix in PARSERS[name][1].split()]
        samples = [path.read_text("utf-8", "replace") for path in paths]
        start, rounds = time.process_time(), 0
        for failure in failures(name, samples, random.Random()) if samples else ():
            rounds += 1
            if failure:
                error, *texts = failure
                frame = traceback.extract_tb(error.__traceback__)[-1 - isinstance(error, TooSlow)]
                if (place := f"{name}: {type(error).__name__} at {frame.filename}:{frame.lineno}") not in kept:
                    with tempfile.NamedTemporaryFile("w", prefix="fuzz-", suffix=".json", delete=False) as file:
                        json.dump(texts, file)
                    kept[place] = file.name
                    print(f"{place}. The texts are in {file.name}", flush=True)
            if time.process_time() - start > arguments.seconds:
                break
        print(f"{name}: {rounds} rounds on {len(samples)} files in {time.process_time() - start:.0f} s", flush=True)
    return bool(kept)


if __name__ == "__main__":
    raise SystemExit(main())
