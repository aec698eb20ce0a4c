"""What `import firstlang` offers: thin shells over `models` and `training`. Import the names from `firstlang`."""
