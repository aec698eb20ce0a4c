"""What a trained model is. Internal: the public interface is the routes, commands and recipes."""
