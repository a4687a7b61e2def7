"""The Jupyter front end, which has four jobs.

`app` is the analysis by clicking, `magic` starts it from a cell, `lab` starts JupyterLab for it,
and `export` turns any notebook into a report.
"""

APP_KEY = "regreport"
"""Where, in an output's metadata, the app keeps its choices for itself and the exporters."""
