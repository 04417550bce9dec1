import pytest

from geobias.models.local.servers import LM_STUDIO_VARIABLE, find_servers
from tests.support.provider import DROP, LOGIN_PAGE, MODELS, Provider, Response, error


@pytest.fixture
def provider(monkeypatch):
    with Provider() as provider:
        for name, value in provider.env.items():
            monkeypatch.setenv(name, value)
        yield provider


def test_both_servers_list_their_models_and_get_no_key(provider):
    ollama, studio = find_servers()
    assert ollama.models == {name: f"ollama:{name}" for name in MODELS}
    assert studio.models["test-model"] == f"compat:test-model@{provider.url}/lmstudio/v1"
    assert sorted(seen.path for seen in provider.seen) == ["/lmstudio/v1/models", "/ollama/v1/models"]
    assert not any("authorization" in seen.headers for seen in provider.seen)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (Response(200, {"object": "list", "data": None}), "ollama pull"),
        (Response(200, {"data": [{"id": "nomic-embed-text:latest"}]}), "no chat model"),
        (Response(200, {"data": [{"id": 3}]}), "not as Ollama does"),
        (LOGIN_PAGE, "not as Ollama does"),
        (error(404), "not as Ollama does"),
        (error(401), "wants a key"),
        (DROP, "does not answer"),
    ],
)
def test_a_server_with_nothing_to_offer_says_why_and_leaves_the_other(provider, response, cause):
    provider.fault = lambda seen: response if "ollama" in seen.path else None
    ollama, studio = find_servers()
    assert (ollama.models, len(studio.models)) == ({}, len(MODELS))
    assert cause in ollama.problem


def test_a_bad_address_names_its_variable(provider, monkeypatch):
    monkeypatch.setenv(LM_STUDIO_VARIABLE, "not an address")
    assert find_servers()[1].problem.startswith(f"{LM_STUDIO_VARIABLE} is not a web address")
