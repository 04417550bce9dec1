"""A cue that changes no question would be paid for twice, and would seem to have no effect."""

import pytest

import geobias


@pytest.mark.parametrize(
    ("places", "prompt", "cause"),
    [
        (("Munich", "Toronto"), "bare", "always names cities alone"),
        (("P@0,0", "Q@1,1"), "choice", "no place here"),
    ],
)
def test_cues_that_would_send_the_same_text_are_refused(places, prompt, cause):
    with pytest.raises(geobias.GeobiasError, match=cause):
        geobias.ask("north", *places, models="sim:exact", prompts=prompt, cue="all")
