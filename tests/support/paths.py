from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
# The larger set of reference samples, where it lies beside the project.
SHARED = ROOT.parent / "shared"
