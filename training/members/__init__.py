"""A learner for each kind of member."""
