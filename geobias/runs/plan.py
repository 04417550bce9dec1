"""Making a run, and changing its options. Everything is checked before anything is stored."""

from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa

from geobias.errors import GeobiasError, ModelError
from geobias.models.base import Settings
from geobias.models.batches import BatchModel
from geobias.models.providers import Keys, parse_model
from geobias.models.registry import adapter_of, open_model
from geobias.questions.prompts import find_prompt
from geobias.questions.question import Question
from geobias.runs.cost import has_price
from geobias.runs.options import RunOptions
from geobias.store.locks import lock_run
from geobias.store.runs import Condition, Origin, Run, create_run, run_conditions, settings_text, update_run
from geobias.studies.shortcuts import with_role
from geobias.studies.study import Item, Study

__all__ = ["RunOptions", "change_options", "check_run", "one_question", "plan_run", "require_planned"]

MAX_REPEATS = 100_000
MAX_REQUESTS = 10_000_000
_DEFAULT_SETTINGS, _DEFAULT_OPTIONS = Settings(), RunOptions()


def one_question(question: Question) -> Study:
    """The study of an `ask`."""
    return Study(question.title, (Item(question),))


def _check_size(questions: int, conditions: int, repeats: int) -> None:
    if not questions:
        raise GeobiasError("The study has no questions.")
    if not conditions:
        raise GeobiasError("Choose at least one model.")
    if not 1 <= repeats <= MAX_REPEATS:
        raise GeobiasError(f"Repeats (-n) must be from 1 to {MAX_REPEATS:,}, not {repeats:,}.")
    if (requests := questions * conditions * repeats) > MAX_REQUESTS:
        raise GeobiasError(f"That is {requests:,} requests, and a run holds at most {MAX_REQUESTS:,}.")


def _check_options(models: Collection[str], options: RunOptions) -> None:
    for model in models:
        if options.batch and not issubclass(adapter_of(parse_model(model).provider), BatchModel):
            raise ModelError(f"{model} has no batch API. --batch works with openai: and anthropic: models.")
    if options.max_cost is not None and (unpriced := [model for model in models if not has_price(model)]):
        raise ModelError(
            f"--max-cost cannot be kept, because the price of {', '.join(unpriced)} is unknown. "
            "Run that model without a cap, and limit it with -n."
        )


def check_run(
    study: Study,
    models: Sequence[str],
    prompts: Sequence[str] | None,
    repeats: int,
    settings: Settings,
    options: RunOptions,
    keys: Keys = None,
) -> tuple[list[str], list[str]]:
    """Raise if this run cannot be made. Gives its models and its prompts, each once."""
    models = list(dict.fromkeys(model.strip() for model in models))
    prompts = list(dict.fromkeys(find_prompt(prompt).name for prompt in prompts or [study.prompt]))
    _check_size(len(study.items), len(models) * len(prompts), repeats)
    for kind in dict.fromkeys(item.question.kind for item in study.items):
        for prompt in prompts:
            find_prompt(prompt).check(kind)
    for model in models:
        open_model(model, settings, keys)
    _check_options(models, options)
    return models, prompts


def plan_run(
    db: sa.Engine,
    study: Study,
    models: Sequence[str],
    prompts: Sequence[str] | None = None,
    repeats: int = 10,
    settings: Settings = _DEFAULT_SETTINGS,
    options: RunOptions = _DEFAULT_OPTIONS,
    origin: Origin = "run",
    name: str = "",
    keys: Keys = None,
) -> Run:
    """Store a run for `execute` to carry out. Contacts nobody. `prompts` defaults to the study's own."""
    models, prompts = check_run(study, models, prompts, repeats, settings, options, keys)
    stated = settings_text(settings.stated())
    conditions = [
        Condition(model, prompt, stated, "simulated" if parse_model(model).provider.simulated else "live")
        for model in models
        for prompt in prompts
    ]
    items = [with_role(item) for item in study.items]
    return create_run(
        db, study.name, origin, items, conditions, name=name, repeats=repeats, options=options.stored()
    )


def require_planned(run: Run) -> None:
    """Raise unless this is a run that asks models."""
    if not run.repeats:
        raise GeobiasError(f"Run {run.ref} holds answers collected elsewhere, so it has nothing to ask.")


def change_options(run: Run, **changes: Any) -> Run:
    """Change `RunOptions` of a stopped run, such as `max_cost`. None leaves an option as it is."""
    require_planned(run)
    options = RunOptions.of(run).but(**changes)
    if options == RunOptions.of(run):
        return run
    _check_options({condition.model for condition in run_conditions(run).values()}, options)
    with lock_run(run):
        return update_run(run, options=run.options | options.stored())
