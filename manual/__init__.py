"""Makes the manual's pictures and generated pages. `make docs` runs it."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PHOTOS = ROOT / "manual" / "photos"
