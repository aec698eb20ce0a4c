"""From a text to weighted n-grams."""
