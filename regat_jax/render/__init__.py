"""Summaries as terminal text, JSON Lines and an HTML card."""
