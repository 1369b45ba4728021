"""Write the generated pages and the config schema, and then, unless told `pages`, the pictures."""

import sys
import tempfile
from pathlib import Path

from manual import ROOT, results, stages
from manual.pages import GENERATED

for path, content in GENERATED.items():
    (ROOT / path).write_text(content(), encoding="utf-8")
if sys.argv[1:] != ["pages"]:
    stages.draw()
    with tempfile.TemporaryDirectory() as work:
        results.draw(Path(work))
