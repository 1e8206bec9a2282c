"""Factories for the corpora, judgements and suggestions of tests."""

from corpora.core.document import Sentence, Token


def make_sentence(line):
    """Parse `line`: space-separated `form/TAG/lemma/sense` words, in which only the form is required."""
    fields = ("form", "upos", "lemma", "sense")
    words = [dict(zip(fields, word.split("/"), strict=False)) for word in line.split(" ")]
    return Sentence([Token(id=position, **word) for position, word in enumerate(words, 1)])


def make_corpus(sentences, *, members=None, trusted=False, split="train", name="Occitan", language="oc", **settings):
    """Create a corpus of one document from `sentences`, which are `Sentence`s or lines for `make_sentence`.

    `members` maps users to roles, `trusted` marks the annotations as imported gold, and `settings` are `Corpus` fields.
    """
    from corpora.models import Corpus
    from corpora.services.sentences import add_sentences

    corpus = Corpus.objects.create(name=name, language=language, **settings)
    for user, role in (members or {}).items():
        corpus.memberships.create(user=user, role=role)
    sentences = [make_sentence(item) if isinstance(item, str) else item for item in sentences]
    document = corpus.documents.create(name="first", is_published=True)
    add_sentences(document, sentences, is_imported_gold=trusted, splits=[split] * len(sentences))
    return corpus


def get_rows(corpus):
    """Return the published `SentenceRow`s of `corpus`, in reading order."""
    return [row for chunk in corpus.sentences.published().iter_chunks() for row in chunk]


def get_displayed_values(corpus, user, index=0, layer="tag"):
    """Return the `LayerValue` that `user` sees in `layer` for each token of sentence `index`."""
    view = get_rows(corpus)[index].get_view(corpus.get_viewer(user))
    return [view.get_layer_value(token, layer) for token in view.tokens]


def submit_answers(corpus, user, values=None, *, index=0, layer="tag", validate=False, final=False):
    """Submit `values`, a dict by token id, as the annotations of `user` in `layer` of sentence `index`.

    `validate` also confirms every other displayed value in the layers under review. `final` adjudicates.
    """
    from corpora.review.judgements import AnnotationInput, Submission, record_judgements

    row = get_rows(corpus)[index]
    view = row.get_view(corpus.get_viewer(user))
    annotations = []
    for token in view.tokens:
        for name in dict.fromkeys([layer, *corpus.layers]):
            displayed = "" if name in ("flag", "comment") else view.get_layer_value(token, name).value
            if name == layer and token.id in (values or {}):
                annotations.append(AnnotationInput(token.id, name, values[token.id], displayed))
            elif validate and name in corpus.layers:
                annotations.append(AnnotationInput(token.id, name, displayed, displayed))
    submission = Submission(row.pk, row.text_version, row.get_judgement_version(user.pk), annotations, final)
    return record_judgements(author=user, corpus=corpus, submissions=[submission])


def submit_edit(corpus, user, kind, token=0, typed="", *, index=0):
    """Apply a text edit of `kind`, with the text `typed`, to the token with id `token` in sentence `index`."""
    from corpora.review.text_edits import Edit, apply_edit

    row = get_rows(corpus)[index]
    edit = Edit(kind, row.text_version, row.get_judgement_version(user.pk), token, typed)
    return apply_edit(author=user, corpus=corpus, sentence_id=row.pk, edit=edit)


def add_suggestions(corpus, values, *, layer="tag", confidence=0.6, runners_up=()):
    """Store `values`, a dict by form, as a model's suggestions in `layer`."""
    from corpora.core.annotations import Suggestion
    from corpora.services.suggestions import refresh_suggestions

    def make_suggestion(form):
        return Suggestion(values[form], confidence, "model:1", runners_up) if form in values else None

    def predict_chunk(chunk):
        return [{layer: [make_suggestion(form) for form in row.content.forms]} for row in chunk]

    refresh_suggestions(corpus, corpus.sentences.published(), predict_chunk)


def make_translated_sentence(target, source, links):
    """Return a projected sentence from two `make_sentence` lines. `links` maps target ids to source ids."""
    words = make_sentence(target).tokens
    for word in words:
        word.links = tuple(links.get(word.id, ()))
    return Sentence(words, source=make_sentence(source).tokens)


def export_conllu(corpus, status="gold"):
    from corpora.exports.exporter import Export, ExportSelection

    return b"".join(Export(corpus, selection=ExportSelection(status=status))).decode()
