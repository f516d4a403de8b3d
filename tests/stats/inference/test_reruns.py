import pytest
from scipy import stats

from parsesweep.stats.inference.reruns import paired_shifts, shifts


def test_the_shift_of_one_cell_is_students_t_test():
    before, after = [80.1, 80.7, 79.9], [81.0, 81.3, 80.6]
    assert shifts([(before, after)])[0].p == pytest.approx(stats.ttest_ind(after, before).pvalue)
    paired = paired_shifts([(before, after)])[0]
    assert paired.p == pytest.approx(stats.ttest_rel(after, before).pvalue)
