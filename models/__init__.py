"""What a trained model is. Internal."""
