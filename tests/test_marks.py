"""A test cannot start Ray and forget the mark that keeps it out of `make quick`."""

import subprocess
import sys

import pytest

from parsesweep.infra.cluster.session import ray_session


def test_a_command_of_an_unmarked_test_cannot_use_ray():
    done = subprocess.run([sys.executable, "-c", "import ray"], capture_output=True, text=True)
    assert done.returncode and "needs @pytest.mark.ray" in done.stderr


def test_an_unmarked_test_cannot_start_ray_itself():
    with pytest.raises(pytest.fail.Exception, match="needs @pytest"), ray_session(None, 1):
        pass
