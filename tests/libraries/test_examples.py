"""Every model's example shows what it says, and no longer does once the model is taken away."""

import pytest

from checkyourself.libraries import loader
from tests.support.examples import is_shown, outcome_of, with_libraries


def _examples():
    for ecosystem in loader.ECOSYSTEMS:
        for file in sorted(loader.files_in(ecosystem)):
            yield ecosystem, file, loader.load(ecosystem, file)
    yield "npm", "distinctive", loader.by_shape(False)
    yield "npm", "loose", loader.by_shape(True)


@pytest.mark.parametrize(
    ("ecosystem", "library", "model"),
    [
        pytest.param(ecosystem, library, model, id=f"{ecosystem}/{file}:{number}")
        for ecosystem, file, library in _examples()
        for number, model in enumerate(library.models, 1)
    ],
)
def test_an_example_rests_on_its_model(ecosystem, library, model):
    shapes = [loader.by_shape(False), loader.by_shape(True)]
    # A package's model must not lean on a shape, nor a shape hide that it is gone.
    hidden = {} if library in shapes else dict.fromkeys(shapes, ())
    others = [other for other in library.models if other is not model]

    in_full = outcome_of(ecosystem, library.setup, model)
    with with_libraries(hidden):
        alone = outcome_of(ecosystem, library.setup, model)
    with with_libraries({**hidden, library: others}):
        without = outcome_of(ecosystem, library.setup, model)

    assert is_shown(model.shows, in_full), f"{model.example} shows {in_full}"
    assert is_shown(model.shows, alone), f"with no shapes, {model.example} shows {alone}"
    assert not is_shown(model.shows, without), f"{model.example} needs no model"
