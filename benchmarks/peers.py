"""Runs the peers beside us, on one model and the same cases and cores, one after the other."""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, T5ForConditionalGeneration

from cat_lsp.cli.lsp_client import Client
from cat_lsp.features.resync.smallest_edit import MaskedChange
from cat_models.catalogue import hub
from cat_models.catalogue.prepare import prepare
from cat_models.engine import Engine
from cat_models.tasks import Direction
from cat_text.letters import WORD
from cat_training.data.corpus import DataError, rows
from cat_training.evaluate.gwlan import completion_task

Suggest = Callable[[str, str, str], str]  # source, left context and typed letters, to one word
_MODEL = "google-t5/t5-small"
_DIRECTION = Direction("en", "de")
_KEY_S = 0.15
_WORD_TOKENS = 6


class _Peers:
    def __init__(self, scratch: Path) -> None:
        try:
            import ctranslate2
        except ImportError as error:
            raise DataError("this benchmark needs `pip install 'cat-lsp[benchmark]'`") from error
        folder = str(hub.fetched(_MODEL))
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self._reference: Any = T5ForConditionalGeneration.from_pretrained(folder)
        ctranslate2.converters.TransformersConverter(folder).convert(str(scratch / "ct2"), quantization="int8")
        self._fast = ctranslate2.Translator(str(scratch / "ct2"), intra_threads=torch.get_num_threads())
        self._sampled = cache(self._sample)  # the letters do not change the samples, so a later key reuses them

    def sampling(self, source: str, left: str, typed: str) -> str:
        """The published recipe: ten sampled translations, up to five times, and the first word that fits."""
        found = (word for attempt in range(5) for word in self._sampled(source, left, attempt))
        return next((word for word in found if _fits(word, typed)), "")

    def continuing(self, source: str, left: str, typed: str) -> str:
        """The ten likeliest ways on from the left context, each for about a word."""
        prefix = self._tokenizer.tokenize(left.strip())
        (result,) = self._fast.translate_batch(
            [self._pieces(source)],
            [prefix],
            beam_size=1,
            num_hypotheses=10 if typed else 1,
            return_alternatives=bool(typed),
            max_decoding_length=len(prefix) + _WORD_TOKENS,
        )
        return _first_fitting([self._text(pieces[len(prefix) :]) for pieces in result.hypotheses], typed)

    def generating(self, source: str, left: str, typed: str) -> str:
        prefix = [0, *self._tokenizer(left.strip(), add_special_tokens=False).input_ids]
        beams = 10 if typed else 1
        options = {"max_new_tokens": _WORD_TOKENS, "num_beams": beams, "num_return_sequences": beams}
        found = self._reference.generate(self._ids(source), decoder_input_ids=torch.tensor([prefix]), **options)
        return _first_fitting(self._tokenizer.batch_decode(found[:, len(prefix) :], skip_special_tokens=True), typed)

    def translators(self) -> dict[str, Callable[[str], object]]:
        return {
            "CTranslate2 int8, afresh": lambda text: self._fast.translate_batch([self._pieces(text)], beam_size=1),
            "transformers, afresh": lambda text: self._reference.generate(self._ids(text), max_new_tokens=200),
        }

    def _sample(self, source: str, left: str, attempt: int) -> list[str]:
        prefix = self._tokenizer.tokenize(left.strip())
        options = {"beam_size": 1, "num_hypotheses": 10, "sampling_topk": 10, "sampling_temperature": 1 + attempt / 10}
        (result,) = self._fast.translate_batch([self._pieces(source)], [prefix], **options)
        return [word for pieces in result.hypotheses for word in WORD.findall(self._text(pieces[len(prefix) :]))]

    def _ids(self, source: str) -> Any:
        return self._tokenizer(f"translate English to German: {source}", return_tensors="pt").input_ids

    def _pieces(self, source: str) -> Any:
        return self._tokenizer.convert_ids_to_tokens(self._ids(source)[0].tolist())

    def _text(self, pieces: list[str]) -> str:
        return "".join(pieces).replace("▁", " ")


