"""Running the active models on text that is not stored: for the Try it page, the API and the commands."""

from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path

from django.utils.translation import gettext as _

from corpora.core import languages
from corpora.core.document import Document, Sentence
from corpora.exceptions import UserError
from corpora.localization import format_number
from corpora.progress import Progress, ignore_progress
from corpora.services.tokenizers import load_tokenizer
from models.services.components import AnyComponent, list_companions, list_dependencies, list_pipeline
lazy from corpora.formats import InputFile, read_input_file

# In characters. A request must be answered at once, so longer texts need a command or an import.
MAX_TEXT_LENGTH = 20_000
# The number of sentences that `annotate_file` annotates at a time.
FILE_BATCH_SIZE = 2000


def check_text_length(text: str) -> None:
    """Raise `UserError` if `text` is longer than `MAX_TEXT_LENGTH`."""
    if len(text) > MAX_TEXT_LENGTH:
        message = _("The text has over %(limit)s characters. Import it as a corpus.")
        raise UserError(message % {"limit": format_number(MAX_TEXT_LENGTH)})


def analyse_text(text: str, language: str, sample: bool = False) -> list[Sentence]:
    """Tokenize `text`, and run each component of the pipeline that has an active version for `language`."""
    check_text_length(text)
    components = [component for component in list_pipeline() if component.get_active_version(language, sample)]
    if not components:
        message = _("No model has been trained for %(name)s yet.")
        raise UserError(message % {"name": languages.get_language_name(language)})
    sentences = load_tokenizer(language, sample).split_sentences(text)
    for component in components:
        sentences = _run_active_version(component, sentences, language, sample)
    return sentences


def list_active_components(component: AnyComponent, language: str, sample: bool = False) -> list[AnyComponent]:
    """Return `component`, which must have an active version, and its active companions that assign a layer."""
    component.require_active_version(language, sample)
    companions = [companion for companion in list_companions(component) if companion.assigns]
    return [component, *(companion for companion in companions if companion.get_active_version(language, sample))]


def annotate_sentences(
    component: AnyComponent,
    sentences: Sequence[Sentence],
    language: str,
    sample: bool = False,
    progress: Progress = ignore_progress,
) -> list[Sentence]:
    """Return `sentences` with the predictions of `component` and of its companions, after `fill_required_layers`."""
    components = list_active_components(component, language, sample)
    annotated_sentences = fill_required_layers(component, sentences, language, sample)
    for active_component in components:
        annotated_sentences = _run_active_version(active_component, annotated_sentences, language, sample, progress)
    return annotated_sentences


def read_file_documents(path: Path, language: str, format_name: str = "") -> Iterator[Document]:
    """Yield the documents of the file at `path`. Raw text gets the same words as in an import."""
    return read_input_file(InputFile(path, lang=language, load_tokenizer=load_tokenizer), format_name)


def annotate_file(
    component: AnyComponent, path: Path, language: str, format_name: str = "", progress: Progress = ignore_progress
) -> Iterator[Document]:
    """Stream the file at `path` through `annotate_sentences`, and yield each sentence as a document of its own."""
    documents = read_file_documents(path, language, format_name)
    pairs = ((document, sentence) for document in documents for sentence in document.sentences)
    for batch in batched(pairs, FILE_BATCH_SIZE, strict=False):
        sentences = [sentence for _document, sentence in batch]
        annotated_sentences = annotate_sentences(component, sentences, language, progress=progress)
        for (document, _sentence), sentence in zip(batch, annotated_sentences, strict=True):
            yield Document(document.name, [sentence], document.metadata)


def fill_required_layers(
    component: AnyComponent, sentences: Sequence[Sentence], language: str, sample: bool = False
) -> list[Sentence]:
    """Run each active dependency of `component` on the `sentences` that have no value in its main layer."""
    filled_sentences = list(sentences)
    for dependency in list_dependencies(component):
        layer = dependency.assigns[0]
        indices = [
            index
            for index, sentence in enumerate(filled_sentences)
            if not any(token.get_value(layer) for token in sentence.tokens)
        ]
        if not indices or not dependency.get_active_version(language, sample):
            continue
        predicted = _run_active_version(dependency, [filled_sentences[index] for index in indices], language, sample)
        for index, sentence in zip(indices, predicted, strict=True):
            filled_sentences[index] = sentence
    return filled_sentences


def _run_active_version(
    component: AnyComponent,
    sentences: Sequence[Sentence],
    language: str,
    sample: bool,
    progress: Progress = ignore_progress,
) -> list[Sentence]:
    model = component.load_model(component.require_active_version(language, sample))
    return component.predict(model, sentences, language, progress)
