"""Hindi word lists."""

import Stemmer

STOP_WORDS = frozenset(
    """और या का की के को में से पर ने है हैं था थे थी थीं हो यह वह ये वे इस उस इन उन कि जो भी ही तो एक लिए
    नहीं कर किया गया गई गए रहा रही रहे अपने अपनी अपना तक साथ बाद""".split()
)

# Frequent in Hindi and rare in Marathi, Nepali and Sanskrit.
MARKERS = frozenset("और के की में से ने है हैं था थे थी नहीं लिए किया यह इस पर कि".split())

TITLES = frozenset("डॉ डा प्रो पं स्व".split())
ABBREVIATIONS: frozenset[str] = frozenset()

LEANING = r"(?: वह | वे | उन्होंने | उसने | लेकिन | मगर | इसलिए | इसके | इससे ) \b"


def stem(word: str) -> str:
    stemmed: str = Stemmer.Stemmer("hindi", 0).stemWord(word)  # a stemmer is not thread-safe
    return stemmed
