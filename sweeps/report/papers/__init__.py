"""Results laid out as the two papers have them, and beside their figures."""
