"""Reading corpora, fitting and evaluating. Internal."""
