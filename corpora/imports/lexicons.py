"""Store WordNet and the lexicons that are lists of entries: OMW, BabelNet tables, tag lexicons and word pairs."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from itertools import batched, starmap

import msgspec
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from msgspec.structs import asdict, astuple

from corpora.archives import ImportFile
from corpora.core import languages
from corpora.db import bulk
from corpora.exceptions import UserError
from corpora.formats import InputFile, lexicons, lmf, omw
from corpora.formats.wordnet import WORDNET_SYNSET_COUNT, LexiconEntry, Synset, read_senses, read_synsets
from corpora.imports import detection
from corpora.imports.detection import DetectedFile
from corpora.imports.options import ImportOptions
from corpora.lexicons.queries import get_active_lexicons, normalize_lookup_form
from corpora.localization import format_number
from corpora.models import EntryRow, Lexicon, SynsetRow
from corpora.models.lexicon import LexiconKind
from corpora.progress import Progress, ignore_progress

# Above this fraction of entries with unknown synsets, a lexicon is rejected. One made for WordNet 3.0 may add a few
# synsets of its own, whereas nearly all the ids of one made for another version are unknown.
MAX_UNKNOWN_SYNSET_FRACTION = 0.05
# In characters, for an entry's word and value together.
MAX_ENTRY_LENGTH = 600
# Rows inserted in one transaction.
_INSERT_BATCH_SIZE = 3000
# The kinds, other than WordNet itself, whose entry values are synset ids.
_SYNSET_LINKED_KINDS = (LexiconKind.OMW, LexiconKind.BABELNET)
# By format. That is the kind of the lexicon, except for those of `_KIND_BY_FORMAT`.
ENTRY_READERS: dict[str, Callable[[InputFile], Iterable[LexiconEntry]]] = {
    LexiconKind.OMW: omw.read_lemmas,
    "wn-lmf": lmf.read_lemmas,
    LexiconKind.BABELNET: omw.read_babelnet,
    LexiconKind.TAGS: lexicons.read_tag_entries,
    LexiconKind.PAIRS: lambda input_file: starmap(LexiconEntry, lexicons.read_word_pairs(input_file)),
}
_KIND_BY_FORMAT = {"wn-lmf": LexiconKind.OMW}
_HEADER_READERS = {LexiconKind.OMW.value: omw.read_header, "wn-lmf": lmf.read_header}


def install_lexicon(
    kind: str,
    name: str,
    language: str,
    entries: Iterable[LexiconEntry],
    synsets: Iterable[Synset] = (),
    sample: bool = False,
) -> Lexicon:
    """Store and publish a small in-memory lexicon, such as the sample's, replacing any with the same name."""
    with bulk.short_transaction():
        Lexicon.objects.filter(kind=kind, name=name, language=language, sample=sample).delete()
        lexicon = Lexicon.objects.create(kind=kind, name=name, language=language, sample=sample, is_published=True)
        _insert_synsets(lexicon, synsets)
        _insert_entries(lexicon, entries)
        lexicon.save()
    return lexicon


def install_wordnet(synsets: Iterable[Synset], sample: bool = False) -> Lexicon:
    """Store and publish `synsets` as the WordNet, with an English entry for each of their lemmas."""
    synsets = list(synsets)
    entries = [LexiconEntry(lemma.lower(), synset.id, sense_number=1) for synset in synsets for lemma in synset.lemmas]
    return install_lexicon(LexiconKind.WORDNET, "WordNet", "en", entries, synsets, sample)


def stage_lexicon_files(
    files: list[DetectedFile], options: ImportOptions, staging_id: str, notes: list[str], progress: Progress
) -> list[Lexicon]:
    """Store, unpublished, those of `files` that have not been imported before. Append messages to `notes`."""
    staged_lexicons = []
    for detected in files:
        file = detected.file
        kind = _KIND_BY_FORMAT.get(detected.format, detected.format)
        lexicon = Lexicon(
            kind=kind, name=file.name, licence=options.licence, credit=options.credit, staging_id=staging_id
        )
        if kind == LexiconKind.WORDNET:
            is_new = _stage_wordnet(lexicon, file, progress)
        else:
            is_new = _stage_entry_list(lexicon, detected, notes)
        if is_new:
            lexicon.save()
            staged_lexicons.append(lexicon)
        else:
            notes.append(_("%(file)s has been imported already.") % {"file": file.name})
    _check_synset_ids(staged_lexicons, notes)
    return staged_lexicons


