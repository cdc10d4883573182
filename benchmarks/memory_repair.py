"""Fuzzy-match repair on real revisions: the old pair is in the memory, and the new source has no translation."""

import argparse
import asyncio
import tempfile
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

from rapidfuzz.distance import Levenshtein
from tqdm import tqdm

from cat_lsp.cli.console import warn
from cat_lsp.features.reuse import memory_matches
from cat_lsp.features.translate.fresh_translation import translation
from cat_lsp.formats.document import Document
from cat_lsp.formats.messages.entries import value_block
from cat_lsp.memory.translations.database import Memory
from cat_lsp.project.settings import Settings, direction_named
from cat_lsp.services.model_choice import ModelChoice, Unattended
from cat_models.tasks import CannotAnswer, Direction
from cat_text.letters import UNIT
from cat_training.data import corpus
from cat_training.evaluate.scores import chrf


def measure_repair(file: Path, direction: Direction, count: int) -> str:
    """A table in Markdown, over those of `count` sampled rows for which the memory finds a match."""
    rows = corpus.rows(file, count)
    outputs = asyncio.run(_outputs(rows, direction))
    wanted = outputs.pop("human", [])
    lines = [f"| {file.name}, {len(wanted)} of {len(rows)} rows match | Word edits a row | chrF | Exact, % |"]
    lines.append("| --- | ---: | ---: | ---: |")
    for name, texts in outputs.items():
        edits = [Levenshtein.distance(UNIT.findall(a), UNIT.findall(b)) for a, b in zip(texts, wanted, strict=True)]
        exact = 100 * edits.count(0) / len(edits)
        lines.append(f"| {name} | {sum(edits) / len(edits):.2f} | {chrf(texts, wanted):.1f} | {exact:.0f} |")
    return "\n".join(lines)


async def _outputs(rows: list[dict[str, str]], direction: Direction) -> dict[str, list[str]]:
    """Each row has the memory to itself. Where the model fails, the match is offered raw, and the source stays."""
    ask, document = (
        ModelChoice(Unattended(warn)).lazy_asker(direction, Settings()),
        Document("markdown", direction.target),
    )
    outputs = defaultdict[str, list[str]](list)
    with tempfile.TemporaryDirectory() as folder, closing(Memory(Path(folder, "memory"))) as memory:
        for row in tqdm(rows):
            memory.replace("old", direction, [(row["old_source"], row["old_target"])])
            source = value_block(row["new_source"], direction.source)
            for match in memory.lookup(source.text, direction):
                sentences, offer, fresh = [s.text for s in source.segments], memory_matches.Offer(match), source.text
                with suppress(CannotAnswer):
                    offer = offer if offer.fits else await memory_matches.repaired(match, sentences, document, ask)
                with suppress(CannotAnswer):
                    fresh = await translation(sentences, ask)
                texts = {"Raw match": match.target, "Fresh translation": fresh, "Offered": offer.text}
                for name, text in (texts | {"human": row["new_target"]}).items():
                    outputs[name].append(text)
    return outputs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("direction", type=direction_named)
    parser.add_argument("--count", type=int, default=1000)
    print(measure_repair(**vars(parser.parse_args())))
