"""The sizes and effects that generated studies of groups assume."""

# A log-normal fit to the 87 speakers of UD Naija-NSC: sentences, and words per sentence.
LOG_SIZE_MEAN = (4.51, 2.72)
LOG_SIZE_SD = (0.58, 0.35)
LOG_SIZE_CORRELATION = -0.34
LOG_LENGTH_SD = 0.67
MALE_LENGTH_FACTOR = 1.09

# Assumed, in points of LAS. All but the first two are standard deviations.
SCORE = 80.0
LOSS_PER_DOUBLED_LENGTH = 4.0
AUTHOR = 3.0
AUTHOR_BY_SYSTEM = 0.7
TRAINING_SAMPLE = 0.5
SEED = 0.4
# Of a single word; over n words they shrink by the root of n.
WORD = 50.0
WORD_BY_SYSTEM = 25.0
WORD_BY_RUN = 25.0
STYLES = 8
"""Author x system effects are the likeness, in so many traits, of test and training authors."""
