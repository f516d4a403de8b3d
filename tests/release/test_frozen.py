"""Scores and primary findings stay as version 0.1.0 at f0e0ed4 gave them."""

import pandas as pd
import pytest

from tests.release.frozen import FROZEN, NAMES, STUDIES, frozen_values


@pytest.mark.slow
@pytest.mark.parametrize("study", [*STUDIES, "compare"])
def test_a_study_keeps_its_values(study, tmp_path):
    frozen = pd.read_csv(FROZEN).fillna({"b": ""}).set_index(NAMES).loc[[study]]
    found = frozen_values(study, tmp_path).astype(dict.fromkeys(NAMES, "str")).set_index(NAMES)
    pd.testing.assert_frame_equal(found.sort_index(), frozen.sort_index(), rtol=1e-6, atol=1e-8)
