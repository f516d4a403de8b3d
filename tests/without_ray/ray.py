"""Stands in for Ray in the processes that a test without the mark `ray` starts."""

raise ImportError("A test that starts Ray needs @pytest.mark.ray, so that `make quick` skips it.")
