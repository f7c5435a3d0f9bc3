"""Scripts that turn public corpora into article folders, and pictures into features."""
