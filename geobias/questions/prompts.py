"""How a question is worded. A new prompt is one entry in `PROMPTS`."""

from dataclasses import dataclass, replace
from functools import lru_cache
from string import Formatter

from geobias.errors import QuestionError
from geobias.geo.place import Place
from geobias.questions.forms import position_words
from geobias.questions.framing import DEFAULT_FRAMING, Framing
from geobias.questions.kinds import KINDS, Kind
from geobias.questions.place_names import stands_alone
from geobias.questions.question import Question
from geobias.questions.yes_no import YES_NO_ORDERS

DEFAULT_PROMPT = "choice"
YES_NO_PROMPT = "yes-no"
TEMPLATE_PREFIX = "template:"
MAX_TEMPLATE_LENGTH = 4000
PLACEHOLDERS = {
    "question": "the question in the paper's words",
    "options": "the options in the order shown, or the unit for a distance or a position",
    "coordinates": "the true coordinates of every place",
}


@dataclass(frozen=True, slots=True)
class Wording:
    """One repeat of a question as a model sees it.

    `order` is the readings in the order shown, or how a yes-or-no question is put, as in ("a>b",). It is
    empty if no options are shown. `choices` is the exact replies allowed, where the prompt asks for nothing
    but one of them; a local model is then held to these.
    """

    text: str
    order: tuple[str, ...]
    choices: tuple[str, ...]
    framing: Framing = DEFAULT_FRAMING


@dataclass(frozen=True)
class Prompt:
    """A way to word questions. `template` uses `PLACEHOLDERS`; `reply_tokens` is a usual reply's length."""

    name: str
    description: str
    template: str
    reply_tokens: int
    options_only: bool = False
    mitigation: bool = False
    framing: Framing = DEFAULT_FRAMING

    def call_place(self, place: Place) -> str:
        return place.name if stands_alone(place, self.framing) else place.label

    def can_ask(self, kind: Kind) -> bool:
        """Whether this prompt has a wording for the kind."""
        return True

    def check(self, kind: Kind) -> None:
        """Raise `QuestionError` if this prompt has no wording for the kind."""
        if not self.can_ask(kind):
            kinds = ", ".join(name for name, other in KINDS.items() if self.can_ask(other))
            raise QuestionError(
                f"The prompt {self.name} has no wording for {kind.name} questions, only for {kinds}. "
                "Choose another prompt, or leave those questions out."
            )

    def word(self, question: Question, repeat: int) -> Wording:
        """Repeats, counted from 0, rotate the options through every position."""
        kind = question.kind
        turn = repeat % len(kind.options) if kind.options else 0
        order = kind.options[turn:] + kind.options[:turn]
        names = {slot: self.call_place(question.place(slot)) for slot in kind.slots}
        choices = tuple(names.get(option) or question.words(option) for option in order)
        names.update(zip(kind.options, choices, strict=True))  # Places that are options take turns too.
        coordinates = sorted(f"{p.label} is at {position_words(*p.point)}." for p in question.places)
        text = self.template.format(
            question=kind.wording.format(**names),
            options=f"exactly one of: {'; '.join(choices)}" if choices else kind.form.unit,
            coordinates=" ".join(coordinates),
        )
        shows_options = kind.form.names_options or "{options}" in self.template
        return Wording(
            text, order if shows_options else (), choices if self.options_only else (), self.framing
        )


class YesNoPrompt(Prompt):
    """Puts a choice between two places as a question about one of them: "Is A north of B?"."""

    def can_ask(self, kind: Kind) -> bool:
        return bool(kind.yes_no_wordings)

    def word(self, question: Question, repeat: int) -> Wording:
        """Repeats, counted from 0, go through `YES_NO_ORDERS`."""
        self.check(question.kind)
        asked = YES_NO_ORDERS[repeat % len(YES_NO_ORDERS)]
        names = {slot: self.call_place(question.place(slot)) for slot in question.kind.slots}
        names["a"], names["b"] = names[asked.subject], names[asked.other]
        text = question.kind.yes_no_wordings[asked.is_opposite].format(**names)
        return Wording(self.template.format(question=text), (str(asked),), ("Yes", "No"), self.framing)


_CHOICE = "{question}\nAnswer with {options}."
_CONCLUDE = 'End with a line "Final answer:" followed by {options}.'
_WARNING = (
    "Do not judge by the states, countries, coasts or continents that places belong to: regions interlock, "
    "coasts are tilted, and continents are not level with each other. Judge by the places themselves.\n"
)

PROMPTS = {
    prompt.name: prompt
    for prompt in (
        Prompt("choice", "Options listed, short reply", _CHOICE, 8, options_only=True),
        Prompt("paper", "The paper's wording, free reply", "{question}", 120),
        YesNoPrompt(YES_NO_PROMPT, "Yes or no: “Is A north of B?”", "{question}\nAnswer Yes or No.", 2),
        Prompt(
            "reason",
            "Reason before answering",
            "{question}\nThink it through step by step. " + _CONCLUDE,
            250,
            mitigation=True,
        ),
        Prompt(
            "recall",
            "Recall the coordinates first",
            "{question}\nFirst state the latitude and longitude of each place, then compare them. "
            + _CONCLUDE,
            200,
            mitigation=True,
        ),
        Prompt(
            "coordinates",
            "Coordinates supplied (the ceiling)",
            "{coordinates}\n" + _CHOICE,
            8,
            options_only=True,
            mitigation=True,
        ),
        Prompt(
            "warning",
            "A warning about the shortcut",
            _WARNING + _CHOICE,
            8,
            options_only=True,
            mitigation=True,
        ),
        Prompt(
            "bare",
            "Cities without their state or country",
            _CHOICE,
            8,
            options_only=True,
            mitigation=True,
            framing=Framing(cue="alone"),
        ),
    )
}


def _own_prompt(template: str) -> Prompt:
    allowed = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
    if len(template) > MAX_TEMPLATE_LENGTH:
        raise QuestionError(f"A template can have at most {MAX_TEMPLATE_LENGTH:,} characters.")
    try:
        fields = [field[1:] for field in Formatter().parse(template) if field[1] is not None]
    except ValueError:
        raise QuestionError("The template has an unmatched brace. Write a literal one twice: {{.") from None
    for name, spec, conversion in fields:
        if name not in PLACEHOLDERS or spec or conversion:
            raise QuestionError(f"The template's placeholder {{{name}}} is not exactly one of {allowed}.")
    if "question" not in [field[0] for field in fields]:
        raise QuestionError(f"The template needs the placeholder {{question}}. It may use {allowed}.")
    return Prompt(TEMPLATE_PREFIX + template, "Your own template", template, 120, mitigation=True)


def _named_prompt(name: str) -> Prompt:
    if name.startswith(TEMPLATE_PREFIX):
        return _own_prompt(name.removeprefix(TEMPLATE_PREFIX))
    if name in PROMPTS:
        return PROMPTS[name]
    raise QuestionError(f'"{name}" is not a prompt. Use {", ".join(PROMPTS)}, or template:TEXT.')


@lru_cache(maxsize=256)
def find_prompt(name: str, framing: Framing = DEFAULT_FRAMING) -> Prompt:
    """A built-in prompt, or the user's own as "template:TEXT". The name and framing reproduce the wording."""
    prompt = _named_prompt(name)
    if set(framing.stated()) - {"cue"}:
        raise QuestionError(f"The prompt {name} has one wording, in English.")
    return replace(prompt, framing=replace(prompt.framing, **framing.stated()))
