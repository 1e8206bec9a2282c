"""The names of the aligners. Forms, commands and the API import them from here, which does not load NumPy."""

STATISTICAL_ALIGNER = "statistical"
ENCODER_ALIGNER = "encoder"
ALIGNER_NAMES = (STATISTICAL_ALIGNER, ENCODER_ALIGNER)
