"""Training a phrase-based translator from the user's parallel text."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from django.utils.translation import gettext as _
from langcodes import Language

from corpora.archives import unpack_paths
from corpora.core import languages
from corpora.core.tokenizers import split_sentences
from corpora.exceptions import UserError
from corpora.formats import InputFile, parallel, pharaoh
from corpora.localization import format_number
from models.models import TrainingSource
from models.services.components import TrainingRequest, TrainingResult
from models.services.translation.component import TranslatorOptions
from models.translation.smt import preprocessing
from models.translation.smt.translator import PhraseTranslator, train_phrase_translator

# With fewer training pairs than this, the files are probably not in a supported format.
MIN_TRAINING_PAIRS = 10
# More test pairs than this take long and hardly change BLEU, so they are subsampled.
MAX_TEST_PAIRS = 2000


def train_translator_model(request: TrainingRequest[TranslatorOptions]) -> TrainingResult[PhraseTranslator]:
    """Train a translator into `request.language`, and measure its BLEU on held-out pairs."""
    options = request.options
    progress = request.progress
    if not options.parallel:
        raise UserError(_("Name the parallel text to learn from with --parallel."))
    language = request.language
    source_language = languages.normalize_language_code(options.source_language)
    if language == source_language:
        raise UserError(_("A translator needs two different languages."))
    progress(0, 0, _("Reading the parallel text"))
    texts = list(_read_parallel_texts(options.parallel, source_language, language))
    splits = preprocessing.split_parallel_data(
        (pair for _name, pairs in texts for pair in pairs), source_language, language
    )
    if len(splits.train) < MIN_TRAINING_PAIRS:
        message = _("There are only %(count)s usable sentence pairs.") % {"count": format_number(len(splits.train))}
        raise UserError(f"{message} {_describe_formats(source_language, language)}")
    with unpack_paths(options.monolingual) as contents:
        monolingual_texts = [
            (file.name, _read_monolingual_sentences(InputFile(file.path, file.name), language))
            for file in contents.files
        ]
    # A language model that had seen the references would inflate the tuning and test scores.
    held_out_targets = {tuple(target) for _source, target in splits.tune + splits.test}
    extra_sentences = [
        words for _name, sentences in monolingual_texts for words in sentences if tuple(words) not in held_out_targets
    ]

    translator = train_phrase_translator(splits.train, splits.tune, extra_sentences, source_language, progress)
    stride = len(splits.test) // MAX_TEST_PAIRS + 1
    test_pairs = splits.test[::stride]
    # These keys are stored with the version.
    metrics: dict[str, float | str] = {}
    if test_pairs:
        metrics["BLEU"] = round(translator.evaluate_bleu(test_pairs, progress), 2)
    metrics["from"] = source_language
    metrics["train / tune / test"] = f"{len(splits.train)} / {len(splits.tune)} / {len(test_pairs)}"
    metrics["left out"] = ", ".join(f"{cause} {count}" for cause, count in splits.dropped.most_common()) or "0"
    sources = [TrainingSource(name, language, len(pairs), "parallel") for name, pairs in texts]
    sources += [
        TrainingSource(name, language, sum(map(len, sentences)), "raw") for name, sentences in monolingual_texts
    ]
    # The options are paths, which must not be stored. Promotion compares `sources` and metrics["from"] instead.
    return TrainingResult(translator, sources, metrics=metrics, stored_options={})


def _read_parallel_texts(
    paths: Sequence[Path], source: str, target: str
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Yield (file name, sentence pairs) for the parallel text in `paths`, from language `source` to `target`.

    Other files in a directory or a zip, such as notes, are skipped. One that is named in `paths` is an error.
    """
    with unpack_paths(paths) as contents:
        files = [InputFile(file.path, file.name) for file in contents.files]
        source_code = languages.get_primary_subtag(source)
        # Each target-side file's line-aligned source files.
        source_files = {file.path: parallel.find_sidecar_files(file, source_code) for file in files}
        source_paths = {path for sidecar_paths in source_files.values() for path in sidecar_paths}
        for file, unpacked_file in zip(files, contents.files, strict=True):
            if source_files[file.path]:
                is_usable = _is_named_for(file.path, languages.get_primary_subtag(target))
            elif file.path in source_paths:
                is_usable = False
            else:
                is_usable = _contains_both_sides(file)
                if unpacked_file.is_explicit and not is_usable:
                    raise file.build_error(0, _("this is not parallel text"), _describe_formats(source, target))
            if is_usable and (pairs := list(parallel.read_sentence_pairs(file, target, source))):
                yield file.name, pairs


def _contains_both_sides(file: InputFile) -> bool:
    return parallel.matches_tmx_file(file) or pharaoh.matches_file(file) or parallel.matches_two_column_file(file)


def _describe_formats(source: str, target: str) -> str:
    message = _(
        "Give a TMX file, a file of two columns, or two files that translate each other line for line and are named "
        "for their languages, such as text.%(source)s and text.%(target)s."
    )
    return message % {"source": languages.get_primary_subtag(source), "target": languages.get_primary_subtag(target)}


def _is_named_for(path: Path, code: str) -> bool:
    """Return whether the last language code in a file name such as `news.bn-en.bn` or `ref.ben.txt` is `code`."""
    words = [word for word in re.split(r"[-_.]", path.name.lower()) if word.isalpha() and word != "txt"]
    return words[-1] in (Language.get(code).to_alpha3(), code)


def _read_monolingual_sentences(file: InputFile, language: str) -> list[list[str]]:
    lines = (preprocessing.clean_text(line) for line in file.read_lines())
    return [sentence.forms for line in lines for sentence in split_sentences(line, language)]
