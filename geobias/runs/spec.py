"""The one description of a run, for the library, the commands and the pages."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import cycle, islice, product
from typing import Any

from geobias.errors import GeobiasError, ModelError
from geobias.models.base import Settings
from geobias.models.batches import BatchModel
from geobias.models.providers import Keys, parse_model
from geobias.models.registry import adapter_of, default_model, open_model
from geobias.questions.prompts import find_prompt
from geobias.questions.question import Question
from geobias.runs.cost import Estimate, estimate, has_price
from geobias.runs.options import RunOptions
from geobias.store.runs import Origin
from geobias.studies.study import Item, Study

MAX_REPEATS = 100_000
MAX_REQUESTS = 10_000_000

Names = str | Sequence[str]


def as_list(names: Names | None) -> list[str]:
    """One name, several or none, as a list."""
    return [names] if isinstance(names, str) else list(names or ())


def check_options(models: Collection[str], options: RunOptions) -> None:
    """Raise if a model cannot be sent in batches or kept under a cap, as the options ask."""
    for model in models:
        if options.batch and not issubclass(adapter_of(parse_model(model).provider), BatchModel):
            raise ModelError(
                f"{model} has no batch API. Only openai: and anthropic: models can be sent as a batch. "
                'Turn off "Send as a batch" (--batch), or choose another model.'
            )
    if options.max_cost is not None and (unpriced := [model for model in models if not has_price(model)]):
        raise ModelError(
            f"The cost cap (--max-cost) cannot be kept: the price of {', '.join(unpriced)} is unknown. "
            "Run that model without a cap, and limit its repeats (-n)."
        )


def check_logprobs(study: Study, prompts: Collection[str], options: RunOptions) -> None:
    """Raise unless every question is asked directly, for nothing but one of its options."""
    if options.batch:
        raise ModelError("Probabilities (--logprobs) cannot be asked for in batches. Turn one of them off.")
    for question, prompt in product({i.question.kind: i.question for i in study.items}.values(), prompts):
        if not find_prompt(prompt).word(question, 0).choices:
            raise ModelError(
                "Probabilities (--logprobs) need a reply that is just one of some options, and the prompt "
                f'"{find_prompt(prompt).description}" gets a free reply to a {question.kind.name} question. '
                "Use the prompt choice or yes-no on questions with options, or turn probabilities off."
            )


@dataclass(frozen=True)
class RunSpec:
    """A study × models × prompts × repeats. With no prompts, the study's own is used.

    `attachments` is JSON that a feature keeps with the run; it is stored beside the options.
    With `most_questions`, the study is only the first round: the feature's `next_round` adds to it, until it
    has no more to ask or the run holds that many.
    """

    study: Study
    models: Sequence[str] = ()
    prompts: Sequence[str] | None = None
    repeats: int = 10
    settings: Settings = field(default_factory=Settings)
    options: RunOptions = field(default_factory=RunOptions)
    name: str = ""
    origin: Origin = "run"
    attachments: dict[str, Any] = field(default_factory=dict)
    most_questions: int = 0

    @classmethod
    def of(
        cls,
        asked: Study | Question,
        models: Names | None = None,
        prompts: Names | None = None,
        repeats: int = 10,
        name: str = "",
        **choices: Any,
    ) -> "RunSpec":
        """A run of a study or of one question, by default on the default model.

        `choices` are fields of `Settings` and `RunOptions`.
        """
        settings = Settings(**{f.name: choices.pop(f.name) for f in fields(Settings) if f.name in choices})
        study = asked if isinstance(asked, Study) else Study(asked.title, (Item(asked),))
        origin: Origin = "run" if study is asked else "ask"
        options = RunOptions().updated(**choices)
        chosen = as_list(models) or [default_model()]
        return cls(study, chosen, as_list(prompts), repeats, settings, options, name, origin)

    def checked(self, keys: Keys = None) -> "RunSpec":
        """This run with its models and prompts each named once. Raises if it cannot be made."""
        models = list(dict.fromkeys(model.strip() for model in self.models))
        prompts = list(dict.fromkeys(find_prompt(p).name for p in self.prompts or [self.study.prompt]))
        if not self.study.items:
            raise GeobiasError("The study has no questions.")
        if not models:
            raise GeobiasError("Choose at least one model.")
        if not 1 <= self.repeats <= MAX_REPEATS:
            raise GeobiasError(f"Repeats (-n) must be from 1 to {MAX_REPEATS:,}, not {self.repeats:,}.")
        if (requests := len(self.study.items) * len(models) * len(prompts) * self.repeats) > MAX_REQUESTS:
            raise GeobiasError(f"That is {requests:,} requests, and a run holds at most {MAX_REQUESTS:,}.")
        for kind, prompt in product({item.question.kind: None for item in self.study.items}, prompts):
            find_prompt(prompt).check(kind)
        if self.settings.logprobs:
            check_logprobs(self.study, prompts, self.options)
        for model in models:
            open_model(model, self.settings, keys)
        check_options(models, self.options)
        return replace(self, models=models, prompts=prompts)

    def estimate(self) -> Estimate:
        """The run's size and likely cost. Later rounds are counted in full, and priced like the first."""
        study = self.study
        if self.most_questions:
            study = replace(study, items=tuple(islice(cycle(study.items), self.most_questions)))
        return estimate(study, self.models, self.prompts, self.repeats, self.settings, self.options.batch)
