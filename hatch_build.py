"""Build hook that gives a wheel the same imports as the checkout."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class RootModule(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install must get no copy: it would hide the checkout.
        if version == "standard":
            build_data["force_include"]["parsesweep.py"] = (
                "__init__.py"  # `sources` adds the folder
            )
