"""`Hardware` has moved up a folder."""

from ..hardware import Hardware

__all__ = ["Hardware"]
