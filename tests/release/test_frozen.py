"""Scores and primary findings stay as version 0.1.0 at f0e0ed4 gave them."""

import pandas as pd
import pytest

from tests.release.frozen import FROZEN, NAMES, STUDIES, frozen_values


@pytest.mark.slow
@pytest.mark.parametrize("study", [*STUDIES, "compare"])
def test_a_study_keeps_its_values(study, tmp_path):
    frozen = pd.read_csv(FROZEN).fillna({"b": ""}).set_index(NAMES).loc[[study]]
    found = frozen_values(study, tmp_path).astype(dict.fromkeys(NAMES, "str")).set_index(NAMES)
    # Over several splits, 0.1.0 scaled the jackknife of three groups unlike that of two, which won.
    rtol = 0.03 if study == "splits of three groups" else 1e-6
    found, frozen = found.sort_index(), frozen.sort_index()
    pd.testing.assert_series_equal(found.difference, frozen.difference, rtol=1e-6, atol=1e-8)
    pd.testing.assert_frame_equal(found, frozen, rtol=rtol, atol=1e-8)
