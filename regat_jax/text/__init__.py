"""Sentences, words, languages, word vectors, ROUGE and oracle labels."""
