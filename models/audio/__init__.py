"""From a recording to a vector."""
