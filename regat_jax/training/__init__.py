"""The prepared data set, the pmap step, the loop and its checkpoints."""
