"""Marian, M2M100 and NLLB are tiny models that learn a few sentences here. T5 is the real t5-small."""

import json
import subprocess
import sys

import pytest

from corpora.exceptions import UserError
from corpora.progress import ignore_progress
from models.translation import SourceSentence
from models.translation.model_conversion import get_or_convert_model, list_converted_models
from models.translation.neural import NeuralTranslator

pytest.importorskip("transformers", reason="needs the neural extra")

ENGLISH = ["the dog sleeps", "a cat"]
TEXTS = {"fr": ["le chien dort", "un chat"], "de": ["der hund ruht", "eine katze"]}
SIZES = {"d_model": 32, "max_position_embeddings": 300, "dropout": 0.0, "attention_dropout": 0.0} | {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in {"layers": 1, "attention_heads": 2, "ffn_dim": 64, "layerdrop": 0.0}.items()
}


def train_sentencepiece(directory, specials):
    """Train a word-level SentencePiece model. Return its path and its vocabulary's. None in `specials` is its words."""
    import sentencepiece

    with (directory / "pieces.spm").open("wb") as file:
        lines = iter([*ENGLISH, *TEXTS["fr"], *TEXTS["de"]])
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=lines, model_writer=file, model_type="word", vocab_size=18, minloglevel=2
        )
    model = sentencepiece.SentencePieceProcessor(str(directory / "pieces.spm"))
    vocabulary = [name for part in specials for name in part or map(model.id_to_piece, range(3, len(model)))]
    (directory / "pieces.json").write_text(json.dumps({piece: id for id, piece in enumerate(vocabulary)}))
    return str(directory / "pieces.spm"), str(directory / "pieces.json")


def build_marian(directory):
    from transformers import MarianConfig, MarianTokenizer

    model, vocabulary = train_sentencepiece(directory, [["</s>", "<unk>", ">>fra<<", ">>deu<<"], None, ["<pad>"]])
    tokenizer = MarianTokenizer(model, model, vocabulary)
    pad = tokenizer.pad_token_id
    config = MarianConfig(vocab_size=pad + 1, pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=0, **SIZES)
    codes = {"fr": ">>fra<<", "de": ">>deu<<"}
    return tokenizer, config, lambda language, text: (f"{codes[language]} {text}", [])


def build_m2m100(directory):
    from transformers import M2M100Config, M2M100Tokenizer

    model, vocabulary = train_sentencepiece(directory, [["<s>", "<pad>", "</s>", "<unk>"], None])
    tokenizer = M2M100Tokenizer(vocabulary, model, src_lang="en", tgt_lang="fr")
    config = M2M100Config(vocab_size=tokenizer.get_lang_id("zu") + 9, **SIZES)
    return tokenizer, config, lambda language, text: (text, [f"__{language}__"])


