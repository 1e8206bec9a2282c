"""The display names of states, origins, queues, changes and senses. A layer's is in its `LayerSpec`."""

from collections.abc import Callable, Iterable

from django.utils.translation import gettext_lazy as _

from corpora.core.document import Sentence
from corpora.core.layers import strip_span
from corpora.core.senses import NEW_SENSE_PREFIX, get_synset_ids, split_ids, split_sense
from corpora.formats.wordnet import Synset
from corpora.lexicons import queries

# The values of `ValueState`, and "doubtful" for a suggestion with a high uncertainty.
STATE_LABELS = {
    "empty": _("empty"),
    "suggested": _("suggested"),
    "doubtful": _("doubtful"),
    "judged": _("judged"),
    "disputed": _("disputed"),
    "gold": _("gold"),
}
# Where a candidate value comes from.
ORIGIN_LABELS = {
    "file": _("from the file"),
    "projection": _("projected"),
    "model": _("model"),
    "answer": _("answered before"),
    "source": _("source word"),
    "lexicon": _("lexicon"),
    "elsewhere": _("elsewhere"),
    "same-tag": _("same tag"),
}
# The titles of the rows under a sentence's words that are no layer's label, and the screen's other short labels.
SCREEN_LABELS = {
    "word": _("word"),
    "source-row": _("source"),
    "expression": _("expression"),
    "unprojected": _("sense not projected"),
    "translated": _("machine translation"),
    "validated": _("validated"),
}
# The sense values that are neither a synset nor a new sense.
SPECIAL_SENSE_LABELS = {
    "": _("no sense"),
    "bad-translation": _("bad translation"),
    "wrong-source": _("wrong source sense"),
}
QUEUE_LABELS = {
    "doubt": _("Most doubtful first"),
    "order": _("In reading order"),
    "word": _("By word"),
    "flagged": _("Flagged"),
    "disputed": _("Disputed"),
    "challenged": _("Disputed by the model"),
    "lemmas": _("Lemmas to review"),
    "gold": _("Gold"),
    "judged": _("Judged"),
    "aside": _("Set aside"),
    "all": _("All sentences"),
}
# By `Change.kind`. Each follows the name of the author.
CHANGE_LABELS = {
    "judge": _("answered"),
    "undo": _("undid a change"),
    "redo": _("redid a change"),
    "respell": _("respelled a word"),
    "split": _("split a word"),
    "split-all": _("split a word in several places"),
    "merge": _("merged words"),
    "multiword": _("made a multiword"),
    "retype": _("corrected the text"),
    "split-sentence": _("split the sentence"),
    "merge-sentences": _("merged two sentences"),
    "set-aside": _("set the sentence aside"),
    "bring-back": _("brought the sentence back"),
}
# By the code in the "warning" comment of a machine translation.
WARNING_MESSAGES = {
    "empty": _("The translation is empty."),
    "cut-short": _("The translation looks cut short."),
    "looping": _("The translation repeats itself."),
    "untranslated": _("The sentence looks untranslated."),
    "missing-characters": _("The translator could not write some characters."),
}
# How much of a synset a description includes.
MAX_SENSE_LEMMAS = 4
MAX_SENSE_EXAMPLES = 2
MAX_LINE_DEFINITION_LENGTH = 70

# It always has the key "name". A new sense adds "definition". A synset adds "definition", "pos", "example", and "kind"
# for the first lemma of its hypernym.
SenseDescription = dict[str, str]


def describe_senses(values: Iterable[str], sample: bool) -> dict[str, SenseDescription]:
    """Return a description of each of the sense `values`, by the value without its span.

    With `sample`, synsets are also looked up in the wordnet of the built-in sample.
    """
    labels = {split_sense(value)[0] for value in values}
    synsets = queries.get_synsets((synset_id for label in labels for synset_id in get_synset_ids(label)), sample)
    hypernyms = queries.get_synsets((synset.hypernyms[0] for synset in synsets.values() if synset.hypernyms), sample)
    return {label: _describe_sense(label, synsets, hypernyms) for label in labels}


def _describe_sense(label: str, synsets_by_id: dict[str, Synset], hypernyms: dict[str, Synset]) -> SenseDescription:
    if label.startswith(NEW_SENSE_PREFIX):
        return {"name": str(_("new sense")), "definition": label.removeprefix(NEW_SENSE_PREFIX)}
    synsets = [synsets_by_id[synset_id] for synset_id in get_synset_ids(label) if synset_id in synsets_by_id]
    if not synsets:
        return {"name": str(SPECIAL_SENSE_LABELS.get(label, label))}
    first = synsets[0]
    hypernym = hypernyms.get(first.hypernyms[0]) if first.hypernyms else None
    return {
        "name": " / ".join(", ".join(synset.lemmas[:MAX_SENSE_LEMMAS]) for synset in synsets).replace("_", " "),
        "pos": first.id[-1],
        "definition": " / ".join(synset.definition for synset in synsets),
        "example": " · ".join(first.examples[:MAX_SENSE_EXAMPLES]),
        "kind": hypernym.lemmas[0].replace("_", " ") if hypernym else "",
    }


def format_sense_line(sense: SenseDescription) -> str:
    """Return the name of `sense` and the start of its definition, on one line."""
    return ": ".join(filter(None, [sense["name"], sense.get("definition", "")[:MAX_LINE_DEFINITION_LENGTH]]))


def build_value_formatter(layer_values: Iterable[tuple[str, str]], sample: bool) -> Callable[[str, str], str]:
    """Return a function from any (layer, value) of `layer_values` to its display text.

    All the senses are looked up here at once, so the function makes no query.
    """
    senses = describe_senses((value for layer, value in layer_values if layer == "sense"), sample)

    def format_value(layer: str, value: str) -> str:
        label = strip_span(layer, value)
        return senses[label]["name"] if layer == "sense" else label

    return format_value


def format_links(value: str, sentence: Sentence) -> str:
    """Return the forms of the source tokens of `sentence` whose ids are in `value`."""
    source_ids = split_ids(value)
    return " ".join(token.form for token in sentence.source if token.id in source_ids)
