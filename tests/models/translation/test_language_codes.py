"""The language token that each model family gets. The vocabularies hold the published models' own tokens."""

from types import SimpleNamespace

import pytest

from corpora.exceptions import UserError
from models.translation.model_conversion import ConversionMetadata
from models.translation.neural import Prompt, select_prompt

NLLB_TOKENS = (
    "eng_Latn arb_Arab arz_Arab pes_Arab prs_Arab swh_Latn zho_Hans zho_Hant zsm_Latn azj_Latn azb_Arab lvs_Latn "
    "khk_Cyrl npi_Deva uzn_Latn als_Latn ydd_Hebr plt_Latn kor_Hang nob_Latn nno_Latn tgl_Latn pbt_Arab est_Latn"
)
OPUS_MT_TOKENS = ">>cmn<< >>cmn_Hans<< >>cmn_Hant<< >>yue_Hant<< >>ara<< >>ara_Latn<< >>arz<< >>pt<< >>pt_BR<<"


def get_prompt(family, tokens, language):
    tokenizer = SimpleNamespace(vocabulary=set(tokens.split()))
    return select_prompt(ConversionMetadata("model", family), tokenizer, "en", language)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("ar", "arb_Arab"),
        ("arz", "arz_Arab"),
        ("fa", "pes_Arab"),
        ("sw", "swh_Latn"),
        ("zh", "zho_Hans"),
        ("zh-TW", "zho_Hant"),
        ("cmn", "zho_Hans"),
        ("ms", "zsm_Latn"),
        ("az", "azj_Latn"),
        ("lv", "lvs_Latn"),
        ("mn", "khk_Cyrl"),
        ("ne", "npi_Deva"),
        ("uz", "uzn_Latn"),
        ("sq", "als_Latn"),
        ("yi", "ydd_Hebr"),
        ("mg", "plt_Latn"),
        ("ko", "kor_Hang"),
        ("no", "nob_Latn"),
        ("fil", "tgl_Latn"),
        ("ps", "pbt_Arab"),
        ("et", "est_Latn"),
    ],
)
def test_nllb_token(language, expected):
    assert get_prompt("m2m_100", NLLB_TOKENS, language) == Prompt(
        source_tokens=("eng_Latn",), target_prefix=(expected,)
    )


@pytest.mark.parametrize(
    ("language", "expected"),
    [("zh", "cmn_Hans"), ("zh-Hant", "cmn_Hant"), ("yue", "yue_Hant"), ("ar", "ara"), ("pt-BR", "pt_BR")],
)
def test_opus_mt_token(language, expected):
    assert get_prompt("marian", OPUS_MT_TOKENS, language) == Prompt(source_tokens=(f">>{expected}<<",))


def test_a_variety_that_the_model_lacks_is_rejected():
    with pytest.raises(UserError, match="does not translate"):
        get_prompt("m2m_100", NLLB_TOKENS, "ary")
