"""What surrounds a story without being part of it: datelines, bylines, credits and promotions."""

import regex

_NAME = r"\p{Lu}[\p{L}\p{M}.'’-]*"
_PLACE = rf"{_NAME}(?:,?\s+(?:(?:and|de|del|of|the|al)\s+)?{_NAME}){{0,6}}"
_CAPITALS = r"\p{Lu}[\p{Lu}\p{M}.'’-]{2,}"
_DASH = r"(?:-{1,3}|[–—―]+)"
_AGENCY = r"(?i:cnn[\p{L}.]*|ap|afp|reuters|pti|ians|ani|upi|bloomberg)"
_DATELINE = regex.compile(
    rf"""(?:
        # LONDON, England (CNN) --
        (?: {_PLACE} (?:,?\s+\d\d?)? \s* )? \( [^()]{{2,40}} \) \s* {_DASH}
        # The same in lowercased text
      | [\p{{L}}\p{{M}}.,'’\s-]{{0,40}} \( \s* {_AGENCY} \s* \) \s* {_DASH}
        # Paris (CNN)The
      | (?: {_PLACE} \s* )? \( \s* {_AGENCY} \s* \) :?
        # NEW YORK —, WASHINGTON, D.C. -, NEW DELHI:
      | {_CAPITALS} (?:\s+{_CAPITALS}){{0,2}} (?:,\s+{_PLACE})?
        (?: \s+{_DASH}(?=\s) | \s*(?:--|—) | : ) (?= \s* ["'“‘]? [\p{{Lu}}\d] )
    ) \s* (?= (?:\S+\s+){{3}} \S )""",
    regex.VERBOSE | regex.V1,
)

_OPENING = regex.compile(
    rf"""\W* (?:
        # Bylines
        (?: By | BY | (?:Written|Words|Story)\ by ) :? \ {_NAME}
        (?: ,?\ (?:and\ |for\ |in\ )?{_NAME} ){{1,12}} \W* $
      | (?i: by \ \. | (?:published|updated|last\ updated|posted) \ ? (?: : | (?:on\ |at\ )?\d )
          | (?: additional\ )? (?: reporting | editing | photo(?:graph)?s? ) \ by \b
            # Labels of links, credits and notes
          | (?: (?:also\ |must\ )?read | related (?:\ \w+)? | watch | more | video | opinion
              | gallery | photos? | photograph | pictures? | images? | sources? | editor'?s'?\ note
              | (?:photo\ |image\ )?credits? | image\ (?:source|caption) ) \ ? :
          | (?: read | see | watch | learn ) \ (?: more | also | next ) \ ?
            (?: [:>|-] | \W*$ | (?:here|about|on|at|from)\b )
            # Promotions and small print
          | (?: click | tap ) \ here | scroll\ down | share\ this | e-?mail\ to\ a\ friend
          | sign\ up\ (?:for|to|here) | subscribe\ (?:to|now|here|for) | advertisement \W* $
          | follow \ (?: us | @ | .{{1,40}} \ on \ (?: twitter | facebook | instagram | x ) \b )
          | copyright\ (?:©|\d) | © | the\ (?: opinions | views )\ expressed
          | this\ (?:article|story)\ (?:was|first|originally)
            \ (?:amended|updated|appeared|first|originally)
        )
      | (?: (?:यह|ये|इसे|इन्हें) \ भी | और | आगे | पूरी\ ख\u093c?बर )
        \ (?: पढ\u093c?(?:ें|े|िए) | देखें ) \b
      | (?: फ\u093c?ोटो | स्रोत | साभार | रिपोर्ट | इनपुट ) \ ? :
    )""",
    regex.VERBOSE,
)
_PHRASES = (
    "contributed to this",
    "contributed reporting",
    "all rights reserved",
    "getty images",
    "click here",
    "क्लिक करें",
    "क्लिक कर सकते",
    "पर फॉलो करें",
)


def dateline_length(text: str) -> int:
    """How many characters of a sentence, as written, are a dateline before its first word."""
    match = _DATELINE.match(text, 0, 400)
    return match.end() if match else 0


def is_furniture(plain: str) -> bool:
    """Whether a normalized sentence is a byline, a credit or a pointer to something else."""
    return any(map(plain.lower().__contains__, _PHRASES)) or bool(_OPENING.match(plain, 0, 300))