def publish_lexicons(staged_lexicons: list[Lexicon]) -> None:
    ids = [lexicon.pk for lexicon in staged_lexicons]
    Lexicon.objects.filter(pk__in=ids).update(is_published=True, staging_id="")


def describe_lexicon(lexicon: Lexicon) -> str:
    """Return the line of an import report for `lexicon`."""
    size = format_number(lexicon.size)
    if lexicon.kind == LexiconKind.WORDNET:
        message = _("%(name)s: %(synsets)s synsets, %(size)s senses.")
        return message % {"name": lexicon.name, "synsets": format_number(WORDNET_SYNSET_COUNT), "size": size}
    entry_count = ngettext("%s entry", "%s entries", lexicon.size) % size
    name = f"{lexicon.name} ({lexicon.language})" if lexicon.language else lexicon.name
    return f"{name}: {entry_count}. {LexiconKind(lexicon.kind).label}."


def read_lexicon_file(detected: DetectedFile) -> tuple[InputFile, omw.OmwHeader, list[LexiconEntry]]:
    """Read a lexicon of any kind but WordNet.

    Return the opened file, a header with whichever of the name, language and licence are known, and distinct entries.
    """
    kind = detected.format
    input_file = detected.open(detected.options.language or detection.infer_language_from_name(detected.file))
    header = _HEADER_READERS[kind](input_file) if kind in _HEADER_READERS else omw.OmwHeader()
    entries_by_key = {astuple(entry): entry for entry in ENTRY_READERS[kind](input_file)}
    entries = list(entries_by_key.values())
    remedy = _("Check that it is the right file.")
    if not entries:
        raise input_file.build_error(0, _("it has no entries"), remedy)
    if any(len(entry.word) + len(entry.value) > MAX_ENTRY_LENGTH for entry in entries):
        raise input_file.build_error(0, _("an entry is too long to be a word"), remedy)
    declared_language = languages.parse_language_code(header.language)
    get_subtag = languages.get_primary_subtag
    if kind == LexiconKind.BABELNET:
        language = ""
    # The option may narrow the declared language, from gsw to gsw-CH, but may not replace it, as with oc for fr.
    elif declared_language and get_subtag(declared_language) != get_subtag(detected.options.language):
        language = declared_language
    else:
        language = input_file.lang
    return input_file, header._replace(language=language), entries


def _stage_wordnet(lexicon: Lexicon, directory: ImportFile, progress: Progress) -> bool:
    """Store the WordNet in `directory` under `lexicon`. Return False, storing nothing, if one is already installed."""
    lemmas_by_synset: dict[str, list[str]] = {}

    def iterate_synsets() -> Iterator[Synset]:
        for synset in read_synsets(directory.path, directory.name):
            lemmas_by_synset[synset.id] = [lemma.lower() for lemma in synset.lemmas]
            yield synset

    if Lexicon.objects.filter(kind=LexiconKind.WORDNET, sample=False).exists():
        # The reader raises UserError if this is not WordNet 3.0, which must not be reported as already imported.
        for _synset in iterate_synsets():
            pass
        return False
    lexicon.name = "WordNet 3.0"
    lexicon.language = "en"
    lexicon.save()
    _insert_synsets(lexicon, iterate_synsets(), WORDNET_SYNSET_COUNT, progress)
    _insert_entries(lexicon, read_senses(directory.path, directory.name, lemmas_by_synset), progress)
    return True


