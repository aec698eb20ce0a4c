"""From files to checked documents and their folds."""
