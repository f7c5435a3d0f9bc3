"""English word lists."""

from rouge_score_rs.tokenizers import DefaultTokenizer

STOP_WORDS = frozenset(
    """a about above after again against all also am an and any are as at be because been before
    being below between both but by can could d did didn do does doesn doing don down during each
    few for from further had has have having he her here hers herself him himself his how i if in
    into is isn it its itself just ll m me more most my myself n no nor not now of off on once only
    or other our ours out over own re s same she should so some such t than that the their theirs
    them themselves then there these they this those through to too under until up ve very was
    wasn we were what when where which while who whom why will with would you your yours""".split()
)

# Frequent in English and rare in other languages of the Latin script.
MARKERS = frozenset(
    """the and of to that with for has have had from this it he she they said are were was is be
    been by at on not but his her their its you we will would who which after""".split()
)

# Something always follows these, so their full stop never ends a sentence.
TITLES = frozenset(
    """adm amb brig capt cmdr col cpl det dr e.g fr ft gen gov hon i.e insp lt maj messrs mr mrs
    ms mt pfc pres prof pvt rep reps rev sen sens sgt spc supt v vs""".split()
)

# These end a sentence only when the next word is a usual opener.
ABBREVIATIONS = frozenset(
    """al ala approx apr ariz assn aug ave blvd bros calif co colo conn corp dec dept est etc feb
    fig figs fla ga inc jan jr jul jun kan ky ltd md mich minn mo neb nev no nos nov oct okla pa
    ph.d pp rd rs sep sept sr st tenn va vol vt wis""".split()
)

# Matched at the start of a normalized sentence, without regard to case.
LEANING = r"""
    (?: he | she | they | it | his | her | their | its | him | them | this | that | these | those
      | but | however | and | yet | so | also | then | still | instead | meanwhile | moreover
      | furthermore | nevertheless | nonetheless | therefore | thus | hence | besides | or | nor
      | likewise | similarly | additionally | consequently | otherwise | plus | such | both
      | neither | another | others
      | in\ addition | as\ a\ result | for\ (?:example|instance) | on\ the\ other\ hand
      | (?:in|by)\ contrast | even\ so | the\ (?:latter|pair|duo|trio|rest|remainder)
      | after\ all | in\ (?: fact | response | turn | other\ words ) | indeed | of\ course | again
      | (?: at\ the\ (?:same\ )?time | later ) (?= \ ?,\ \w ) | later\ that | even\ then
      | not\ (?: because | only\ that ) | because\ of\ (?: this | that ) | what'?s\ more
      | the\ (?: other | same | two\ (?: men | women | sides ) )
      | (?: on | at | in | by | since | until | after | despite ) \ (?: that | this | then )
      | \w+ \ ?,\ (?: he | she | they | his | her | their )
      | .* [,?!] \ ?['"]?\ (?: he | she | they ) \ (?: said | says? | told | added | wrote )
    ) \b
"""

_PORTER = DefaultTokenizer(use_stemmer=True)


def stem(word: str) -> str:
    """The stem that ROUGE gives a lowercase word."""
    return _PORTER.tokenize(word)[0] if word.isascii() else word
