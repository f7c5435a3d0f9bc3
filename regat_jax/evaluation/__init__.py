"""The paper's tables for any scorer, beside the baselines, with paired-bootstrap intervals."""
