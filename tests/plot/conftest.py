import warnings

import pytest

from mfref import MfrefWarning


@pytest.fixture(autouse=True)
def no_unexpected_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error", MfrefWarning)
        yield


@pytest.fixture
def curves_of():
    """The labelled lines of a panel, as {label: (x, y)}."""
    return lambda axes: {line.get_label(): line.get_data() for line in axes.lines if line.get_label()[0] != "_"}


@pytest.fixture
def legends_of():
    """A figure's legends, as {title: texts}."""
    return lambda figure: {
        legend.get_title().get_text(): [text.get_text().replace("\xa0", " ") for text in legend.get_texts()]
        for legend in figure.legends
    }


@pytest.fixture
def caption_of():
    return lambda axes: " ".join(axes.get_title("left").split())
