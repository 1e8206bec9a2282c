"""Statistics on a whole corpus, computed from what one viewer is allowed to see."""
