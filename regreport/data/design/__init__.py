"""From a codebook to coded rows and the facts of the audit."""

from regreport.data.design.building import build_design
from regreport.data.design.coded import Design, Parent

__all__ = ["Design", "Parent", "build_design"]
