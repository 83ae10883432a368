"""The parts of speed.py: one module for each family of rows.

A family's docstring heads its table, and its `rows(bench)` asks for the measurements. Its other
functions are jobs, which `Bench` runs in new processes.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests" / "support"))  # generated inputs
