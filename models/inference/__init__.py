"""From a sample to a prediction."""
