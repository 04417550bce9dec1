"""Downloads that go on while a page is redrawn, left or closed."""

import threading

from geobias.errors import ModelError
from geobias.models.local.weights import download

_lock = threading.Lock()
_downloads: dict[str, "Download"] = {}


class Download(threading.Thread):
    """`done` and `size` are in bytes; `error` says why it stopped short."""

    def __init__(self, repository: str, size: int) -> None:
        super().__init__(name="geobias-download", daemon=True)
        self.repository, self.size, self.done, self.error = repository, size, 0, ""

    def _count(self, size: int) -> None:
        self.done += size

    def run(self) -> None:
        try:
            download(self.repository, self._count)
        except ModelError as error:
            self.error = str(error)


def download_of(repository: str) -> Download | None:
    """The latest download of a repository in this process."""
    return _downloads.get(repository)


def start_download(repository: str, size: int) -> None:
    """Start downloading, unless that is under way."""
    with _lock:
        if repository not in _downloads or not _downloads[repository].is_alive():
            _downloads[repository] = Download(repository, size)
            _downloads[repository].start()
