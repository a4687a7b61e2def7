"""The sampling design, and the variances, tests and resamples that follow from it."""
