"""What every route needs: bodies, problem documents, queues and keys."""
