"""The scale on which a format scores a file: the share of the file's start that the format explains, from 0 to 1."""

# A format is chosen without a question if it has this score, and leads every other by this margin.
MIN_CLEAR_SCORE = 0.7
MIN_WINNING_MARGIN = 0.2
# A question offers the formats that have this score.
MIN_OFFERED_SCORE = 0.15
# The factor for a reading that is possible but unlikely: it is offered in a question, and never chosen.
UNLIKELY = 0.3
