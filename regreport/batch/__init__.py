"""Unattended rendering: a report for each segment or data file, in parallel."""

from regreport.batch.run import Outcome, render
from regreport.batch.workers import WorkerError
from regreport.errors import StrictError

__all__ = ["Outcome", "StrictError", "WorkerError", "render"]
