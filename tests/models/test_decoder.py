"""The lean decoder against `transformers`, and the searches against brute force."""

import itertools
import json
import math
from dataclasses import replace
from types import SimpleNamespace

import pytest
import sentencepiece
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, MarianConfig, MarianMTModel, MarianTokenizer

from cat_models.catalogue import hub, registry
from cat_models.catalogue import prepare as catalogue_prepare
from cat_models.catalogue.prepare import prepare
from cat_models.catalogue.self_check import divergence, matches_record, prove
from cat_models.completion.word_search import WordSearchConfig, grow_words
from cat_models.decoder.cuda_graphs import PaddedDecoder
from cat_models.decoder.kernels import Backend
from cat_models.decoder.missing_letters import respell
from cat_models.decoder.translator import Translator
from cat_models.families.checkpoint import load_network, read_vocabulary
from cat_models.tasks import CannotAnswer, Complete, Direction, Resync, Translate
from cat_models.translate import beam_search, is_sound

EXACT = Backend("cpu", "fp32")
PAIRS = [
    ("we need an expert", "我们需要专家"),
    ("they need water", "他们需要水"),
    ("we have water", "我们有水"),
    ("they have an expert", "他们有专家"),
]


@pytest.fixture(autouse=True)
def _no_gradients():
    with torch.no_grad():
        yield


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    """A tiny Marian model that knows PAIRS, saved as Opus-MT is: pickled, with ids that are not SentencePiece's."""
    folder = tmp_path_factory.mktemp("marian")
    pieces = set()
    for side, words in enumerate([["▁we", "▁they", "▁need", "▁have"], ["我们", "他们", "需要", "专家"]]):
        with (folder / ("source.spm", "target.spm")[side]).open("wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=(pair[side] for pair in PAIRS),
                model_writer=file,
                vocab_size=30,
                hard_vocab_limit=False,
                user_defined_symbols=words,
                minloglevel=2,
            )
        splitter = sentencepiece.SentencePieceProcessor(model_file=file.name)
        pieces |= {splitter.id_to_piece(i) for i in range(3, len(splitter))}
    ids = {piece: i for i, piece in enumerate(["</s>", "<unk>", *sorted(pieces), ">>cmn_Hans<<", "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(ids))
    tokenizer = MarianTokenizer(*(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json")))
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
    torch.manual_seed(0)
    model = MarianMTModel(
        MarianConfig(
            vocab_size=len(ids),
            d_model=32,
            **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},
            activation_function="swish",
            scale_embedding=True,
            dropout=0.0,
            pad_token_id=ids["<pad>"],
            decoder_start_token_id=ids["<pad>"],
            eos_token_id=0,
            forced_eos_token_id=0,
        )
    )
    model.final_logits_bias.normal_(std=0.3)
    sources, targets = [f">>cmn_Hans<< {source}" for source, _ in PAIRS], [target for _, target in PAIRS]
    batch = tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")
    optimizer = torch.optim.Adam(model.parameters(), 3e-3)
    with torch.enable_grad():
        for _ in range(150):
            optimizer.zero_grad()
            model(**batch).loss.backward()
            optimizer.step()
    tokenizer.save_pretrained(folder)
    model.config.save_pretrained(folder)
    torch.save(
        {k: v for k, v in model.state_dict().items() if "embed_positions" not in k}, folder / "pytorch_model.bin"
    )
    return folder


def downloaded(name):
    return hub.on_disk(name) or hub.download(name, hub.needed_files(name), lambda percent: None)


@pytest.fixture(params=["google-t5/t5-small", "google/flan-t5-small", "marian"])
def case(request):
    """A folder, its prompt and a sentence."""
    if request.param == "marian":
        return request.getfixturevalue("marian"), ">>cmn_Hans<<", PAIRS[0][0]
    return downloaded(request.param), "translate English to German:", "The garden pump starts when the tank is full."


def translator(folder, prompt, backend=EXACT):
    return Translator(load_network(folder, backend), read_vocabulary(folder, "de"), prompt)


def test_logits_and_text_equal_those_of_transformers(case):
    folder, prompt, sentence = case
    ours = translator(folder, prompt)
    reference, tokenizer = AutoModelForSeq2SeqLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    inputs = tokenizer(f"{prompt} {sentence}", return_tensors="pt")
    assert [piece.token for piece in ours.source_pieces(sentence)] == inputs.input_ids[0].tolist()
    generated = reference.generate(**inputs, num_beams=1, do_sample=False, max_new_tokens=40)
    (tokens,) = beam_search(ours, sentence, 1, 40)
    assert ours.vocabulary.decode(tokens).strip() == tokenizer.decode(generated[0], skip_special_tokens=True)
    # Beside a longer source, so that padding counts too.
    tree = ours.new_tree(sentence, f"{sentence} {sentence}")
    logits = tree.logits([tokens[:i] for i in range(len(tokens) + 1)])[0]
    expected = reference(**inputs, decoder_input_ids=generated[:, :-1]).logits[0]
    torch.testing.assert_close(logits, expected, atol=2e-3, rtol=1e-4)


@pytest.mark.parametrize("backend", [Backend("cpu", "int8"), Backend("cpu", "bf16"), Backend("cuda", "bf16")], ids=str)
def test_low_precision_stays_close(case, backend):
    if backend.device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    folder, prompt, sentence = case
    assert divergence(translator(folder, prompt, backend), folder, sentence) < 0.03


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_padded_pass_equals_a_plain_one(case, device):
    """On CUDA, that pass is a graph."""
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    network = load_network(case[0], Backend(device, "fp32"))
    padded, encoded = PaddedDecoder(network), network.encode([[5, 6, 7, 1], [5, 1]])
    like = encoded.keys_values[0]
    caches = like.new_zeros(2, len(encoded.keys_values), *like.shape[:3], 30, like.shape[4])
    for old, total in ((0, 20), (20, 23), (23, 24)):
        positions = torch.arange(total, device=device)
        given = encoded, positions[old:] % 9, positions // 2, positions <= positions[old:, None], positions % 2
        expected = network.decode(*given, caches[0][..., :total, :])
        torch.testing.assert_close(padded(*given, caches[1][..., :total, :]), expected, atol=1e-3, rtol=1e-3)


def test_the_proof_catches_a_wrong_decoder(marian, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    model = translator(marian, ">>cmn_Hans<<")
    object.__setattr__(model.network, "norm_first", True)
    with pytest.raises(ValueError, match="differs"):
        prove(model, marian, EXACT)


def test_a_marian_folder_serves_every_task(marian, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    engine = prepare(Direction("en", "zh"), str(marian))
    assert engine.answer(Translate("they need water"))[0] == "他们需要水"
    assert engine.answer(Complete("we need an expert", "我们", "", "xuy", adjacent=True))[0][0] == "需要"
    assert engine.answer(Complete("we need an expert", "我们", "", "zj", adjacent=False))[0][0] == "专家"
    assert "他们需要水" in engine.answer(Resync("we have water", "they need water", "我们有水"))


def test_a_missing_model_is_explained(tmp_path):
    with pytest.raises(CannotAnswer, match=r"no model for en-de: .*nothing cannot be used: there is no such folder"):
        prepare(Direction("en", "de"), str(tmp_path / "nothing"))


def test_the_word_search_equals_brute_force(marian):
    model, source = translator(marian, ">>cmn_Hans<<"), "we have water"
    tree, texts = model.tree(source), model.vocabulary.texts
    effort = WordSearchConfig(beam=1000, longest_word=2, depth=math.inf)
    found = grow_words(model, tree, source, "e", [()], model.log_probs(tree, [()])[0], [0.0], [(False,)], effort)
    letters = [token for token, text in enumerate(texts) if text.isascii() and text.isalpha()]
    expected = {}
    for tokens in [*itertools.product(letters), *itertools.product(letters, repeat=2)]:
        if texts[tokens[0]].startswith("e"):
            rows = model.log_probs(tree, [tokens[:i] for i in range(len(tokens) + 1)])[0]
            ends = rows[-1][model.ends_word.bool()].logsumexp(0)
            expected[tokens] = float(sum(rows[i, token] for i, token in enumerate(tokens)) + ends)
    assert len(expected) > 5
    assert {f.tokens: f.log_prob for f in found if f.word.isascii()} == pytest.approx(expected, abs=1e-3)


def test_loops_and_unknown_tokens_are_unsound():
    assert not is_sound("ja nein ja nein ja nein ja nein ja", "yes")
    assert not is_sound("Se\ufffdor", "Mister")
    assert is_sound("ha ha ha ha ha ", "ha ha ha ha ha ")


def test_unknown_tokens_are_spelt_out():
    assert respell("\ufffdl und \ufffdrger, Se\ufffdor", "Señor", "de") == "Öl und Ärger, Señor"
    assert respell("\ufffd c\ufffdur, na\ufffdf No\ufffdl", "", "fr") == "À cœur, naïf Noël"


@pytest.mark.parametrize("name", ["google-t5/t5-small", "marian-en-zh"])
def test_a_default_model_matches_its_record_and_a_broken_one_does_not(name):
    folder = hub.fetched(registry.located(name))
    model = translator(folder, "", Backend.best())
    assert matches_record(model, folder)
    model.network = replace(model.network, scale=model.network.scale / 8)
    assert not matches_record(model, folder)


def test_a_pass_that_fails_leaves_the_tree_as_it_was(marian):
    model = translator(marian, ">>cmn_Hans<<")
    tree, expected = model.new_tree("we have water"), model.new_tree("we have water").logits([(3, 4), (3, 5)])
    with pytest.raises(IndexError):
        tree.logits([(3, 4), (3, 10**6)])
    torch.testing.assert_close(tree.logits([(3, 4), (3, 5)]), expected)


@pytest.mark.parametrize(("status", "asked"), [(404, 1), (503, 2)])
def test_a_better_model_is_tried_again_unless_the_hub_refused_it(monkeypatch, tmp_path, en_de, status, asked):
    monkeypatch.setattr(catalogue_prepare, "user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr(registry, "choices", lambda direction, device: ["own/better", "google-t5/t5-small"])
    names = []

    def failing(name):
        names.append(name)
        error = OSError("no")
        error.response = SimpleNamespace(status_code=status)
        raise error

    monkeypatch.setattr(hub, "public_size", failing)
    assert [prepare(Direction("en", "de")).name for _ in range(2)] == ["google-t5/t5-small"] * 2
    assert names == ["own/better"] * asked
