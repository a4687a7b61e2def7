"""From a wide grid, with a column per question and brand, to a row per respondent and brand.

The code says "brand" for whatever the placeholder stands for: `{brand}`, `{visit}`, `{product}`.
"""

from regreport.data.stacking.pairing import Pairing
from regreport.data.stacking.recognition import WideGrid, find_grids
from regreport.data.stacking.stacked import Stacked, stack

__all__ = ["Pairing", "Stacked", "WideGrid", "find_grids", "stack"]
