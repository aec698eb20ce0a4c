"""Figures from documents that a model was neither fitted nor chosen on."""
