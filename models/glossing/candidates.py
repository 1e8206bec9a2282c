"""Proposing glosses for a word, each with the features by which `models.common.ranking` chooses among them."""

import math
from collections import defaultdict
from heapq import nlargest

from rapidfuzz.distance import Indel, Levenshtein, Prefix

from corpora.core.normalization import fold_case_and_accents
from corpora.core.tagsets import WORDNET_CLASSES
from models.common.ranking import Candidates, Features
from models.glossing.gloss_table import GlossedWord, GlossTable
from models.glossing.resources import GlossResources, build_skeleton
from models.pos.transposition import lowercase_form

# A lemma with this many gold glosses under its tag gets no guesses.
WELL_KNOWN_COUNT = 2
# The number of rewritten lemmas, and of similar glossed lemmas, that are tried.
REWRITING_COUNT = 2
SIMILAR_LEMMA_COUNT = 3
# A longer difference between a lemma and its gloss is not a spelling correspondence.
MAX_EDIT_LENGTH = 4
# The gloss of these is usually the word itself.
UNTRANSLATED_TAGS = ("PROPN", "PUNCT", "SYM", "X")
_VOWELS = str.maketrans("", "", "aeiouy")


class CandidateGenerator:
    """Combines the `gold` of a language with its other `resources`."""

    def __init__(self, gold: GlossTable, resources: GlossResources) -> None:
        self.gold = gold
        self.resources = resources

    def generate_candidates(self, word: GlossedWord, form: str) -> Candidates:
        """Return the candidates for `word`, which is written `form`."""
        candidates: Candidates = defaultdict(dict)
        known_count = 0
        answer_count = 0
        for name, counts in self.gold.iter_matches(word):
            total = sum(counts.values())
            answer_count = max(answer_count, total - counts.get("", 0))
            if name == "lemma and tag":
                known_count = total
            for gloss, count in counts.items():
                candidates[gloss] |= {name: count / total, f"{name} count": math.log1p(count)}
        if known_count < WELL_KNOWN_COUNT:
            self._add_copy(candidates, word, form)
            if any(map(str.isalpha, word.lemma)):
                self._add_translations(candidates, word)
                self._add_cognates(candidates, word)
            if empty_share := self.gold.empty_shares.get(word.upos):
                candidates[""]["empty share"] = empty_share
            for gloss, features in candidates.items():
                if gloss:
                    self._describe_gloss(features, word, gloss)
        else:
            for features in candidates.values():
                features["well known"] = 1.0
        if "" in candidates and answer_count >= WELL_KNOWN_COUNT:
            # A word that has been glossed is not left blank because it was skipped elsewhere.
            del candidates[""]
        # CoNLL-U's MISC column cannot hold a vertical bar, so the gloss layer refuses it.
        return {gloss: features for gloss, features in candidates.items() if "|" not in gloss}

    def _add_copy(self, candidates: Candidates, word: GlossedWord, form: str) -> None:
        if word.upos in UNTRANSLATED_TAGS or not any(map(str.isalpha, word.lemma)):
            candidates[form]["untranslated"] = 1.0

    def _add_translations(self, candidates: Candidates, word: GlossedWord) -> None:
        """Add the translations from the word list, the bilingual lexicons and the wordnets."""
        resources = self.resources
        equivalents = resources.word_list.find_equivalents(word.lemma) or resources.word_list.find_equivalents(
            word.text
        )
        for rank, equivalent in enumerate(equivalents, 1):
            # The list may be in a related language instead.
            if equivalent in resources.vocabulary or not resources.vocabulary:
                candidates[equivalent]["word list"] = 1 / rank
        word_class = WORDNET_CLASSES.get(word.upos)
        for lemma in {word.lemma, *map(lowercase_form, equivalents)}:
            for gloss, weight in resources.pivot_translations.get(f"{word_class} {lemma}", {}).items():
                candidates[gloss] |= {"wordnet": 1.0, "wordnet weight": weight}

    def _add_cognates(self, candidates: Candidates, word: GlossedWord) -> None:
        """Add the words that resemble the lemma or a rewriting of it, and the glosses of lemmas that resemble it."""
        probabilities = self.gold.rules.rewrite_word(fold_case_and_accents(word.lemma), word.upos)
        rewritings = nlargest(REWRITING_COUNT, probabilities, key=probabilities.__getitem__)
        for rewriting in rewritings[:1]:
            candidates[rewriting]["best rewriting"] = probabilities[rewriting]
        queries = {build_skeleton(word.lemma): "cognate"}
        for equivalent in self.resources.word_list.find_equivalents(word.lemma)[:1]:
            queries.setdefault(build_skeleton(equivalent), "cognate of equivalent")
        for rewriting in rewritings:
            queries.setdefault(build_skeleton(rewriting), "cognate of rewriting")
        for query, name in queries.items():
            for gloss, similarity in self.resources.cognate_index.find_cognates(query):
                features = candidates[gloss]
                features[name] = max(features.get(name, 0.0), similarity**3)
        for lemma, similarity in self.gold.lemma_index.find_cognates(word.lemma, SIMILAR_LEMMA_COUNT):
            if lemma != word.lemma and (lemma_gloss := self.gold.glosses_by_lemma[lemma].get(word.upos)):
                candidates[lemma_gloss].setdefault("similar lemma", similarity**3)

    def _describe_gloss(self, features: Features, word: GlossedWord, gloss: str) -> None:
        """Add the features that do not depend on how `gloss` was proposed."""
        features["bias"] = 1.0
        counts = self.resources.vocabulary.get(gloss)
        if counts is not None:
            features["in vocabulary"] = 1.0
            if count := counts.get(word.upos):
                features |= {"same tag": 1.0, "frequency": math.log(count) / 3}
            elif counts:
                features["other tag"] = 1.0
        if word.upos in self.gold.tags_by_gloss.get(gloss, ()):
            features["gold gloss"] = 1.0
        if any(name in features for name in ("lemma", "form", "untranslated")):
            return
        lemma_skeleton = build_skeleton(word.lemma)
        gloss_skeleton = build_skeleton(gloss)
        features["similarity"] = Indel.normalized_similarity(lemma_skeleton, gloss_skeleton) ** 2
        features["common prefix"] = Prefix.normalized_similarity(lemma_skeleton, gloss_skeleton)
        features["consonants"] = (
            Indel.normalized_similarity(_drop_vowels(lemma_skeleton), _drop_vowels(gloss_skeleton)) ** 2
        )
        features[f"{word.upos} ending {gloss[-2:]}"] = 1.0
        features[f"endings {word.lemma[-2:]}>{gloss[-2:]}"] = 1.0
        features |= dict.fromkeys(_list_edits(lemma_skeleton, gloss_skeleton), 1.0)


def _drop_vowels(skeleton: str) -> str:
    return skeleton.translate(_VOWELS)


def _list_edits(source: str, target: str) -> list[str]:
    """Return a feature name for each run of letters in which `source` and `target` differ."""
    edits = []
    source_index = 0
    target_index = 0
    for block in Levenshtein.editops(source, target).as_matching_blocks():
        removed = source[source_index : block.a]
        inserted = target[target_index : block.b]
        if max(len(removed), len(inserted)) > MAX_EDIT_LENGTH:
            edits.append("long edit")
        elif removed or inserted:
            edits.append(f"edit {removed}>{inserted}{'' if block.size else '$'}")
        source_index = block.a + block.size
        target_index = block.b + block.size
    return edits
