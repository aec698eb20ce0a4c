"""Results as files: the report, tables and submissions."""
