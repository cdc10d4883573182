"""Times the memory's fuzzy lookup against a full rapidfuzz scan, and counts the best matches that it finds.

python -m benchmarks.memory_lookup NAME.en-de.tsv.xz... --size 500000
"""

import argparse
import random
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz, process

from cat_lsp.memory.translations.database import Memory
from cat_models.tasks import Direction
from cat_training.data.corpus import languages_in, parallel

LEAST = 70
DIRECTION = Direction("source", "target")


def measure(memory: Memory, queries: list[str]) -> dict[str, float]:
    """Times are CPU time in ms. A lookup finds the best match if its first has the score of the scan's."""
    sources = list(dict.fromkeys(unit[1] for unit in memory.units()))
    lookups, scans, hits = [], [], []
    for query in queries:
        start = time.process_time()
        matches = memory.lookup(query, DIRECTION, least=LEAST)
        middle = time.process_time()
        best = process.extractOne(query, sources, scorer=fuzz.ratio, score_cutoff=LEAST)
        lookups.append(1000 * (middle - start))
        scans.append(1000 * (time.process_time() - middle))
        if best and best[1] > LEAST:
            hits.append(bool(matches) and matches[0].score >= min(int(best[1]), 99))
    return {
        "segments": len(sources),
        "queries": len(queries),
        "queries with a match": len(hits),
        "best matches found, %": 100 * sum(hits) / max(len(hits), 1),
        "lookup, mean ms": float(np.mean(lookups)),
        "lookup, p95 ms": float(np.percentile(lookups, 95)),
        "scan, mean ms": float(np.mean(scans)),
        "times faster": sum(scans) / sum(lookups),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, help="two sentences on each line, with a tab between them")
    parser.add_argument("--size", type=int, default=500_000, help="distinct sources in the memory")
    parser.add_argument("--queries", type=int, default=1000, help="other sources of the same files")
    parser.add_argument("--reverse", action="store_true", help="look up the second column")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = (row for path in options.files for row in parallel(path, languages_in(path)))
    pairs = list({row[options.reverse]: row[not options.reverse] for row in rows}.items())
    random.Random(options.seed).shuffle(pairs)
    queries, kept = pairs[: options.queries], pairs[options.queries :][: options.size]
    with tempfile.TemporaryDirectory() as folder, closing(Memory(Path(folder, "memory.sqlite"))) as memory:
        start = time.process_time()
        memory.replace("benchmark", DIRECTION, kept)
        figures = {"import, s": time.process_time() - start, "file, MB": memory.path.stat().st_size / 1e6}
        for name, figure in (figures | measure(memory, [source for source, _ in queries])).items():
            print(f"{name:24}{round(figure, 1)}")


if __name__ == "__main__":
    main()
