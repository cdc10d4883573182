"""What `cat-train train` can teach. Nothing here imports torch, so that `--help` is quick."""

TASKS = {
    "translate": "plain translation",
    "wpm": "the word prediction model, on all four contexts (WPM-Joint)",
    **{
        f"wpm-{context}": f"the same on {context} contexts alone (WPM-Sep)"
        for context in ("prefix", "suffix", "zero", "bi")
    },
    "trans-npe": "translation without target positions, a baseline of wpm",
    "edit-mt": "Edit-MT on the paper's insertions, substitutions, deletions and copies",
    "revision": "Edit-MT on edits like a writer's, with the old source",
    "fuzzy": "Edit-MT on fuzzy matches, without their source",
    "edit-levt": "Edit-LevT",
    "levt": "LevT without the initial deletion, its baseline",
    "dual": "the dual decoder: on mixed text made from two columns, or on three columns as they are",
    "unmix": "one language from mixed text, by which the dual decoder's versions are ranked",
    "independent": "the same with decoders that do not see each other, its baseline",
    "bidirectional": "the dual decoder, writing one translation from both ends",
}
