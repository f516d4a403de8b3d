"""From the files that users have to sentences and word vectors."""
