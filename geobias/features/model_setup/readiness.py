"""Which providers are known to work. Having a key proves nothing: only a passed test does."""

import hashlib
import time
from dataclasses import dataclass

import streamlit as st

from geobias.features.model_setup.local_servers import serving_titles
from geobias.models.providers import PROVIDERS, Provider
from geobias.widgets.keys import session_keys
from geobias.widgets.once import last_start

_READY, _FAILED, _UNTESTED = "Ready to ask", "Failed when last tried", "Key not tested yet"
_RUNNING = "Found running"


@dataclass(frozen=True)
class _Trial:
    key_digest: bytes
    passed: bool
    at: float


def _trials() -> dict[str, _Trial]:
    """Each provider's latest trial in this session."""
    trials: dict[str, _Trial] = st.session_state.setdefault("connection_trials", {})
    return trials


def _key_digest(provider: Provider) -> bytes:
    return hashlib.sha256(provider.key(session_keys()).encode()).digest()


def record_trial(provider: Provider, *, passed: bool) -> None:
    """Remember how a request with the provider's present key went."""
    _trials()[provider.name] = _Trial(_key_digest(provider), passed, time.monotonic())


def _failed_a_run_since(provider: Provider, when: float) -> bool:
    last = last_start()
    problems = last.job.progress.problems if last.job and last.at > when else ()
    return any(problem.startswith(f"{provider.name}:") for problem in problems)


def _readiness(provider: Provider) -> str:
    """The provider's heading, or "" if it is not set up.

    A trial counts until the key changes, or the provider fails a later run of this session.
    """
    trial = _trials().get(provider.name)
    if trial is None or trial.key_digest != _key_digest(provider):
        return _UNTESTED if provider.key(session_keys()) else ""
    return _READY if trial.passed and not _failed_a_run_since(provider, trial.at) else _FAILED


def readiness_lines(local_models: list[str]) -> list[str]:
    """The page's headline, then what else there is to say. `local_models` need no download."""
    headings = {p.title: _readiness(p) for p in PROVIDERS.values() if p.hosted}
    headings |= {title: headings.get(title) or _RUNNING for title in serving_titles()}
    headings |= dict.fromkeys(local_models, _READY)
    lines = [
        f"{heading}: {names}"
        for heading in (_READY, _RUNNING, _FAILED, _UNTESTED)
        if (names := ", ".join(name for name in headings if headings[name] == heading))
    ]
    return lines or ["Download a model or add a key"]