def build_nllb(directory):
    from transformers import M2M100Config, NllbTokenizer

    letters = sorted(set("▁" + "".join([*ENGLISH, *TEXTS["fr"], *TEXTS["de"]]).replace(" ", "")))
    vocabulary = {piece: id for id, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", *letters])}
    tokenizer = NllbTokenizer(vocabulary, [], extra_special_tokens=["eng_Latn", "fra_Latn", "deu_Latn"])
    codes = {"fr": "fra_Latn", "de": "deu_Latn"}
    return tokenizer, M2M100Config(vocab_size=len(tokenizer), **SIZES), lambda language, text: (text, [codes[language]])


def train_tiny_model(build_model, directory, steps=300):
    import torch
    from transformers import AutoModelForSeq2SeqLM

    torch.manual_seed(0)
    tokenizer, config, format_prompt = build_model(directory)
    model = AutoModelForSeq2SeqLM.from_config(config)
    sources, targets = [], []
    for language, texts in TEXTS.items():
        for english, text in zip(ENGLISH, texts, strict=True):
            source, target_prefix = format_prompt(language, english)
            sources.append(source)
            ids = tokenizer.convert_tokens_to_ids([*target_prefix, *tokenizer.tokenize(text), tokenizer.eos_token])
            targets.append(torch.tensor(ids))
    batch = tokenizer(sources, return_tensors="pt", padding=True)
    labels = torch.nn.utils.rnn.pad_sequence(targets, batch_first=True, padding_value=-100)
    optimiser = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(steps):
        optimiser.zero_grad()
        model(**batch, labels=labels).loss.backward()
        # Marian starts from a zero embedding, which is its padding's.
        model.get_input_embeddings().weight.grad[config.pad_token_id] = 0
        optimiser.step()
    model.save_pretrained(directory / "model")
    tokenizer.save_pretrained(directory / "model")
    return directory / "model"


def translate_lines(translator, *lines):
    return translator.translate([SourceSentence(0, line.split()) for line in lines], ignore_progress)


@pytest.mark.parametrize("build_model", [build_marian, build_m2m100, build_nllb])
def test_each_family_is_told_which_language_to_write(build_model, tmp_path, monkeypatch):
    # Unlike T5, models this small change their answers under the 8-bit arithmetic of some processors.
    monkeypatch.setattr("models.common.devices.COMPUTE_TYPE", "float32")
    directory = get_or_convert_model(str(train_tiny_model(build_model, tmp_path)), tmp_path / "cache")
    for language, texts in TEXTS.items():
        assert [
            translation.text for translation in translate_lines(NeuralTranslator(directory, "en", language), *ENGLISH)
        ] == texts
    with pytest.raises(UserError, match="does not translate from English to Picard"):
        NeuralTranslator(directory, "en", "pcd")


def test_weights_in_a_pickle_are_never_loaded(tmp_path):
    import torch
    from safetensors.torch import load_file

    directory = train_tiny_model(build_nllb, tmp_path, steps=0)
    torch.save(load_file(directory / "model.safetensors"), directory / "pytorch_model.bin")
    (directory / "model.safetensors").unlink()
    with pytest.raises(UserError, match=r"no file named model\.safetensors"):
        get_or_convert_model(str(directory), tmp_path / "cache")
    assert list((tmp_path / "cache").iterdir()) == []


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"model_type": "bert"}, "is not a Marian"),
        ({"model_type": "x", "auto_map": {"AutoConfig": "own.X"}}, "custom code"),
    ],
)
def test_other_models_and_those_that_bring_code_are_rejected(tmp_path, config, cause):
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text("raise SystemExit('it ran')")
    with pytest.raises(UserError, match=cause):
        get_or_convert_model(str(tmp_path), tmp_path / "cache")


@pytest.fixture(scope="module")
def t5_directory(tmp_path_factory):
    cache = tmp_path_factory.mktemp("models")
    try:
        directory = get_or_convert_model("google-t5/t5-small", cache)
    except UserError as error:
        pytest.skip(str(error))
    assert list_converted_models(cache) == ["google-t5/t5-small"]
    return directory


@pytest.fixture(scope="module")
def t5(t5_directory):
    return NeuralTranslator(t5_directory, "en", "fr")


def test_a_converted_model_translates_without_the_neural_extra(t5_directory):
    script = f"""
import sys
from pathlib import Path
sys.modules["torch"] = sys.modules["transformers"] = None
from models.translation import SourceSentence, model_conversion, neural
directory = model_conversion.get_or_convert_model("google-t5/t5-small", Path({str(t5_directory.parent)!r}))
sentences = [SourceSentence(0, "The house is small .".split())]
print(neural.NeuralTranslator(directory, "en", "fr").translate(sentences, lambda *arguments: None)[0].text)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "La maison est petite.\n"


def test_t5_is_given_the_subwords_of_transformers(t5, t5_directory):
    from transformers import AutoTokenizer

    text = "Mr. O'Neil's ﬁrst café cost $3.50, didn't it?"
    assert t5.tokenizer.split_text(text) == AutoTokenizer.from_pretrained(t5_directory / "tokenizer").tokenize(text)


def test_t5_translates_and_shows_the_letters_that_it_cannot_write(t5):
    plain, damaged = translate_lines(t5, "The house is small .", "The implementation of the law is slow .")
    assert plain.text == "La maison est petite."
    assert "⁇uvre" in damaged.text


def test_a_sentence_too_long_for_the_model_is_translated_to_its_end(t5):
    clauses = [f"the committee approved the budget of the city in {year} ;" for year in range(1950, 1975)]
    [translation] = translate_lines(t5, " ".join([*clauses, "and then the house was small ."]))
    assert "1950" in translation.text and "maison" in translation.text and not translation.is_truncated
