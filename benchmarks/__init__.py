"""Accuracy, speed and memory beside the peers."""
