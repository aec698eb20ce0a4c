"""The rows that members are fitted on, and their features."""
