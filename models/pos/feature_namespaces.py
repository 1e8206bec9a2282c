"""The namespaces of the taggers' sparse features, for `add_namespace`.

NEVER CHANGE A VALUE. Each is hashed into the weights of saved models. After a change, their features are not found, and
their accuracy drops with no error. The names of the constants can change freely.
"""

# The two spellings of `features.SpellingFeatures`. Each also begins the namespaces of its context features.
ORIGINAL_SPELLING = "plain"
TRANSPOSED_SPELLING = "close"
# The features of the token at an offset.
CONTEXT_TEMPLATE = "{spelling} {offset}"
# The token's word paired with the previous word, and with the next one.
PREVIOUS_BIGRAM_TEMPLATE = "{spelling} before"
NEXT_BIGRAM_TEMPLATE = "{spelling} after"

CONSONANT_SKELETON = "skeleton"
# The word and its suffixes, before accents are removed.
ACCENTED_FORM = "accented"
SHAPE = "shape"
SHAPE_TRIGRAM = "shapes"
SENTENCE_INITIAL_SHAPE = "opening"
# The feature that every token has.
BIAS = "bias"
# The set of tags that the lexicon lists for the word.
LEXICON_TAGS = "lexicon"

# The word paired with its sentence's dialect. The feature is duplicated, which gives it more weight.
DIALECT_WORD = "variety"
DIALECT_WORD_COPY = "variety again"

# For `melt` only.
PREVIOUS_TAG = "tag"
PREVIOUS_TAG_PAIR = "tags"
ORTHOGRAPHY = "traits"
MELT_CONTEXT_TEMPLATE = "{offset}"
