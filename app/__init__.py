"""The HTTP service. Internal: the public interface is the routes and settings."""
