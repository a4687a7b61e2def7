"""Each kind of result, written once for every model."""
