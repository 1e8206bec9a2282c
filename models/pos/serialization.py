"""Convert a `Tagger` to and from `ModelData`.

The JSON values mirror the structs, by their encoded field names and type tags. Each array is replaced by its key in
`ModelData.arrays`. To rename a field, keep its encoded name with `msgspec.field(name=...)`.
"""

from models.common.serialization import ModelData, deserialize_struct, serialize_struct
from models.pos.data import RuntimeContext
from models.pos.external import ExternalModel
from models.pos.tagger import Tagger


def serialize_tagger(tagger: Tagger) -> ModelData:
    """Return `tagger` as data. An array that several heads share, as those of the transfer model, is stored once."""
    return serialize_struct(tagger)


def deserialize_tagger(data: ModelData) -> Tagger:
    """Return the tagger in `data`. If the data is damaged, the error of msgspec or NumPy propagates."""
    tagger = deserialize_struct(data, Tagger)
    # A trial prediction reveals inconsistent array shapes now, rather than during someone's review.
    for head in (tagger.upos_head, *tagger.xpos_heads):
        if not isinstance(head.model, ExternalModel):
            (head.fallback_head or head).predict_tags([["a", "b"]], RuntimeContext())
    return tagger
