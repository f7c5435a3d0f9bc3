"""The picture captioner of Savla, Jaiswal and Manju 2021: CNN features into an LSTM."""
