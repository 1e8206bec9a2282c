"""Adapt a tagger to the text that it is about to tag, by inducing that text's word list. No tag of the text is read."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from models.pos.data import RuntimeContext, Words
from models.pos.features import SentenceBatch
from models.pos.induction.candidates import ValidatedTags, merge_candidates, select_pairs
from models.pos.induction.decipherment import induce_candidates
from models.pos.tagger import Tagger, TaggerHead
from models.pos.target_model import TargetModel
from models.pos.transfer_model import TransferModel, fit_self_trained_crf
from models.pos.transposition import WordList, lowercase_form


def adapt_tagger(tagger: Tagger, sentences: Sequence[Words], context: RuntimeContext) -> Tagger:
    """Return a copy of `tagger` for `sentences`, or `tagger` itself if it does not depend on induction."""
    model = tagger.upos_head.model
    if not isinstance(model, TargetModel) or not model.depends_on_induction:
        return tagger
    transfer_model = adapt_transfer_model(model.transfer_model, sentences, model.validated_tags, context)

    def adapt_head(head: TaggerHead) -> TaggerHead:
        if not isinstance(head.model, TargetModel):
            return head
        return replace(head, model=replace(head.model, transfer_model=transfer_model))

    xpos_heads = [adapt_head(head) for head in tagger.xpos_heads]
    return replace(tagger, upos_head=adapt_head(tagger.upos_head), xpos_heads=xpos_heads)


def adapt_transfer_model(
    model: TransferModel, sentences: Sequence[Words], validated_tags: ValidatedTags, context: RuntimeContext
) -> TransferModel:
    """Add the pairs of `sentences` to a copy of `model`. If they outnumber its unlabelled text, self-train on them."""
    if model.related_hmm is None:
        return model
    text_candidates = induce_candidates(model.related_hmm, sentences, WordList(model.word_pairs, model.related_words))
    form_counts = Counter(lowercase_form(form) for sentence in sentences for form in sentence)
    candidates = merge_candidates(model.candidates, text_candidates, form_counts)
    model = replace(model, candidates=candidates, induced_pairs=select_pairs(candidates, validated_tags))
    if not text_candidates or form_counts.total() <= model.unlabelled_token_count:
        return model
    teacher = replace(model.copy_without_encoders(), self_trained_crf=None)
    batch = SentenceBatch([sentence for sentence in sentences if sentence], model.word_list)
    self_trained_crf = fit_self_trained_crf(teacher, batch, context)
    return replace(model, self_trained_crf=self_trained_crf, unlabelled_token_count=len(batch.tokens))
