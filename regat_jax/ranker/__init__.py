"""The feature ranker of Savla, Jaiswal and Manju 2021. It needs only NumPy."""
