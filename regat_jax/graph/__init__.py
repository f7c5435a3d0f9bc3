"""An article to a graph, and graphs to padded batches."""
