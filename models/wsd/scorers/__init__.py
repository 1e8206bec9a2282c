"""The context models of a sense classifier. Each implements `base.SenseScorer`."""