def measure_peers(data: Path, count: int, only_resync: bool = False) -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        peers, engine = _Peers(root), prepare(_DIRECTION, _MODEL)
        if only_resync:
            return _resyncs(peers, engine, data, count)
        others = {
            "CTranslate2 int8, sampling": peers.sampling,
            "CTranslate2 int8, continuing": peers.continuing,
            "transformers generate": peers.generating,
        }
        cases = list({row["source"]: row for row in rows(data / "completion/test.en-de.jsonl", count)}.values())
        print(f"A cold sentence: {len(cases)} cases, % right")
        found = [_timed(engine.answer, completion_task(row, _DIRECTION)) for row in cases]
        hits = [any(w.lower() == r["word"] for w, _ in ranked[:1]) for (ranked, _), r in zip(found, cases, strict=True)]
        ours = _report("cat-lsp", hits, [spent for _, spent in found])
        for name, suggest in others.items():
            found = [_timed(suggest, row["source"], row["left"], row["typed"]) for row in cases]
            hits = [word.lower() == row["word"] for (word, _), row in zip(found, cases, strict=True)]
            _report(name, hits, [spent for _, spent in found], ours)

        pairs = [(row["en"], row["de"]) for row in rows(data / "news/test.ntrex.jsonl", max(count // 10, 1))]
        keys = [(source, *key) for source, target in pairs for key in _keys(target)]
        print(f"While typing: {len(keys)} keys, % right; cat-lsp over LSP, the peers as function calls")
        with Client(root) as editor:
            ours = _report("cat-lsp", *zip(*_typing(editor, root, pairs), strict=True))
        for name, suggest in others.items():
            found = [_timed(suggest, source, left, typed) for source, left, typed, _ in keys]
            hits = [word == key[-1] for (word, _), key in zip(found, keys, strict=True)]
            _report(name, hits, [spent for _, spent in found], ours)

        _resyncs(peers, engine, data, count)


def _resyncs(peers: _Peers, engine: Engine, data: Path, count: int) -> None:
    changes = rows(data / "revisions/test.en-de.jsonl", count)
    revisions = [MaskedChange.of(row["old_source"], row["new_source"], row["old_target"], "de") for row in changes]
    own = [_timed(engine.answer, each.task)[1] if each.needs_model else 0.0 for each in revisions]
    afresh = {
        name: [_timed(work, r.task.new_source)[1] for r in revisions] for name, work in peers.translators().items()
    }
    for title, kept in (("all", range(len(own))), ("those that need a model", [i for i, s in enumerate(own) if s])):
        print(f"Resync: {len(kept)} revisions, {title}")
        ours = _report("cat-lsp", [], [own[i] for i in kept])
        for name, spent in afresh.items():
            _report(name, [], [spent[i] for i in kept], ours)


def _keys(target: str) -> Iterator[tuple[str, str, str]]:
    """Before each word and after its first two letters: the left context, the letters, and the word."""
    for match in re.finditer(rf"(?<!\S){WORD.pattern.partition('|')[2]}", target):
        yield from ((target[: match.start()], match[0][:n], match[0]) for n in range(min(len(match[0]), 3)))


def _typing(editor: Client, root: Path, pairs: Sequence[tuple[str, str]]) -> Iterator[tuple[bool, float]]:
    (root / "cat-lsp.toml").write_text(f'source = "en"\n[models]\nen-de = "{_MODEL}"\n', encoding="utf-8")
    for i, (source, target) in enumerate(pairs):
        (root / f"{i}.en.txt").write_text(source + "\n", encoding="utf-8")
        (path := root / f"{i}.de.txt").touch()
        editor.open(path)
        editor.settle()
        asked = {len(left + typed): word for left, typed, word in _keys(target)}
        for at in range(len(target)):
            editor.change(path, target[:at])
            found, spent = _timed(editor.at, "completion", path, at) if at in asked else (None, 0.0)
            if found:
                yield any(WORD.findall(item["label"])[:1] == [asked[at]] for item in found["items"][:1]), spent
            time.sleep(max(_KEY_S - spent, 0))
        editor.close(path)


def _fits(word: str, typed: str) -> bool:
    return word.lower().startswith(typed.lower()) and len(word) > len(typed)


def _first_fitting(texts: list[str], typed: str) -> str:
    """The first word of any text, else a later one."""
    words = sorted((i, row, word) for row, text in enumerate(texts) for i, word in enumerate(WORD.findall(text)))
    return next((word for *_, word in words if _fits(word, typed)), "")


def _timed(work: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    began = time.perf_counter()
    return work(*arguments), time.perf_counter() - began


def _report(name: str, hits: Sequence[bool], spent: Sequence[float], ours: Sequence[float] = ()) -> list[float]:
    figures = [statistics.median(spent), statistics.fmean(spent), sorted(spent)[int(0.95 * (len(spent) - 1))]]
    ratios = [f" ({theirs / own:.1f}x)" for theirs, own in zip(figures, ours, strict=False)] or [""] * 3
    shown = map(partial("{} {:.1f} ms{}".format), ("median", "mean", "p95"), (1000 * f for f in figures), ratios)
    print(f"  {name:30}{f'{100 * statistics.fmean(hits):.1f}' if hits else '':6}{', '.join(shown)}")
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with completion/, news/ and revisions/")
    parser.add_argument("-n", type=int, default=40, dest="count", help="cases; a tenth as many sentences are typed")
    parser.add_argument("--only-resync", action="store_true")
    measure_peers(**vars(parser.parse_args()))
