"""What a column's name says about its role."""

import re
from functools import lru_cache


@lru_cache(maxsize=8192)
def _plain(name: str) -> str:
    """One spelling for "Wall time", "wall_time" and "WallTime". Other signs keep names apart."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_\-./:,#()\[\]'\"]", " ", name)
    return " ".join(spaced.casefold().split())


class Words:
    """A family of names, tested with `in`."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def __contains__(self, name: str) -> bool:
        return self._pattern.fullmatch(_plain(name)) is not None


STEP = Words(
    r"((trainer )?global |train(ing)? |time ?|num )?(step|round|iter|iteration|trial|episode)s?"
    r"( (no|nr|num|number|id|index|idx))?"
)
DATE = Words(r"(.* )?(date|datetime|timestamp)( .*)?|time( (utc|s|ms|idx|index))?|ds|ts|datum|zeit")
CLOCK = Words(r"time( (utc|s|ms))?|timestamp|ts|date|datetime|zeit")
TIME_IN_UNITS = Words(
    r"(t|time|zeit)( in)? ([mnuµ]?s|h|d|(sec|second|min|minute|hr|hour|day|week|month|year)s?)"
)
EPOCH = Words(r"epochs?")
CALENDAR = Words(r"date|datetime|datum|ds")
YEAR = Words(r"year|yr|jahr")
PERIOD = Words(r"epochs?|period|tick|year|yr|jahr|quarter|month|week|day|hour|minute")
# Says when a row was made, which is seldom the round that it is about.
SIDE_TIME = Words(
    r"cutoff|origin|(forecast|issue|reference|origin|run) (date|time)|(created|updated)( at)?"
    r"|wall ?(time|clock)|relative time.*|runtime|elapsed( .*)?"
)
# Could as well name an expert, as "last_year" does: the values decide.
PERHAPS_TIME = Words(r"t|(.* )?(time|step|epoch|round|year|month|week|day)( .*)?")
INDEX = Words(r"unnamed \d+( \d+)?|index|idx|level \d|row( (no|number|id))?")
_SERIES = r"unique id|(time )?series( id| name)?|(store|item|sku)( id)?|ticker"
SERIES = Words(_SERIES)
LABEL = Words(
    rf"{_SERIES}|(.* )?(id|seed|fold)|run|split|horizon|lead|version|batch size"
    r"|week ?day|dow|doy|(hour|day|week|month) ?of ?(day|week|month|year)"
)

EXPERT = Words(r"(expert|model|method|forecaster|algorithm|algo|learner|predictor)( name| id)?")
VALUE = Words(r"value|loss|score|error|gain|reward|forecast|prediction|pred|y ?hat|y pred")
OUTCOME = Words(
    r"y|y (true|obs|actual)|actuals?|outcome|target|truth|ground truth|true|real|label"
    r"|obs|observed|observations?|reali[sz]ed"
)
PERHAPS_OUTCOME = Words(
    r"(actual|observed) .*|.* (actual|observed)"
    r"|(real|true|target) (value|price|load|demand|sales|label|outcome|y)s?"
)
SUMMARY = Words(
    r"(grand |sub ?)?(totals?|sum|summe|gesamt|mean|average|avg|median|overall|cumulative)( .*)?"
    r"|.* (total|mean|average)|all|std|stdev|sd|min|max|count|mae|r?mse|[sw]?mape|mase"
)


def is_outcome(name: str) -> bool:
    return name in OUTCOME or name in PERHAPS_OUTCOME


def is_band(name: str) -> bool:
    """Whether this is the edge of a band, as Weights & Biases and Nixtla put beside a model."""
    return re.search(r"(__min|__max|-(lo|hi)-[\d.]+)$", name, re.IGNORECASE) is not None
