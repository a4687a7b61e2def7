"""One real analysis, saved as a spec and rendered in every format."""

import pptx
import pytest

import regreport as rr
from regreport.render import SUFFIXES
from tests.render.specimen import LABELS, png


@pytest.fixture(scope="session")
def spec_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private-folder")
    rr.datasets.survey().head(300).to_csv(folder / "survey.csv", index=False)
    (folder / "logo.png").write_bytes(png().content)
    pptx.Presentation().save(folder / "client.pptx")
    report = {"logo": folder / "logo.png", "slide_template": folder / "client.pptx"}
    options = {"predictors": list(LABELS), "labels": LABELS, "weights": "weight", "resamples": 100}
    options |= {"report": report | {"date": "2024-03-09", "deck": "full"}}
    rr.Analysis(folder / "survey.csv", "recommend", **options).spec.save(folder / "spec.toml")
    return folder / "spec.toml"


@pytest.fixture(scope="session")
def analysis(spec_path):
    return rr.Analysis.from_spec(spec_path)


@pytest.fixture(scope="session")
def contents(analysis):
    return analysis.report().render(*SUFFIXES)