def _stage_entry_list(lexicon: Lexicon, detected: DetectedFile, notes: list[str]) -> bool:
    """Store the entries of a file under `lexicon`. Return False, storing nothing, if an identical lexicon exists."""
    input_file, header, entries = read_lexicon_file(detected)
    if not header.language and lexicon.kind != LexiconKind.BABELNET:
        raise input_file.build_error(0, _("this list does not say its language"), _("Give it, with --lang."))
    lexicon.name = header.name or detected.file.path.name
    lexicon.language = header.language
    lexicon.licence = header.licence or lexicon.licence
    lexicon.digest = hashlib.sha256(msgspec.json.encode([lexicon.kind, lexicon.language, entries])).hexdigest()
    if Lexicon.objects.filter(digest=lexicon.digest).exists():
        return False
    lexicon.save()
    _insert_entries(lexicon, entries)
    notes.extend(input_file.warnings)
    return True


def _insert_synsets(
    lexicon: Lexicon, synsets: Iterable[Synset], total: int = 0, progress: Progress = ignore_progress
) -> None:
    inserted_count = 0
    for batch in batched(synsets, _INSERT_BATCH_SIZE, strict=False):
        rows = [
            SynsetRow(
                lexicon_id=lexicon.pk, key=synset.id, definition=normalize_lookup_form(synset.definition), synset=synset
            )
            for synset in batch
        ]
        bulk.insert_rows(rows)
        inserted_count += len(rows)
        progress(inserted_count, total, lexicon.name)


def _insert_entries(lexicon: Lexicon, entries: Iterable[LexiconEntry], progress: Progress = ignore_progress) -> None:
    """Insert `entries` and add their number to `lexicon.size`, which the caller saves."""
    for batch in batched(entries, _INSERT_BATCH_SIZE, strict=False):
        rows = [
            EntryRow(lexicon_id=lexicon.pk, normalized_form=normalize_lookup_form(entry.word), **asdict(entry))
            for entry in batch
        ]
        bulk.insert_rows(rows)
        lexicon.size += len(rows)
        progress(lexicon.size, 0, lexicon.name)


def _check_synset_ids(staged_lexicons: list[Lexicon], notes: list[str]) -> None:
    """Check the synset ids of `staged_lexicons`. If they include WordNet, also check the published lexicons."""
    staged_wordnets = [lexicon for lexicon in staged_lexicons if lexicon.kind == LexiconKind.WORDNET]
    wordnets = staged_wordnets or get_active_lexicons(LexiconKind.WORDNET)
    if not wordnets:
        return
    unchecked_lexicons = get_active_lexicons(*_SYNSET_LINKED_KINDS) if staged_wordnets else []
    unchecked_lexicons += [lexicon for lexicon in staged_lexicons if lexicon.kind in _SYNSET_LINKED_KINDS]
    for lexicon in unchecked_lexicons:
        _remove_unknown_synsets(lexicon, wordnets, notes)


def _remove_unknown_synsets(lexicon: Lexicon, wordnets: list[Lexicon], notes: list[str]) -> None:
    """Delete the entries of `lexicon` whose synset is not in `wordnets`.

    If they exceed `MAX_UNKNOWN_SYNSET_FRACTION`, delete a published `lexicon`, and raise UserError for a staged one.
    """
    synset_ids = SynsetRow.objects.filter(lexicon__in=wordnets).values("key")
    unknown_entries = lexicon.entries.exclude(value__in=synset_ids)
    unknown_count = unknown_entries.count()
    details = {"name": lexicon.name, "count": format_number(unknown_count), "size": format_number(lexicon.size)}
    if unknown_count > MAX_UNKNOWN_SYNSET_FRACTION * lexicon.size:
        message = _("%(name)s was not made for WordNet 3.0: %(count)s of its %(size)s entries name no synset of it.")
        if not lexicon.is_published:
            raise UserError(message % details + " " + _("Use its edition for Princeton's WordNet 3.0."))
        notes.append(message % details + " " + _("It has been removed."))
        lexicon.delete()
    elif unknown_count:
        unknown_entries.delete()
        notes.append(_("%(name)s: left out %(count)s entries whose synsets WordNet 3.0 lacks.") % details)
        lexicon.size -= unknown_count
        lexicon.save(update_fields=["size"])
