"""`hf:` models, run in this process. PyTorch is imported only when one is loaded."""

from geobias.models.local.model import LocalModel
from geobias.models.local.weights import DEFAULT_MODEL, SMALL_MODEL

__all__ = ["DEFAULT_MODEL", "SMALL_MODEL", "LocalModel"]
