"""WebAnno TSV 3, which INCEpTION exports. Its header declares the layers, and each of their features is a column."""

import re
from collections.abc import Iterator
from itertools import chain

from corpora.core.document import Document, Sentence, Token
from corpora.core.misc import escape_misc_value, replace_misc_value
from corpora.core.tagsets import UPOS, derive_tag_columns
from corpora.formats import conllu_misc
from corpora.formats.documents import group_into_documents
from corpora.formats.input_file import InputFile
from corpora.i18n import gettext as _

# (the last component of the layer's name, the feature's name)
type _Column = tuple[str, str]

_LAYER_DECLARATION = re.compile(r"#T_(SP|CH|RL)=(.*)")
# The sentence and token numbers, the offsets, and the form. A part of a token has a number such as "1-2.1".
_TOKEN_LINE = re.compile(r"\d{1,9}-\d{1,9}(?P<part>\.\d+)?\t(?P<start>\d{1,9})-(?P<end>\d{1,9})\t(?P<form>[^\t]+)\t?")
# One value of a cell, then the id of its annotation if that is stacked or covers several tokens.
_VALUE = re.compile(r"((?:\\.|[^\\|\[])+)(\[[\d_]+\])?")
_ESCAPE = re.compile(r"\\(.)")
_GOVERNOR = re.compile(r"\d+-(\d+)")
# The features of DKPro's morphology layer whose name in UD is not the same with a capital.
_UD_NAME_BY_FEATURE = {"definiteness": "Definite", "negative": "Polarity", "possessive": "Poss", "reflex": "Reflex"}


def matches_file(input_file: InputFile) -> bool:
    return input_file.head.startswith("#FORMAT=WebAnno TSV 3")


def read_documents(input_file: InputFile) -> Iterator[Document]:
    return group_into_documents(input_file, _parse_file(input_file))


def _parse_declaration(text: str) -> list[_Column]:
    """Return the columns of one layer. A layer without features has one column."""
    layer, *features = re.sub(r"[\s=]", "", text).removesuffix("|").split("|")
    return [(layer.rpartition(".")[2], feature) for feature in features or [""]]


def _parse_file(input_file: InputFile) -> Iterator[Sentence]:
    columns: list[_Column] = []
    sentence = Sentence([])
    previous_end = ""
    # The extra line ends the last sentence.
    for line_number, line in enumerate(chain(input_file.read_lines(), [""]), 1):
        if declaration := _LAYER_DECLARATION.match(line):
            columns += _parse_declaration(declaration[2])
        elif line.startswith("#Sentence.id="):
            sentence.comments.append(f"# sent_id = {line.partition('=')[2].strip()}")
        elif match := _TOKEN_LINE.match(line):
            if match["part"]:
                input_file.add_warning(_("skipped the annotations of a part of a word"), line_number)
                continue
            if sentence.tokens and match["start"] == previous_end:
                sentence.tokens[-1].misc = replace_misc_value(sentence.tokens[-1].misc, "SpaceAfter", "No")
            previous_end = match["end"]
            cells = dict(zip(columns, line[match.end() :].split("\t"), strict=False))
            sentence.tokens.append(
                _parse_token(input_file, line_number, len(sentence.tokens) + 1, match["form"], cells)
            )
        elif not line.strip() and sentence.tokens:
            yield input_file.validate_sentence(sentence, line_number)
            sentence = Sentence([])
        elif line.strip() and not line.startswith("#"):
            raise input_file.build_error(line_number, _("this is not a line of WebAnno TSV 3. Export the file again."))


def _unescape_text(text: str) -> str:
    return _ESCAPE.sub(lambda match: " " if match[1] in "tnr" else match[1], text).strip()


def _parse_token(input_file: InputFile, line_number: int, token_id: int, form: str, cells: dict[_Column, str]) -> Token:
    """Return a token with the layers that CoNLL-U has in their columns, and the others in MISC."""
    fields: dict[str, str] = {}
    features = {}
    misc_items = []
    for (layer, feature), cell in cells.items():
        # "_" is no annotation, and "*" is one whose feature has no value.
        matches = [match for match in _VALUE.finditer(cell) if match[1] != "_" and (match[1] != "*" or not feature)]
        if not matches:
            continue
        value = _unescape_text(matches[0][1])
        if layer not in ("POS", "Lemma", "MorphologicalFeatures", "Dependency"):
            key = layer if feature in ("", "value") else f"{layer}.{feature}"
            misc_items.append(f"{key}={escape_misc_value(_unescape_text(cell))}")
            continue
        if len(matches) > 1:
            input_file.add_warning(_("read the first of several annotations of one word"), line_number)
        if layer == "MorphologicalFeatures" and feature != "value":
            features[_UD_NAME_BY_FEATURE.get(feature, feature[:1].upper() + feature[1:])] = value
        else:
            fields["governor" if feature.startswith("BT_") else f"{layer}.{feature}"] = value
    coarse_tag = fields.get("POS.coarseValue", "")
    upos, xpos = derive_tag_columns(fields.get("POS.PosValue", coarse_tag), input_file.lang)
    feature_items = sorted((f"{name}={value}" for name, value in features.items()), key=str.lower)
    governor = _GOVERNOR.match(fields.get("governor", ""))
    head = governor[1] if governor else ""
    return conllu_misc.parse_token(
        token_id,
        _unescape_text(form) or "_",
        lemma=fields.get("Lemma.value", ""),
        upos=coarse_tag if coarse_tag in UPOS else upos,
        xpos=xpos,
        feats=fields.get("MorphologicalFeatures.value") or "|".join(feature_items),
        # The root is its own governor.
        head="0" if head == str(token_id) else head,
        deprel=fields.get("Dependency.DependencyType", ""),
        misc="|".join(misc_items),
    )
