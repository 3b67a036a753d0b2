"""How long enabling the extension takes in the application that EIGHTCOUNT_BLENDER names, from a freshly built zip."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import row

ENABLE = """
import addon_utils, time
start = time.perf_counter()
addon_utils.enable("bl_ext.user_default.eightcount", default_set=True)
print("TOOK", time.perf_counter() - start)
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:

        def run(*line: str) -> str:
            environment = os.environ | {"BLENDER_USER_RESOURCES": folder, "PYTHONDONTWRITEBYTECODE": ""}
            return subprocess.run(line, env=environment, cwd=folder, capture_output=True, text=True, check=True).stdout

        blender = os.environ["EIGHTCOUNT_BLENDER"]
        extension = run(
            sys.executable, str(Path(__file__).resolve().parents[1] / "tools/build_extension.py"), "-o", folder
        )
        run(blender, "--command", "extension", "install-file", "-r", "user_default", "-e", extension.strip())
        # With factory settings it is installed, wheels and all, but nothing of it has been imported.
        times = [
            float(run(blender, "-b", "--factory-startup", "--python-expr", ENABLE).split("TOOK")[1].split()[0])
            for _ in range(5)
        ]
        row("Enabling, ms: the median and the worst of five", 1e3 * sorted(times)[2], 1e3 * max(times))
