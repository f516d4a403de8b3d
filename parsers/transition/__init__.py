"""The arc-standard parser of Chen and Manning (2014), as refined by Weiss et al. (2015)."""
