"""Write a language's wordnet as an Open Multilingual Wordnet (OMW) tab file, or as WN-LMF 1.1."""

import hashlib
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

lazy import langcodes

from corpora.core.senses import NEW_SENSE_PREFIX
from corpora.formats.wordnet import Synset
from corpora.formats.xml_common import XML_DECLARATION, escape_text, serialize_attributes

_DOCTYPE = '<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">\n'
_RELATION_BY_POINTER_SYMBOL = {"@": "hypernym", "~": "hyponym", "@i": "instance_hypernym", "~i": "instance_hyponym"}


class WordnetMetadata(NamedTuple):
    """The header of an exported wordnet."""

    language: str
    label: str
    licence: str
    version: str


class WordnetSense(NamedTuple):
    """One (lemma, sense) pair of an exported wordnet."""

    lemma: str
    # A synset id, or `NEW_SENSE_PREFIX` followed by a definition.
    sense: str
    # WordNet's part of speech, such as "n".
    word_class: str
    occurrence_count: int


def write_omw(metadata: WordnetMetadata, senses: Sequence[WordnetSense]) -> Iterator[str]:
    """Yield the lines of an OMW tab file. The format has Princeton's synsets only, so new senses are omitted."""
    code = metadata.language.split("-")[0]
    if len(code) == 2:
        code = langcodes.Language.get(metadata.language).to_alpha3() or code
    yield f"# {_collapse_whitespace(metadata.label)}\t{code}\t-\t{_collapse_whitespace(metadata.licence)}\n"
    pairs = [(sense.sense, sense.lemma) for sense in senses if not sense.sense.startswith(NEW_SENSE_PREFIX)]
    for synset_id, lemma in sorted(pairs):
        yield f"{synset_id}\t{code}:lemma\t{_collapse_whitespace(lemma)}\n"


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())


def write_lmf(
    metadata: WordnetMetadata, senses: Sequence[WordnetSense], english_synsets: Mapping[str, Synset]
) -> Iterator[str]:
    """Yield the lines of a WN-LMF file. `english_synsets` provides definitions and relations, by synset id.

    As in the OMW's own files, the XML id of a synset ends with its WordNet 3.0 id.
    """
    lexicon_id = f"orpail-{metadata.language}"
    lexicon_attributes = {
        "id": lexicon_id,
        "label": metadata.label,
        "language": metadata.language,
        "email": "",
        "license": metadata.licence,
        "version": metadata.version,
    }
    yield f'{XML_DECLARATION}{_DOCTYPE}<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">\n'
    yield f"<Lexicon{serialize_attributes(lexicon_attributes)}>\n"
    yield from _serialize_entries(lexicon_id, senses)
    senses_by_synset = {_get_local_synset_id(sense): sense for sense in senses}
    for synset_id, sense in sorted(senses_by_synset.items()):
        yield f'<Synset id="{lexicon_id}-{synset_id}" ili="" partOfSpeech="{sense.word_class}">\n'
        if sense.sense.startswith(NEW_SENSE_PREFIX):
            yield f"<Definition>{escape_text(sense.sense.removeprefix(NEW_SENSE_PREFIX))}</Definition>\n"
        elif synset_id in english_synsets:
            yield from _serialize_english_synset(lexicon_id, english_synsets[synset_id], senses_by_synset)
        yield "</Synset>\n"
    yield "</Lexicon>\n</LexicalResource>\n"


def _serialize_entries(lexicon_id: str, senses: Sequence[WordnetSense]) -> Iterator[str]:
    """Yield one `<LexicalEntry>` for each lemma and word class in `senses`."""
    senses_by_entry: dict[tuple[str, str], list[WordnetSense]] = {}
    for sense in senses:
        senses_by_entry.setdefault((sense.lemma, sense.word_class), []).append(sense)
    for entry_number, ((lemma, word_class), entry_senses) in enumerate(senses_by_entry.items(), 1):
        entry_id = f"{lexicon_id}-w{entry_number}"
        yield f'<LexicalEntry id="{entry_id}">\n'
        yield f"<Lemma{serialize_attributes({'writtenForm': lemma, 'partOfSpeech': word_class})}/>\n"
        for sense_number, sense in enumerate(entry_senses, 1):
            attributes = {"id": f"{entry_id}-{sense_number}", "synset": f"{lexicon_id}-{_get_local_synset_id(sense)}"}
            yield f"<Sense{serialize_attributes(attributes)}><Count>{sense.occurrence_count}</Count></Sense>\n"
        yield "</LexicalEntry>\n"


def _serialize_english_synset(lexicon_id: str, synset: Synset, exported_ids: Container[str]) -> Iterator[str]:
    """Yield the definition of `synset`, and its relations to the synsets in `exported_ids`."""
    yield f'<Definition language="en">{escape_text(synset.definition)}</Definition>\n'
    for symbol, target_id in dict.fromkeys(synset.relations):
        if symbol in _RELATION_BY_POINTER_SYMBOL and target_id in exported_ids:
            relation = _RELATION_BY_POINTER_SYMBOL[symbol]
            yield f'<SynsetRelation relType="{relation}" target="{lexicon_id}-{target_id}"/>\n'


def _get_local_synset_id(sense: WordnetSense) -> str:
    """Return the WordNet synset id of `sense` or, for a new sense, an id derived from its definition."""
    if not sense.sense.startswith(NEW_SENSE_PREFIX):
        return sense.sense
    digest = hashlib.blake2b(sense.sense.encode(), digest_size=6).hexdigest()
    return f"new-{digest}-{sense.word_class}"
