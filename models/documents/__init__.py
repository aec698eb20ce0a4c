"""From a document's bytes to its writer's own words. `reading.read_document` is the way in."""
