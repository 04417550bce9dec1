"""Where a local model's files are, and getting them. A model id is a Hugging Face repository or a folder."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from geobias.errors import ModelError
from geobias.models.local.caches import model_caches

PREFIX = "hf:"
DEFAULT_MODEL = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"
SMALL_MODEL = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
TINY_MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
KNOWN_BYTES = {DEFAULT_MODEL: 3_426_200_000, SMALL_MODEL: 727_100_000, TINY_MODEL: 272_400_000}
"""Sizes that can be stated without asking the hub."""

_MOSTLY_GUESSES = (
    "A model this small mostly guesses. For a stronger one, set a provider's key or name ollama:ID."
)
ADAPTER_CONFIG = "adapter_config.json"
_EXTRAS = {"local": ("torch", "transformers"), "tune": ("torch", "transformers", "peft")}
# Repositories often hold the same weights again for other runtimes, and pickles can run code.
_WANTED = re.compile(r"(model[^/]*|adapter_model)\.safetensors|[^/]+\.(json|jinja|txt|model|tiktoken)")
_REPOSITORY = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def has_extra(extra: str = "local") -> bool:
    """Whether the packages of the `local` or `tune` extra are installed. Imports none of them."""
    return all(find_spec(package) for package in _EXTRAS[extra])


def require_extra(extra: str = "local") -> None:
    """Raise, saying what to install, if the extra is missing."""
    if not has_extra(extra):
        raise ModelError(
            f'This needs the "{extra}" extra, which is not installed. In the geobias folder, run: '
            f'pip install ".[{extra}]". Hosted and sim: models work without it.'
        )


def check_id(model_id: str) -> None:
    """Raise unless this is a model's folder, or could be a repository."""
    if folder := own_folder(model_id):
        if not _has_weights(folder):
            raise ModelError(f'The folder "{model_id}" holds no model or LoRA adapter in safetensors files.')
    elif not _REPOSITORY.fullmatch(model_id):
        raise ModelError(f'"{model_id}" is neither a folder nor a Hugging Face repository (OWNER/NAME).')


def own_folder(model_id: str) -> Path | None:
    """The folder that an id names, if it names one."""
    try:
        folder = Path(model_id).expanduser()
        return folder if model_id and folder.is_dir() else None
    except (OSError, RuntimeError):
        return None


def _has_weights(folder: Path) -> bool:
    if (folder / ADAPTER_CONFIG).exists():
        return (folder / "adapter_model.safetensors").exists()
    return (folder / "config.json").exists() and any(folder.glob("*.safetensors"))


def folder_of(model_id: str) -> Path | None:
    """The model's files on this machine, or None if some are still to download. Makes no request."""
    if folder := own_folder(model_id):
        return folder
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HFValidationError

    needed = ["model*.safetensors", "adapter_model.safetensors", "config.json", "tokenizer.json"]
    for cache in model_caches():
        with suppress(OSError, HFValidationError):
            found = snapshot_download(model_id, cache_dir=cache, local_files_only=True, allow_patterns=needed)
            if _has_weights(Path(found)):
                return Path(found)
    return None


def base_of(folder: Path) -> str | None:
    """The id of the model that a LoRA adapter was trained on; None if the folder is a whole model."""
    if not (folder / ADAPTER_CONFIG).exists():
        return None
    try:
        return str(json.loads((folder / ADAPTER_CONFIG).read_bytes())["base_model_name_or_path"])
    except (OSError, ValueError, KeyError, TypeError):
        raise ModelError(f"{folder / ADAPTER_CONFIG} does not name the adapter's base model.") from None


def missing_repository(model_id: str) -> str | None:
    """What must be downloaded next: the model itself, or an adapter's base. None once it is ready."""
    folder = folder_of(model_id)
    if folder is None:
        return model_id
    base = base_of(folder)
    return base if base and folder_of(base) is None else None


def size_words(size: float) -> str:
    """Bytes as "3.4 GB" or "270 MB"."""
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


@contextmanager
def _hub_errors(repository: str) -> Iterator[None]:
    from huggingface_hub.errors import GatedRepoError, HfHubHTTPError

    try:
        yield
    except GatedRepoError:
        raise ModelError(
            f"{repository} is gated: accept its terms on Hugging Face, then set HF_TOKEN."
        ) from None
    except ModelError:
        raise
    except Exception as error:  # The hub's client, its HTTP library and the disk share no base class.
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise ModelError(
                f'There is no folder "{repository}", and Hugging Face offers no such model. Check the name, '
                "or set HF_TOKEN for a private one."
            ) from None
        raise ModelError(
            f"{repository} could not be downloaded ({str(error).partition(chr(10))[0]}). Check the "
            "connection and the free disk space, and try again; sim: models need neither."
        ) from None


def _files(repository: str) -> dict[str, int]:
    from huggingface_hub import HfApi

    with _hub_errors(repository):
        listed = HfApi().model_info(repository, files_metadata=True, timeout=15).siblings or []
    files = {file.rfilename: file.size or 0 for file in listed if _WANTED.fullmatch(file.rfilename)}
    if not any(name.endswith(".safetensors") for name in files):
        raise ModelError(f"{repository} has no safetensors weights. Serve a GGUF model with ollama: instead.")
    return files


def download_size(repository: str) -> int:
    """Bytes to download. Asks the hub, except about the models that geobias offers."""
    return KNOWN_BYTES.get(PREFIX + repository) or sum(_files(repository).values())


def download(repository: str, on_bytes: Callable[[int], object]) -> None:
    """Download into the first of `model_caches`, calling `on_bytes` with the size of each piece."""
    from huggingface_hub import snapshot_download
    from tqdm import tqdm

    class Counter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            # The hub's client also keeps bars for files, and for bytes on the wire.
            self.counts_bytes = options.get("desc", "").startswith("Reconstructing")
            super().__init__(*args, **{**options, "file": io.StringIO()})

        def update(self, n: float | None = 1) -> None:
            if self.counts_bytes:
                on_bytes(int(n or 0))

    names = list(_files(repository))
    with _hub_errors(repository):
        snapshot_download(repository, cache_dir=model_caches()[0], allow_patterns=names, tqdm_class=Counter)
    if folder_of(repository) is None:
        raise ModelError(f"{repository} is not a model that transformers can load.")


def download_with_progress(model_id: str) -> None:
    """Download whatever the model lacks, stating the size first and showing progress, on stderr."""
    from tqdm import tqdm

    require_extra()
    check_id(model_id)
    while repository := missing_repository(model_id):
        size = download_size(repository)
        print(f"Downloading {repository} ({size_words(size)}), once only.", file=sys.stderr, flush=True)
        if PREFIX + repository == DEFAULT_MODEL:
            print(_MOSTLY_GUESSES, file=sys.stderr, flush=True)
        interval = 0.2 if sys.stderr.isatty() else 10
        with tqdm(total=size, unit="B", unit_scale=True, mininterval=interval) as bar:
            download(repository, bar.update)


def download_models(specs: list[str]) -> None:
    """Fetch the local models among these that are not here yet, saying their size first."""
    for spec in dict.fromkeys(specs):
        if spec.startswith(PREFIX):
            download_with_progress(spec.removeprefix(PREFIX))
