import os
import subprocess
import sys

import pytest

from tests.support.hub import REPOSITORY, running_hub


@pytest.fixture
def hub(tmp_path):
    with running_hub() as hub:
        hub.env |= {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub" / "cache")}
        yield hub


def download(hub):
    code = f"from geobias.models.local import weights; weights.download_with_progress({REPOSITORY!r})"
    environment = {name: value for name, value in {**os.environ, **hub.env}.items() if value is not None}
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, encoding="utf-8"
    )


def test_the_size_comes_first_then_progress_then_never_a_request(hub):
    first = download(hub)
    assert first.returncode == 0, first.stderr
    assert first.stderr.startswith(f"Downloading {REPOSITORY} (3 MB)")
    assert "100%" in first.stderr
    assert not any("onnx" in path for path in hub.paths)
    hub.paths.clear()
    assert (download(hub).stderr, hub.paths) == ("", [])


def test_an_unknown_repository_is_named(hub, cli):
    result = cli("ask", "west", "Reno, NV", "Los Angeles", "-m", "hf:nobody/nothing", env=hub.env)
    assert result.returncode == 1
    assert "nobody/nothing" in result.stderr
    assert "no such model" in result.stderr


def test_downloads_go_under_geobias_home_unless_hugging_face_has_a_home(hub, home, tmp_path):
    download(hub)
    assert not (home / "models").exists()
    for name in ("HF_HOME", "HF_HUB_CACHE"):
        hub.env[name] = None
    hub.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    assert "Downloading" in download(hub).stderr
    assert list(home.glob("models/models--someone--tiny-chat/snapshots/*/model.safetensors"))
    assert not list(tmp_path.glob("cache/**/*.safetensors"))
    hub.env["HF_HOME"] = str(tmp_path / "another")
    assert download(hub).stderr == ""


def test_an_earlier_download_is_found_once_geobias_home_is_set(hub, tmp_path):
    hub.env |= dict.fromkeys(["HF_HOME", "HF_HUB_CACHE", "GEOBIAS_HOME"]) | {"XDG_CACHE_HOME": str(tmp_path)}
    download(hub)
    assert list(tmp_path.glob("huggingface/hub/models--someone--tiny-chat/snapshots/*/model.safetensors"))
    del hub.env["GEOBIAS_HOME"]
    assert download(hub).stderr == ""
