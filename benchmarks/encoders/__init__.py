"""The cost and accuracy of the encoder models, beside those of another checkout."""
