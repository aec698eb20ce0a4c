"""From scores to probabilities, candidates and doubts."""
