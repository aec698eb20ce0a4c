"""The kinds of member. Each gives a score for each label."""
