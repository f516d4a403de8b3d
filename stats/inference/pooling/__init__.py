"""Many estimates at once: their family, their mean over treebanks, and shifts between reruns."""
