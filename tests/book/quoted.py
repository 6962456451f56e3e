"""Find the numbers that a notebook's prose quotes but its code does not produce."""

import re
from dataclasses import dataclass
from decimal import Decimal

SMALL = 20  # whole numbers up to here are counts and labels

NUMBER = re.compile(
    r"(?P<minus>(?<![\w.)\]}%-])-)?(?<![\w.])"
    r"(?P<digits>(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d+)?)"
    r"(?P<percent> ?%| per ?cent\b(?!age))?"
)
NOT_RESULTS = re.compile(
    r"```.*?```"  # a block of code
    r"|`(?![-\d.,e% ]+`)[^`\n]+`"  # inline code, unless it is just a number
    r"|`(?P<bare>[-\d.,e% ]+)`"
    r"|\]\([^)\s]*\)|https?://\S+|doi:\s?\S+"  # link targets
    r"|\b(?:chapters?|exercises?|slides?|sections?|questions?|figures?|tables?|equations?|pages?"
    r"|pp?\.|version|python|(?-i:R)|CC BY)\s+\d+(?:\.\d+)*"
    r"(?:(?:-|–|, | and | to | or )\d+(?:\.\d+)*)*"
    r"|\b(?:50|80|90|95|99)%(?=(?:\s+\w+)?\s+(?:interval|band))"  # the name of an interval
    r"|\b\d+(?:st|nd|rd|th)\b"
    r"|\b10\^\{?-?\d+\}?",  # an order of magnitude
    re.IGNORECASE | re.DOTALL,
)
ROUGHLY = re.compile(r"\b(?:about|around|roughly|nearly|almost|some|near)\s+\$?$", re.IGNORECASE)


@dataclass
class Quote:
    text: str
    value: Decimal
    slack: Decimal  # half a unit in the last quoted digit
    percent: bool

    def matches(self, number, rounded):
        """Say whether this is `number`. Prose may leave out a minus sign, but not add one."""
        number = number if self.value < 0 else abs(number)
        scales = (1, 100) if self.percent else (1,)
        return any(abs(number * s - self.value) <= (self.slack if rounded else 0) for s in scales)


def plain(text):
    """Write TeX's and a typographer's numbers as Python would."""
    text = text.replace("−", "-").replace("{,}", ",").replace(r"\%", "%")
    return re.sub(r"(?<=\d)\s*(?:\\times|×)\s*10\^\{?(-?\d+)\}?", r"e\1", text)


def value_of(match):
    return Decimal((match["minus"] or "") + match["digits"].replace(",", ""))


def numbers_in(text):
    """Every number in code or output. A percentage counts as its proportion too."""
    text = re.sub(r"(?<=\d)_(?=\d{3})", "", plain(text))
    found = set()
    for match in NUMBER.finditer(text):
        found.add(value_of(match))
        if match["percent"]:
            found.add(value_of(match) / 100)
    return found


def quotes_in(prose):
    """The numbers in prose that look like results."""
    text = NOT_RESULTS.sub(lambda match: f" {match['bare'] or '|'} ", plain(prose))
    for match in NUMBER.finditer(text):
        value, digits, percent = value_of(match), match["digits"], bool(match["percent"])
        if digits.isdigit():
            label = abs(value) <= SMALL or 1800 <= value < 2100
            if value in (0, 100) if percent else label:
                continue
        last = value.normalize() if value % 10 == 0 and "." not in digits else value
        if not ROUGHLY.search(text[: match.start()]):
            last = value
        yield Quote(match[0], value, Decimal("0.5").scaleb(last.as_tuple().exponent), percent)


def output_text(cell):
    """What a reader sees under a code cell, figures aside."""
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if "image/png" not in data:
            html = re.sub(r"<style.*?</style>|<[^>]*>", " ", data.get("text/html", ""), flags=re.S)
            yield "\n".join([output.get("text", ""), data.get("text/plain", ""), html])


def prose_of(cell):
    if cell.cell_type == "markdown":
        return cell.source
    figure = cell.metadata.get("mystnb", {})
    return figure.get("figure", {}).get("caption", "")


def unsupported(notebook):
    """List (cell index, number) for each quoted number that nothing in the notebook gives."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    outputs = numbers_in("\n".join(text for cell in code for text in output_text(cell)))
    inputs = numbers_in("\n".join(re.sub(r"(?m)(^|\s)# .*", "", cell.source) for cell in code))
    missing = []
    for index, cell in enumerate(notebook.cells):
        declared = numbers_in(" ".join(map(str, cell.metadata.get("quoted", []))))
        for quote in quotes_in(prose_of(cell)):
            if not (
                any(quote.matches(number, rounded=True) for number in outputs)
                or any(quote.matches(number, rounded=False) for number in inputs | declared)
            ):
                missing.append((index, quote.text))
    return missing
