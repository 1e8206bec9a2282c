"""The comparison of Orpail with Label Studio."""
