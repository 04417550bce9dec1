"""Adding models or repeats to a stored run. New repeats go on from the old ones' numbers, and so pool."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from geobias.arguments import whole_number
from geobias.errors import GeobiasError
from geobias.models.local.weights import download_models
from geobias.models.providers import Keys
from geobias.models.registry import open_model
from geobias.runs import background
from geobias.runs.background import Job
from geobias.runs.conditions import split_settings
from geobias.runs.cost import Estimate, Share, estimate_shares
from geobias.runs.labelling import checked_labels, label_models, run_labels
from geobias.runs.managing import require_fixed_plan, require_own
from geobias.runs.money import dollars
from geobias.runs.options import RunOptions
from geobias.runs.progress import stored_progress
from geobias.runs.spec import check_options, check_size, condition_of
from geobias.store import tables
from geobias.store.locks import RunBusyError, lock_run
from geobias.store.progress import Totals, totals
from geobias.store.runs import (
    Condition,
    Run,
    get_run,
    insert_conditions,
    run_conditions,
    run_study,
)
from geobias.studies.study import Study


@dataclass(frozen=True)
class Extension:
    """A checked addition to a run: `conditions` are new, and `repeats` is the new total.

    `estimate` is for what is added, on top of `known` conditions. `missing_cost` is the likely cost, in US
    dollars, of the answers that those still lack, or None if it is unknown.
    """

    run: Run
    known: int
    conditions: Sequence[Condition]
    repeats: int
    options: RunOptions
    labels: Mapping[str, str]
    estimate: Estimate
    missing_cost: float | None

    @property
    def models(self) -> list[str]:
        """The models to be added."""
        return list(dict.fromkeys(condition.model for condition in self.conditions))

    @property
    def sentence(self) -> str:
        """What is added, what it is likely to cost, and how that stands to the cap."""
        more = self.repeats - self.run.repeats
        repeats = f"{more:,} repeat{'s' * (more != 1)} ({self.repeats:,} in all)" if more else ""
        added = " and ".join(filter(None, (", ".join(self.models), repeats)))
        parts = [f"Adding {added} to run {self.run.ref}: {self.estimate.sentence}"]
        progress = stored_progress(self.run)
        if missing := progress.total - progress.done - progress.in_batches:
            price = f", for about {dollars(self.missing_cost)}" if self.missing_cost else ""
            parts.append(f"It also asks for the {missing:,} answers that the run still lacks{price}.")
        if (cap := self.options.max_cost) is not None:
            parts.append(f"The run has cost {dollars(progress.cost_usd)} of its cap of ${cap:g}.")
            if (progress.cost_usd or 0) + (self.estimate.cost_usd or 0) + (self.missing_cost or 0) > cap:
                parts.append("It is likely to stop there unless you raise the cap (--max-cost).")
        return " ".join(parts)


def _mean_cost(counted: Iterable[Totals]) -> float | None:
    priced = [one for one in counted if one.paid and not one.unpriced]
    return sum(one.cost_usd for one in priced) / sum(one.paid for one in priced) if priced else None


def _paid_shares(run: Run, batch: bool) -> list[tuple[Share, float]]:
    """Each of the run's conditions, at what its replies have cost, with the number of answers that it has.

    One that has none yet is priced like the same model's replies to the same prompt.
    """
    conditions, so_far, shares = run_conditions(run), totals(run), []
    alike = defaultdict(list)
    for key, one in conditions.items():
        alike[one.model, one.prompt].append(so_far[key])
    for key, one in conditions.items():
        each = _mean_cost([so_far[key]] if so_far[key].paid else alike[one.model, one.prompt])
        each = each if batch == RunOptions.of(run).batch else None
        shares.append(
            (Share(one.model, one.prompt, split_settings(one.settings), run.repeats, each), so_far[key].done)
        )
    return shares


def _missing_cost(study: Study, paid: Sequence[tuple[Share, float]], batch: bool) -> float | None:
    cost = 0.0
    for share, done in paid:
        if (lacking := 1 - done / (len(study.items) * share.repeats)) > 0:
            if (whole := estimate_shares(study, [share], batch).cost_usd) is None:
                return None
            cost += lacking * whole
    return cost


def plan_extension(
    run: Run,
    models: Sequence[str] = (),
    repeats: int | None = None,
    labels: Mapping[str, str] | None = None,
    keys: Keys = None,
    **changes: Any,
) -> Extension:
    """Check and price an addition; store nothing. A new model gets every prompt and variant of the run.

    `repeats` is the total, so that asking twice adds nothing twice. `changes` are fields of `RunOptions`.
    """
    require_own(run)
    run = get_run(run.db, run.id)
    require_fixed_plan(run, "extended")
    old, had, options = run_conditions(run), run_labels(run), RunOptions.of(run).updated(**changes)
    added = [model for model in dict.fromkeys(model.strip() for model in models) if model not in had]
    repeats = run.repeats if repeats is None else whole_number("repeats", repeats)
    if repeats < run.repeats or (repeats == run.repeats and not added):
        has = "those models and " * (bool(models) and not added) + f"{run.repeats:,} repeats"
        raise GeobiasError(
            f"Run {run.ref} already has {has}. Name another model, or give the repeats (-n) as a higher "
            f"total, such as {2 * run.repeats:,}."
        )
    asked = dict.fromkeys((one.prompt, one.settings) for one in old.values())
    new = [condition_of(model, prompt, settings) for model in added for prompt, settings in asked]
    study = run_study(run)
    check_size(len(study.items), len(old) + len(new), repeats)

    shares = [Share(one.model, one.prompt, split_settings(one.settings), repeats) for one in new]
    paid = _paid_shares(run, options.batch)
    shares += [share._replace(repeats=repeats - run.repeats) for share, _ in paid if repeats > run.repeats]
    for model, settings in dict.fromkeys((share.model, share.variant.settings) for share in shares):
        if settings.logprobs and options.batch:
            raise GeobiasError("Probabilities (--logprobs) cannot be asked for in batches (--batch).")
        open_model(model, settings, keys)
    check_options([*had, *added], options)
    labels = checked_labels(had | dict(labels or {}), [*had, *added])
    estimate = estimate_shares(study, shares, options.batch)
    return Extension(
        run, len(old), new, repeats, options, labels, estimate, _missing_cost(study, paid, options.batch)
    )


def store_extension(extension: Extension) -> Run:
    """Add to the run in one transaction. Refused if it is running, or has grown since the plan was made."""
    run = extension.run
    try:
        with lock_run(run) as connection:
            now = get_run(run.db, run.id)
            if (now.repeats, len(run_conditions(now))) != (run.repeats, extension.known):
                raise GeobiasError(f"Run {run.ref} has just been extended, so nothing more was added.")
            changes = {"repeats": extension.repeats, "options": now.options | asdict(extension.options)}
            with connection.begin():
                insert_conditions(connection, run, extension.conditions)
                connection.execute(tables.runs.update().where(tables.runs.c.id == run.id).values(changes))
    except RunBusyError:
        raise GeobiasError(f"Run {run.ref} is still running. Add to it once it has ended.") from None
    label_models(run, extension.labels)
    return get_run(run.db, run.id)


def extend_run(extension: Extension, keys: Keys = None) -> Job:
    """Store an addition, and return while it is asked in the background."""
    download_models(list(extension.estimate.by_model))
    return background.start(store_extension(extension), keys)
