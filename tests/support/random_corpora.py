"""Random corpora, and writers that save them in the layouts that people and other tools use."""

import csv
import io
import json
import textwrap
from typing import NamedTuple

from corpora.core.document import Document, Sentence, Token
from corpora.formats.tabular import xlsx
from tests.support.format_io import serialize_documents

# "form/lemma" by UPOS. Some forms are also headers, tags or language codes.
_WORDS_BY_UPOS = {
    "DET": "lo/lo la/lo los/lo un/un una/un son/son",
    "NOUN": "gat/gat gats/gat aiga/aiga mot/mot forma/forma nom/nom art/art òmes/òme prima/prima vilas/vila sens/sens",
    "VERB": "a/aver es/èsser canta/cantar dormís/dormir vei/veire parlan/parlar ven/venir manja/manjar",
    "ADJ": "bèla/bèl grand/grand negres/negre vièlh/vièlh",
    "ADP": "de/de en/en per/per dins/dins",
    "ADV": "plan/plan aicí/aicí pas/pas",
    "PROPN": "Joan/Joan Tolosa/Tolosa Maria/Maria",
    "NUM": "12/12 dos/dos 1849/1849",
}
_WORDS = [(*word.split("/"), upos) for upos, words in _WORDS_BY_UPOS.items() for word in words.split()]
# Each has the tags for the keys of `_WORDS_BY_UPOS`, then that of punctuation.
_TAGSETS = [
    "DET NOUN VERB ADJ ADP ADV PROPN NUM PUNCT",
    "det noun verb adj adp adv propn num punct",
    "DT NN VBZ JJ IN RB NNP CD SENT",
    "Da Ncms Vmip3s Af Sp Rg Np Dk F",
    "DETdef NOMcom VERcjg ADJqua PRE ADVgen NOMpro DETcar PONfrt",
]
_HEADERS = {
    "sentence": ["sentence", "Phrase", "sent_id", "Satz"],
    "number": ["id", "N°", "ID"],
    "form": ["form", "Mot", "TOKENS", "Formes", "word"],
    "lemma": ["lemma", "Lemme", "lemmas"],
    "tag": ["pos", "Catégorie", "TAG", "tags"],
    "chunk": ["chunk"],
}
_TITLES = ["Contes de la montanha", "Corpus", "Relecture du 3 mai, version 2"]
_ENGLISH_SENTENCES = ["The cat is in the house.", "It rains, and you sleep.", "This is the end of it!", "Go to town."]


class Word(NamedTuple):
    form: str
    tag: str = ""
    lemma: str = ""


def generate_corpus(rng):
    """Return sentences of `Word`s. Each starts with a capital and ends with punctuation."""
    tagset = dict(zip([*_WORDS_BY_UPOS, "PUNCT"], rng.choice(_TAGSETS).split(), strict=True))
    sentences = []
    for _ in range(rng.choice([1, 2, 3, 5, 12])):
        entries = [
            rng.choice([word for word in _WORDS if word[0].isalpha()]),
            *rng.choices(_WORDS, k=rng.randint(1, 12)),
        ]
        if len(entries) > 3 and rng.random() < 0.4:
            mark = rng.choice(",,;")
            entries.insert(2, (mark, mark, "PUNCT"))
        mark = rng.choice("...!?")
        words = [Word(form, tagset[upos], lemma) for form, lemma, upos in [*entries, (mark, mark, "PUNCT")]]
        sentences.append([words[0]._replace(form=words[0].form.capitalize()), *words[1:]])
    return sentences


def keep_fields(corpus, roles):
    """Return `corpus` without the tags and lemmas that are not among `roles`."""
    return [
        [Word(word.form, word.tag * ("tag" in roles), word.lemma * ("lemma" in roles)) for word in words]
        for words in corpus
    ]


def _build_rows(corpus, roles):
    """Yield the rows of each sentence."""
    for sentence_number, words in enumerate(corpus, 1):
        cells = [
            word._asdict() | {"sentence": sentence_number, "number": number, "chunk": "B-NP" if number % 2 else "O"}
            for number, word in enumerate(words, 1)
        ]
        yield [[str(cell[role]) for role in roles] for cell in cells]


def _choose_roles(rng):
    roles = rng.choice([["form", "tag"], ["form", "tag", "lemma"], ["form", "lemma", "tag"], ["tag", "form"]])
    return roles + ["chunk"] * (rng.random() < 0.2)


def _build_table(rng, corpus):
    roles = rng.choice([[], [], ["number"], ["sentence"], ["sentence", "number"]]) + _choose_roles(rng)
    rows = [[rng.choice(_TITLES)], []][: rng.choice([0, 0, 1, 2])]
    if rng.random() < 0.5:
        rng.shuffle(roles)
        rows.append([rng.choice(_HEADERS[role]) for role in roles])
    gap = [[]] * rng.choice([0, 1])
    for sentence_rows in _build_rows(corpus, roles):
        rows += sentence_rows + gap
    return rows, keep_fields(corpus, roles)


