"""Hindi word lists, and one stem for the many spellings of a word."""

import re
import unicodedata

import Stemmer

COPULAS = frozenset("है हैं था थे थी थीं".split())

# No sentence opens with one of these, so a full stop before it belongs to an abbreviation.
FOLLOWERS = COPULAS | frozenset("का की के को में से ने तक द्वारा वाला वाली वाले समेत सहित तथा एवं व".split())

# After an abbreviation or an ellipsis, one of these shows that a new sentence has begun.
OPENERS = frozenset(
    """यह वह ये वे वो इस उस इन उन इसे उसे इन्हें उन्हें इसने उसने इन्होंने उन्होंने इसका इसकी इसके उसका
    उसकी उसके इनका इनकी इनके उनका उनकी उनके इसमें उसमें इनमें उनमें इससे उससे इनसे उनसे इसी उसी यही
    वही यहां यहाँ वहां वहाँ वहीं मैं मैंने मुझे हम हमने हमें आप लेकिन मगर किंतु परंतु हालांकि हालाँकि
    इसलिए अगर यदि जब तब अब फिर ऐसा ऐसे ऐसी उधर इधर दरअसल क्या क्यों""".split()
)

STOP_WORDS = (
    FOLLOWERS
    | OPENERS
    | frozenset(
        """और या अथवा पर कि जो भी ही तो न ना नहीं मत एक कोई कुछ किसी किस कौन सब सभी हर कई अन्य बहुत
        लिए लिये साथ बाद पहले बीच ओर तरह तरफ तरफ़ बारे दौरान अनुसार मुताबिक मुताबिक़ पास बिना प्रति
        अपना अपनी अपने खुद ख़ुद मेरा मेरी मेरे हमारा हमारी हमारे आपका आपकी आपके आपको तुम
        जिस जिन जिसे जिन्हें जिसने जिन्होंने जिसका जिसकी जिसके जिनका जिनकी जिनके जिसमें जिनमें जिससे
        इसको उसको इनको उनको जहां जहाँ कहां कहाँ कब कैसे जैसे जैसा जैसी वैसे अभी कभी तभी इतना इतनी इतने
        क्योंकि जबकि बल्कि ताकि यानी आदि सा सी हूं हूँ हो हों होगा होगी होंगे होता होती होते होना होने
        हुआ हुई हुए हुईं कर करना करने करता करती करते करें करके किया किए किये गया गई गए गईं गयी गये
        जा जाता जाती जाते जाना जाने जाए जाएगा जाएगी रहा रही रहे रहीं सकता सकती सकते चाहिए
        दिया दी दिए लिया ली चुका चुकी चुके""".split()
    )
)

# Frequent in Hindi and rare in Marathi, Nepali and Sanskrit.
MARKERS = frozenset(
    """और के की का को में से ने है हैं था थे थी नहीं लिए किया यह वह इस पर कि भी गया गई गए हुआ हुई
    हुए रहा रही रहे""".split()
)

# Something always follows these, so their full stop never ends a sentence.
TITLES = frozenset("डॉ डा डाॅ डाॕ डां प्रो पं स्व श्री मो मु कु चौ इंजी एड लेफ्टि ब्रिगे कै मि सौ सं क्र नं".split())

# The Latin alphabet as initials are written.
INITIALS = frozenset(
    """ए बी सी डी ई एफ एफ़ जी एच आई जे के एल एम एन ओ पी क्यू आर एस टी यू वी व्ही डब्ल्यू डब्लू एक्स
    वाई वाय जेड ज़ेड""".split()
)

# These end a sentence only before one of the OPENERS.
ABBREVIATIONS = INITIALS | frozenset(
    """रु रू कि किमी मी सेमी किग्रा ग्रा प्रा लि पू प्र हि वि पृ उदा जि मा भा रा ता दि अं कं सा
    पीएच एलएल एमएस फिल""".split()
)

# Matched at the start of a normalized sentence.
LEANING = r"""
    (?: वह | वे | वो | उसने | उन्होंने | उसे | उन्हें | उस(?:का|की|के) | उन(?:का|की|के)
      | लेकिन | मगर | किंतु | परंतु | इसलिए | और | बल्कि | जबकि | क्योंकि
    ) (?![\p{L}\p{M}])
"""

_NUKTA = "\u093c"
_LOOKALIKES = (("ँ", "ं"), ("ाॅ", "ॉ"), ("अा", "आ"), ("ाे", "ो"), ("ाै", "ौ"))
_HALF_NASAL = re.compile("[ङञ]्|ण्(?=[टठडढ])|न्(?=[कखगघचछजझटठडढतथदधशस])|म्(?=[पफबभ])")
_GLIDE = re.compile(r"(?<=[^्\s])य[ीे]")


def fold(word: str) -> str:
    """One spelling for ज़रूर and जरूर, हूँ and हूं, हिन्दी and हिंदी, गयी and गई."""
    word = unicodedata.normalize("NFD", word).replace(_NUKTA, "")
    for written, meant in _LOOKALIKES:
        word = word.replace(written, meant)
    word = _GLIDE.sub(lambda glide: "ई" if glide[0] == "यी" else "ए", word)
    return _HALF_NASAL.sub("ं", word)


def stem(word: str) -> str:
    """Snowball's Hindi stem of the folded word. English words are left whole."""
    if word.isascii():
        return word
    stemmed: str = Stemmer.Stemmer("hindi", 0).stemWord(fold(word))  # a stemmer is not thread-safe
    return stemmed
