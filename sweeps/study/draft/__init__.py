"""The steps by which `init` drafts a study from a corpus."""
