import random
import unicodedata

import pytest
import regex

from regat_jax import Article, Summarizer
from regat_jax.text.document import parse
from regat_jax.text.hindi import stem
from regat_jax.text.hindi_verbs import count_verbs, find_verbs
from regat_jax.text.rouge import rouge
from regat_jax.text.words import normalize, tokenize

STORY = [
    "डॉ. ए. पी. जे. अब्दुल कलाम ने १५.५ करोड़ रु. की योजना शुरू की",
    "के. एल. राहुल ने एम.बी.ए. के बाद 2.5 साल IPL खेला",
    "2024 में सभा की अध्यक्षता प्रो.वर्मा और आई. के. गुजराल ने की थी",
    "iPhone की बिक्री उ.प्र. में बढ़ी",
    "शाम को गांव में एक नई बस आई",
    "पुलिस ने बी.टेक. छात्र मो. अली को सम्मान दिया",
]


def texts(text):
    return [sentence.text for sentence in parse(Article(text=text)).sentences]


@pytest.mark.parametrize("stop", ["।", ".", "|", " ।", " |", "॥"])
@pytest.mark.parametrize("gap", [" ", "", "\u00a0"])
def test_every_stop_gives_the_same_sentences(stop, gap):
    written = [sentence + stop for sentence in STORY]
    assert texts(gap.join(written)) == written


@pytest.mark.parametrize(
    "sentences",
    [
        ["भीड़ ने 'जय हो!' के नारे लगाए।", " क्या वे लौटेंगे?", "किसी को नहीं पता।"],
        ['उसने कहा, "काम हो गया."', "सब खुश थे."],
        ["काम हो गया.", "'सूरज' अखबार ने यह लिखा."],
        ["उसने कहा, “काम हो गया। ”", " सब खुश थे।"],
        ["यह बात डॉ। सिंह ने कही।", " सब खुश थे।"],
        ["तीन काम हैं: 1. खेती और 2. पढ़ाई जरूरी है.", " सब खुश थे."],
        ["उसने Dr. सिंह से B.Sc. की किताब ली.", " सब खुश थे."],
        ["कीमत है 500 रु.", " यह बहुत कम है."],
        ["पर ड्राइवर ने स्\u200dव. राम को देखा.", " सब खुश थे."],
    ],
)
def test_quotations_and_abbreviations(sentences):
    assert texts("".join(sentences)) == [sentence.strip() for sentence in sentences]


@pytest.mark.parametrize(
    "spellings",
    [
        ("\u095bरूरत", "ज\u093cरूरत", "जरूरत"),
        ("हिन्दी", "हिंदी", "हिन्\u200dदी"),
        ("गाँव", "गांव"),
        ("गयी", "गई"),
        ("रुपये", "रुपए"),
        ("लड़का", "लड़के", "लड़कों"),
        ("२०२४", "2024"),
    ],
)
def test_spellings_share_a_stem(spellings):
    assert len({stem(normalize(word)) for word in spellings}) == 1


def test_rouge_counts_hindi_words():
    scores = rouge(["लड़के गाँव में खेले।"], ["लड़कों गांव से खेले."], "hi")
    assert scores[:2] == pytest.approx([3 / 4, 1 / 3])


@pytest.mark.parametrize(
    ("sentence", "verbs"),
    [
        ("राम की बहन ने मदद की ।", ["की"]),
        ("बच्चों के लिए खिलौने खरीद लिए गए हैं", ["खरीद", "लिए", "गए", "हैं"]),
        ("मांग बढ़ती जा रही है", ["बढ़ती", "जा", "रही", "है"]),
        ("पटना की घटना में पानी और जीत", []),
    ],
)
def test_verbs(sentence, verbs):
    tokens = tokenize(normalize(sentence))
    assert [tokens[i] for i in find_verbs(tokens)] == [normalize(verb) for verb in verbs]
    assert count_verbs(tokens) == len(verbs)


def summary_of(text):
    summary = Summarizer.load().summarize(Article(text=text, lang="hi"), sentences=9)
    assert all(text[s.start : s.end] == s.text for s in summary.sentences)
    return [sentence.text for sentence in summary.sentences]


BODY = ["सरकार ने किसानों के लिए नई योजना शुरू की है।", "योजना से दस लाख लोगों को लाभ मिलेगा।"]


@pytest.mark.parametrize(
    "dateline",
    [
        "नई दिल्ली। ",
        "नई दिल्\u200dली. ",
        "नई दिल्ली: ",
        "पटना|",
        "गया। ",
        "लखनऊ (भाषा) - ",
        "वाराणसी, 14 जून (हि.स.)। ",
        "संवाद सहयोगी, गोपेश्वर। ",
        "मुंबई। MP News: ",
    ],
)
def test_a_dateline_is_left_out(dateline):
    assert summary_of(dateline + " ".join(BODY)) == BODY


@pytest.mark.parametrize(
    "opening",
    [
        "बारिश हुई।",
        "आग बुझ गई।",
        "मंत्री ने कहा: हम यह काम जल्दी पूरा करेंगे।",
        "अंतत: सरकार को यह मांग माननी पड़ी।",
        "सुबह 10:30 बजे बैठक शुरू हो गई थी।",
        "भारत-चीन वार्ता आज फिर शुरू हो गई।",
    ],
)
def test_a_real_opening_is_kept_whole(opening):
    assert summary_of(" ".join([opening, *BODY])) == [opening, *BODY]


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("Apple ने नया iPhone 16 Pro Max launch किया है।", "hi"),
        ("मुख्यमंत्री म्हणाले की पाऊस आहे आणि शेतकरी आनंदी आहेत.", "und"),
        ("सरकारले के गर्न सक्छ भन्ने प्रश्न उठेको छ र जनता पनि चिन्तित छन्।", "und"),
        ("Het is een feit dat hij niet thuis was en ook niet kwam.", "und"),
        ("Det er godt at høre, og det er ikke for sent.", "und"),
        ("Sarkar ne kaha hai ki is yojana ka labh to sabko milega.", "und"),
        ("The mayor of Los Angeles said that it was over.", "en"),
    ],
)
def test_language_detection(text, lang):
    assert parse(Article(text=text)).lang == lang


def test_the_quick_paths_agree_with_the_plain_ones():
    rng = random.Random(0)
    alphabet = [*map(chr, [*range(0x80), *range(0x900, 0x980)]), *"\u093c्नर  '₹é" * 12]
    for _ in range(20_000):
        text = "".join(rng.choices(alphabet, k=5))
        plain = normalize(text)
        assert plain == normalize(text + "\u200d")  # which the quick path does not take
        assert unicodedata.is_normalized("NFKC", plain)
        if not regex.search(r"([-.!?])\1", plain):
            assert tokenize(plain) == regex.findall(
                r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*|[\p{P}\p{Sc}]", plain
            )
