"""The tokenizer as a component: its training on stored corpora, and its versions."""
