"""The built-in sample: a few small corpora on which to try reviewing, retraining and exporting, offline.

A language model wrote all of its sentences, glosses, tags and definitions, and no speaker has checked them. The synset
ids are those of WordNet 3.0.
"""

from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from msgspec.structs import replace

from corpora.core.annotations import Suggestion
from corpora.core.document import Document, Sentence, Token
from corpora.core.normalization import make_unique_name
from corpora.formats import InputFile, conllu, read_documents
from corpora.formats.wordnet import LexiconEntry, Synset
from corpora.imports.lexicons import install_lexicon, install_wordnet
from corpora.models import Corpus, Role, SentenceRow
from corpora.models.lexicon import LexiconKind
from corpora.services.sentences import add_sentences
from corpora.services.suggestions import Prediction, refresh_suggestions

SAMPLE_DIRECTORY = Path(__file__).parent
# Each file has a gold document of this name, and another document to review.
_GOLD_DOCUMENT_NAME = "gold"
# Every fifth gold sentence is a test sentence. With so few sentences, splitting by hash could leave the test set empty.
_TEST_SENTENCE_INTERVAL = 5


def load_sample(user: User | None = None) -> list[Corpus]:
    """Create the sample's missing corpora, add `user` as a manager, and return them all, with English last."""
    names = {
        "gsw": _("Alsatian sample"),
        "pcd": _("Picard sample"),
        "oc": _("Occitan sample"),
        "fr": _("French sample"),
        "en": _("English sample"),
    }
    with transaction.atomic():
        corpora = {corpus.language: corpus for corpus in Corpus.objects.published().filter(sample=True)}
        if "en" not in corpora:
            _install_wordnets()
            corpora["en"] = _create_corpus(names["en"], "en", _read_english_documents(), ["tag", "sense"])
        if "fr" not in corpora:
            documents = _read_sample_documents("fr")
            corpora["fr"] = _create_corpus(names["fr"], "fr", documents, ["tag", "sense"], source=corpora["en"])
        for language in ("gsw", "pcd", "oc"):
            if language not in corpora:
                corpora[language] = _create_tagged_corpus(names[language], language)
        if user:
            for corpus in corpora.values():
                corpus.memberships.get_or_create(user=user, defaults={"role": Role.MANAGER})
    return [corpora[language] for language in names]


def _read_sample_documents(language: str) -> list[Document]:
    return list(read_documents(SAMPLE_DIRECTORY / f"{language}.conllu"))


def _read_english_documents() -> list[Document]:
    """Return the English documents, which are stored as the source tokens of the French sentences."""
    documents = []
    for french_document in _read_sample_documents("fr"):
        sentences = [Sentence(sentence.source) for sentence in french_document.sentences]
        document = Document(french_document.name, sentences, french_document.metadata)
        # This yields one single-sentence document for each sentence.
        parts = conllu.add_required_comments([document])
        documents.append(replace(document, sentences=[part.sentences[0] for part in parts]))
    return documents


def _install_wordnets() -> None:
    """Store the sample's English and French wordnets."""
    _header, *lines = InputFile(SAMPLE_DIRECTORY / "wordnet.tsv").read_lines()
    synsets = []
    french_entries = []
    for line in lines:
        synset_id, english_lemmas, french_lemmas, definition, example = line.split("\t")
        synsets.append(Synset(synset_id, tuple(english_lemmas.split(",")), definition, (example,)))
        french_entries += [LexiconEntry(lemma.replace("_", " "), synset_id) for lemma in french_lemmas.split(",")]
    install_wordnet(synsets, sample=True)
    install_lexicon(LexiconKind.OMW, "Sample", "fr", french_entries, sample=True)


def _create_corpus(
    name: str, language: str, documents: list[Document], layers: list[str], source: Corpus | None = None
) -> Corpus:
    """Create a published sample corpus. `source` is the corpus that it was projected from."""
    existing_names = set(Corpus.objects.filter(deleted_at=None).values_list("name", flat=True))
    corpus = Corpus.objects.create(
        name=make_unique_name(name, existing_names),
        language=language,
        sample=True,
        licence="MIT",
        credit=_("Written for Orpail and model-labelled. No speaker has checked it."),
        layers=layers,
        source=source,
    )
    for document in documents:
        source_document = source.documents.filter(name=document.name).first() if source else None
        row = corpus.documents.create(
            name=document.name, metadata=document.metadata, source=source_document, is_published=True
        )
        is_gold = document.name == _GOLD_DOCUMENT_NAME or language == "en"
        add_sentences(row, document.sentences, is_imported_gold=is_gold, splits=_assign_splits(document))
    return corpus


def _assign_splits(document: Document) -> list[str]:
    is_gold = document.name == _GOLD_DOCUMENT_NAME
    numbers = range(1, len(document.sentences) + 1)
    return ["test" if is_gold and number % _TEST_SENTENCE_INTERVAL == 0 else "train" for number in numbers]


def _create_tagged_corpus(name: str, language: str) -> Corpus:
    """Create a corpus whose unreviewed tags are stored as a model's suggestions, so that retraining replaces them."""
    documents = _read_sample_documents(language)
    suggestions_by_id = {}
    for document in documents:
        for sentence in document.sentences:
            suggestions_by_id[sentence.get_comment("sent_id")] = list(map(_build_tag_suggestion, sentence.tokens))
            sentence.tokens = list(map(_remove_suggested_tag, sentence.tokens))

    def predict_tags(rows: list[SentenceRow]) -> list[Prediction]:
        return [{"tag": suggestions_by_id[row.content.get_comment("sent_id")]} for row in rows]

    corpus = _create_corpus(name, language, documents, ["tag"])
    refresh_suggestions(corpus, corpus.sentences.filter(is_imported_gold=False), predict_tags)
    return corpus


def _build_tag_suggestion(token: Token) -> Suggestion | None:
    return Suggestion(token.upos, token.confidence["tag"], "model:0") if token.confidence else None


def _remove_suggested_tag(token: Token) -> Token:
    return replace(token, upos="", confidence=None) if token.confidence else token
