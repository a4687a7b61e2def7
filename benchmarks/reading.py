"""How often a planted fault is read right, and how often a clean survey stops.

    python -m benchmarks.reading [FOLDER]

With a folder of CSV files, it instead counts those that stop to ask, with the first, the last and
the most varied numeric column as the response.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import regreport as rr
from tests.data.planted import FAULTS, clean_survey, is_read_right, planted

SEEDS = range(1000, 1100)


def asks(analysis):
    try:
        analysis.audit()
    except rr.RegreportError as error:
        return isinstance(error, rr.AmbiguousDataError)
    return False


def settles(survey):
    """In one rerun at the most."""
    try:
        return is_read_right(survey)
    except rr.AmbiguousDataError:
        return False


def simulated():
    for fault in FAULTS:
        right = sum(settles(planted(fault, seed)) for seed in SEEDS)
        print(f"{fault.__name__}: {right} of {len(SEEDS)} right")
    clean = [clean_survey(np.random.default_rng(seed)) for seed in range(10_000, 11_000)]
    print(f"clean: {sum(asks(survey.analysis()) for survey in clean)} of {len(clean)} stop")


def tables(folder):
    stops = []
    for path in sorted(Path(folder).glob("*.csv")):
        variety = pd.read_csv(path).select_dtypes("number").nunique()
        if len(variety := variety[variety > 2]):
            responses = (variety.index[0], variety.index[-1], variety.idxmax())
            stops.append([asks(rr.Analysis(path, response)) for response in responses])
    print(f"of {len(stops)} tables, these stop: {np.sum(stops, axis=0).tolist()}")


if __name__ == "__main__":
    tables(sys.argv[1]) if sys.argv[1:] else simulated()