def write_table(rng, corpus):
    rows, expected = _build_table(rng, corpus)
    if rng.random() < 0.3:
        # A spreadsheet program pads every row.
        width = max(map(len, rows))
        rows = [row + [""] * (width - len(row)) for row in rows]
    buffer = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(buffer, delimiter=rng.choice("\t\t;,|"), quoting=quoting).writerows(rows)
    return buffer.getvalue(), expected


def write_workbook(rng, corpus):
    rows, expected = _build_table(rng, corpus)
    return b"".join(xlsx.write_rows(row or [""] for row in rows)), expected


def write_vertical(rng, corpus):
    roles = rng.choice([["form"], _choose_roles(rng), ["number", *_choose_roles(rng)]])
    separator = rng.choice(["\t", "\t", " ", "   "])
    start, end = rng.choice([("", "\n"), ("<s>\n", "</s>\n"), ('<s xml:id="a">\n', "</s>\n"), ("<seg>\n", "</seg>\n")])
    blocks = ["".join(separator.join(row) + "\n" for row in rows) for rows in _build_rows(corpus, roles)]
    text = "".join(start + block + end for block in blocks)
    template = rng.choice(
        ["%s", "%s", '<text id="a">\n%s</text>\n', "<corpus>\n<speech who='a'>\n%s</speech>\n</corpus>\n"]
    )
    return template % text, keep_fields(corpus, roles)


def write_conllu(rng, corpus):
    padding = rng.choice(["", "\t_", "\t_" * 6, "\t_" * 6])
    comment = rng.choice(["", "# sent_id = {}\n", "# a remark\n"])
    blocks = [
        comment.format(number) + "".join("\t".join(row) + padding + "\n" for row in rows)
        for number, rows in enumerate(_build_rows(corpus, ["number", "form", "lemma", "tag"]))
    ]
    return "\n".join(blocks), corpus


def write_slashed(rng, corpus):
    roles = rng.choice([["form", "tag"], ["form", "tag", "lemma"]])
    separator = rng.choice("/_|")
    lines = [" ".join(map(separator.join, rows)) for rows in _build_rows(corpus, roles)]
    return rng.choice(["\n", "\n\n"]).join(lines), keep_fields(corpus, roles)


def write_json_lines(rng, corpus):
    records = [dict(zip(["tokens", "tags", "lemmas"], zip(*words, strict=True), strict=True)) for words in corpus]
    return "\n".join(json.dumps(record, ensure_ascii=rng.random() < 0.5) for record in records), corpus


def write_export(rng, corpus):
    sentences = [
        Sentence([Token(number, word.form, word.lemma, xpos=word.tag) for number, word in enumerate(words, 1)])
        for words in corpus
    ]
    format = rng.choice(["conllu", "semcor", "semcor-sgml", "ufsac", "csv", "jsonl", "vertical"])
    return serialize_documents(format, [Document("a", sentences)], "oc"), corpus


def _join_words(words):
    return "".join(word.form if word.form in ",." else f" {word.form}" for word in words).strip()


def write_prose(rng, corpus):
    texts = list(map(_join_words, corpus))
    paragraph_length = rng.choice([1, 3, len(texts)])
    paragraphs = [" ".join(texts[start : start + paragraph_length]) for start in range(0, len(texts), paragraph_length)]
    if rng.random() < 0.7:
        width = rng.choice([25, 40, 72, 160])
        paragraphs = [textwrap.fill(paragraph.replace(" !", "!").replace(" ?", "?"), width) for paragraph in paragraphs]
        return "\n\n".join(paragraphs), keep_fields(corpus, [])
    return "\n".join(paragraphs), keep_fields(corpus, [])


def write_parallel(rng, corpus):
    rows = [[rng.choice(_ENGLISH_SENTENCES), _join_words(words)] for words in corpus]
    if rng.random() < 0.2:
        units = "".join(
            f'<tu><tuv xml:lang="oc"><seg>{target}</seg></tuv><tuv xml:lang="en"><seg>{source}</seg></tuv></tu>'
            for source, target in rows
        )
        return f"<tmx><body>{units}</body></tmx>", keep_fields(corpus, [])
    rows = rng.choice([[], [["en", "oc"]], [["English", "Occitan"]], [["source", "target"]]]) + rows
    step = rng.choice([1, -1])
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=rng.choice("\t\t;,")).writerows(row[::step] for row in rows)
    return buffer.getvalue(), keep_fields(corpus, [])
