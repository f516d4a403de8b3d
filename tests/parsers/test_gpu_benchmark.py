import pytest

from benchmarks import gpu
from tests.parsers.encoders.support import make_encoder

SMALL = ["--device", "cpu", "--parsers", "biaffine", "--sentences", "40", "--shares", "1"]


@pytest.mark.slow
def test_the_gpu_benchmark_runs_with_the_cpu_as_its_device(capsys, tmp_path):
    assert gpu.main([*SMALL, "--seconds", "0", "--encoder", make_encoder(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert printed.count("| agrees |") == 2 and "set gpu_share = 1." in printed


def test_it_ends_in_time_and_does_not_pass_what_it_has_not_checked(capsys):
    assert gpu.main([*SMALL, "--minutes", "0"]) == 1
    assert "not measured" in capsys.readouterr().out
