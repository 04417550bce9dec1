"""Splits a reply into clauses, and says how much weight the writer puts on each.

Works on lower-case text, in which capitals stand for places (see `mentions`).
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum


class Weight(IntEnum):
    """How firmly words commit to an answer."""

    NONE = 0  # A question, a plan, a supposition, or what other people think.
    ASIDE = 1  # True of something that was not asked: the flight path, the drive.
    IMPLIED = 2
    STATED = 3
    CONCLUDED = 4
    FINAL = 5


@dataclass(frozen=True, slots=True)
class Clause:
    """`text` has no leading conjunction or closing punctuation; `sentence` counts from 0.

    `corrects` is set where the writer takes back what came before, and `stands_alone` if the clause opens
    a sentence that has its full stop: an item in a list has none, nor has a reply that was cut off.
    """

    text: str
    weight: Weight
    sentence: int
    corrects: bool
    stands_alone: bool


FINAL_CUE = re.compile(r"\bfinal (?:answer|choice|verdict|estimate|result|direction)\b")
ANSWER_CUE = re.compile(
    r"\b(?:answer|ans|conclusion|verdict|result|summary|tl;?dr|bottom line|winner|(?:my|best) (?:best )?"
    r"(?:guess|choice|pick|estimate|bet|vote))\b ?(?::|=|-|is\b|would be\b|should be\b|must be\b)"
)
CORRECTION = re.compile(
    r"\b(?:wait|oops|correction|scratch that|on second thoughts?|on reflection|i meant?|my (?:mistake|bad)"
    r"|let me (?:correct|reconsider|fix|redo)|i (?:was|am) (?:wrong|mistaken)|i (?:had|got) (?:that|it) "
    r"(?:backwards?|wrong|reversed)|i misspoke|i made a mistake|chang\w+ my mind|take (?:it|that) back"
    r"|actually,? no"
    r"|no,? actually|correct (?:that|myself)|chang\w+ (?:it|that|my answer) to|edit(?=:)|jk|hold on)\b"
    r"|^(?:no|nope|sorry|or rather|(?:hmm+,? |but )?actually)\b(?! (?:doubt|matter|contest|question|idea))"
)
_LABEL_LINE = re.compile(
    r"(?:^((?:[\w-]+ ){0,2}(?:answer|conclusion|verdict|result|summary|direction|distance))[.:]?"
    r"|(\b(?:is|be|answer|are|approximately|about|therefore|so|thus)):?)\n",
    re.M,
)
_ABBREVIATION_DOT = re.compile(r"\b(approx|vs|e\.g|i\.e|u\.s|ca|lat|long?)\.")
_SENTENCE = re.compile(r"[^\n.!?]*(?:\.(?=[^\s.])[^\n.!?]*)*[.!?]*")
_THEREFORE = (
    r"so(?! (?:far|much|close|slight))|therefore|thus|hence|consequently|overall"
    r"|in (?:conclusion|summary|short)"
    r"|to (?:summari[sz]e|sum up|conclude)|(?:which|this|that) (?:means|makes|puts|places|gives)|meaning"
    r"|making|putting|placing|resulting in"
)
# Inside a clause ("A is thus closer") the word marks a conclusion without starting a new clause.
_INFERRED = "accordingly"
_INNER_THEREFORE = re.compile(r"\b(is|lies|sits|would|must|has) (?:therefore|thus|consequently)\b,?")
_CONCESSION = r"although|though|even though|while|whilst|whereas|despite"
_REASON = r"because|bc|cuz|since|given that|as(?= (?:[ABX]|it) (?:is|lies|has|sits))"
# "East but slightly south" is one thought, so a conjunction before a word of degree does not split.
_DEGREE = (
    r"(?:also |only |just |very |ever so )*(?:slightly|a (?:little|bit|touch|tad)|somewhat|mostly|mainly)"
)
_JOINT = re.compile(
    rf"; |(?<!\d)(?<!km)(?<!miles) -+ |,? \b(?=(?:{_THEREFORE}|{_REASON}"
    rf"|(?:{_CONCESSION}|but|yet|however)(?! {_DEGREE})"
    r"|wait|no wait|actually,|i mean)\b)"
    r"|(?:,|(?<![ABX])) (?=and (?:[ABX] (?:is|lies|sits|has)|it\b|the \w+ (?:\w+ ){0,2}is))"
    r"|, (?=sorry|no\b|whether|(?:even )?if |contrary to"
    r"|which (?:many|most|some|may|might|can|often|surpris))"
)
_OPENER = re.compile(
    rf"(?:(?:and|but|yet|however|then|well|ok|okay|hmm+|um+|yes),? )*"
    rf"(?:(?P<therefore>{_THEREFORE})\b|(?P<concession>{_CONCESSION})\b|(?P<reason>{_REASON})\b)?[,:]? ?"
)
_FRONTED = re.compile(
    rf"(?:(?:but|and|so|however|therefore|thus),? )?(?:{_CONCESSION}|{_REASON}|if|when|whether|to \w+"
    r"|based on|given|contrary to|unlike|had (?:you|the))\b"
    r".{0,300}?,(?= (?:[ABX]\b(?! and)|<\w+>(?![,)]| and| or)|the |it\b|you|we |i\b|this |that |my |let"
    r"|there ))"
)
_UNASSERTED = re.compile(
    r"\b(?:whether|if (?!you (?:\w+ ){0,2}(?:travel|go|head|fly|draw|look|start|compar|measur|mov)"
    r"|i (?:had|have|re))"
    r"|^is [AB]|^otherwise|for [AB] to (?:be|lie)|suppose that"
    r"|to (?:determine|find|figure|decide|see|know|tell|work out|check|calculate)\b(?! that)"
    r"|which (?:city |one |place |of [^,]{1,30} )(?:is|lies)"
    r"|(?:sure|say|know|tell|determine|see|ask\w*) which"
    r"|(?:(?:people|others|sites|some sources|everyone|students|friend|teacher) (?:\w+ ){0,2}"
    r"|(?:many|some|most) (?:would |might |may )?)"
    r"(?:think|assume|believe|say|claim|guess|expect|imagine|picture|suggest|answer|pick|list|put|call)"
    r"|(?:you|one)(?:'d| might| may| would| could) (?:\w+ )?(?:think|assume|expect|guess|say|imagine)"
    r"|(?:might|may|can|could) (?:\w+ )?(?:seem|appear|look|feel|sound)|(?:might|may) suggest|tempt\w+"
    r"|misconception|myth"
    r"|(?:often|commonly|widely|usually) (?:\w+ )?"
    r"(?:thought|assumed|believed|imagined|perceived|mistaken|considered|regarded|seen as)"
    r"|(?:first|initial) (?:instinct|thought|guess|answer|estimate|glance|impression)|at first"
    r"|intuiti\w+ (?:says|suggests|answer|guess)"
    r"|i (?:\w+ )?(?:thought|assumed)|i (?:earlier|previously|first|originally|initially) \w+"
    r"|was going to say"
    r"|(?:common|usual|obvious|wrong) (?:wrong )?(?:guess|answer|mistake|assumption)"
    r"|(?:can'?t|cannot|unable to|impossible to|hard to) (?:\w+ )?(?:say|tell|confirm|determine)|you asked"
    r"|(?:does not|doesn't) (?:\w+ )?mean|for example|for instance|such as)"
)
_DENIED = re.compile(
    r"(?:that|this|it|which)(?:'s| is| was| would be) (?:\w+ )?"
    r"(?:wrong|incorrect|false|too (?:low|high)|not (?:true|right|correct|the case)"
    r"|an? (?:\w+ )?(?:myth|misconception|mistake|error))(?! to)"
)
_SUPPOSITION = re.compile(r"(?:^|; |but |and )if (?:[AB]|it|the destination)\b")
# "If you meant the one in Maine, ..." answers another question; "if I must pick one, ..." answers this one.
OTHER_QUESTION = re.compile(
    r"for comparison\b|(?:if|had) (?:you|we|the question)\S* (?:\w+ ){0,2}"
    r"(?:meant?|ask\w*|want\w*|need|prefer|refer\w*|consider\w*|count\w*|allow\w*|cross|instead|plan\w*)\b"
)
_THIS_QUESTION = re.compile(
    r"if\b.*\b(?:(?:ha(?:d|ve)|forced|need) to (?:choose|pick|guess)|must|forced|pressed|required|restricted"
    r"|intercardinal|straight[- ]line|crow flies)"
)
_INTERJECTION = r", (?:however|though|in fact|of course|i (?:think|believe)|(?:perhaps |somewhat )?\w+ly),"
# Words between commas that would part a verb from its subject or its complement.
_PARENTHESIS = re.compile(
    rf"(?<=[ABX]), (?:{_CONCESSION}) [^,ABX]{{1,120}},(?= (?:[a-z]+s|would)\b)"
    rf"|{_INTERJECTION}(?= (?:is|lies|sits|has|would)\b)|(?:(?<= is)|(?<= and)){_INTERJECTION}|, though(?=,)"
)
_GUESS = re.compile(r"(?:\S+ ){0,3}\S+\?+|.*, (?:right|no|i think|maybe)\?+")


def _sentences(text: str) -> Iterator[str]:
    text = _LABEL_LINE.sub(lambda match: f"{match[1]}: " if match[1] else f"{match[2]} ", text)
    for match in _SENTENCE.finditer(_PARENTHESIS.sub("", _ABBREVIATION_DOT.sub(r"\1", text))):
        if (sentence := match[0].strip()).strip(".!?"):
            yield sentence


def _parts(sentence: str) -> Iterator[str]:
    for part in _JOINT.split(_INNER_THEREFORE.sub(rf"\1 {_INFERRED}", sentence)):
        if fronted := _FRONTED.match(part):
            yield fronted[0]
            yield part[fronted.end() + 1 :]
        else:
            yield part


def _weight(text: str, opener: re.Match[str], follows_reason: bool) -> Weight:
    final, unasserted = FINAL_CUE.search(text), _UNASSERTED.search(text)
    if final and not (unasserted and unasserted.start() < final.start()):
        return Weight.FINAL
    if unasserted:
        return Weight.NONE
    if opener["therefore"] or _INFERRED in text or ANSWER_CUE.search(text):
        return Weight.CONCLUDED
    if opener["concession"] or opener["reason"]:
        return Weight.IMPLIED
    return Weight.CONCLUDED if follows_reason else Weight.STATED


def split_clauses(text: str) -> list[Clause]:
    """The clauses in order. A question has no weight, unless it is a guess of a few words: "Reno?"."""
    clauses: list[Clause] = []
    for number, sentence in enumerate(_sentences(text)):
        is_question = sentence.endswith("?") and not _GUESS.fullmatch(sentence)
        is_open = is_question or bool(_SUPPOSITION.search(sentence))
        parts, follows_reason, ceiling = list(_parts(sentence)), False, Weight.FINAL
        for part in parts:
            opener = _OPENER.match(part)
            assert opener  # Every piece of the pattern is optional.
            body = part[opener.end() :].strip(" ,.!?")
            if clauses and _DENIED.match(body):
                clauses[-1] = replace(clauses[-1], weight=Weight.NONE)
            if is_forced := bool(_THIS_QUESTION.match(body)):
                ceiling = Weight.FINAL
            elif OTHER_QUESTION.match(body):
                ceiling = Weight.ASIDE
            weight = Weight.NONE if is_open else min(ceiling, _weight(body, opener, follows_reason))
            if (
                weight == Weight.IMPLIED
                and part is parts[-1]
                and number
                and not sentence.endswith((".", "!"))
            ):
                weight = Weight.NONE if text.endswith(sentence) else weight  # Cut off in mid-argument.
            corrects = bool(CORRECTION.search(part))
            clauses.append(Clause(body, weight, number, corrects, part is parts[0] and sentence[-1] in ".!?"))
            is_lead_in = bool(opener["therefore"]) and not body
            follows_reason = is_lead_in or is_forced or (bool(opener["reason"]) and part.endswith(","))
    return clauses
