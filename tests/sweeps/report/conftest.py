import pytest

from parsesweep.sweeps.report.formats.figure_writer import Drawn


@pytest.fixture(scope="module")
def quickly():
    """For the tests that look at no picture: none is drawn, and test samples are few."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("parsesweep.sweeps.report.build.draw", lambda figure: Drawn(b"", b""))
        patch.setattr("parsesweep.stats.inference.samples.DRAWS", 40)
        patch.setattr("parsesweep.stats.inference.samples.SIZE_DRAWS", 10)
        yield
