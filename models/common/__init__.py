"""Code that several learners share: the CRF, the transformer encoder, metrics and the archive format."""
