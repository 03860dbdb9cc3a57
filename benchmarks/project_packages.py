"""Does project mode work on real packages, with their own tests? No model is called.

    python -m benchmarks.project_packages FOLDER

FOLDER holds source archives, as `pip download --no-deps --no-binary :all: NAME` saves them. Each is unpacked and
installed as editable into a virtual environment of its own, with uv. Exits 1 unless, in every package, the tests
pass as they are, a planted bug fails them, and the edit that undoes the bug is verified.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from redraft import Project, create_code_graph
from redraft.graphs.code.defects import defects
from redraft.graphs.code.project.edits import diff_of
from redraft.testing import ScriptedModel

COMMAND = "pytest -q -x"
PLANTS_TRIED = 10


def install(archive, folder, packages):
    shutil.unpack_archive(archive, folder)
    [root] = folder.iterdir()
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, ".venv"], cwd=root, check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--python", ".venv", "-e", ".", *packages], cwd=root, check=True)
    return root


def largest_module(root):
    name = root.name.rpartition("-")[0]
    files = [*root.glob(f"{name}/*.py"), *root.glob(f"src/{name}/*.py")]
    return max((path for path in files if not path.name.startswith("test_")), key=lambda path: path.stat().st_size)


def trial(root):
    """The package's tests, run outside Redraft, say which planted change is a bug."""
    file = largest_module(root)
    path, right = file.relative_to(root).as_posix(), file.read_text()
    project = Project(root, edit=path, test_command=COMMAND.removesuffix(" -x"))

    def judge(reply="unused", **inputs):
        graph = create_code_graph(ScriptedModel([reply]), project=project, critic=None, max_iterations=1)
        return graph.invoke({"task": "Make the tests pass.", **inputs})["reflection"]

    planted = [text for _, text in defects(right)]
    for wrong in random.Random(0).sample(planted, min(PLANTS_TRIED, len(planted))):
        file.write_text(wrong)
        if (
            subprocess.run(
                f"timeout 60 .venv/bin/python -B -m {COMMAND}", shell=True, cwd=root, capture_output=True
            ).returncode
            == 1
        ):
            break
    fixed = judge(f"````edit\n*** {path}\n{right}````")
    file.write_text(right)
    broken = judge(draft=diff_of(wrong, {path: right}))
    harmless = judge(draft=diff_of(f"{right}# A comment.", {path: right}))
    results = {
        "unchanged passes": harmless["status"] == "verified" and "passed before" in harmless["caveats"][0],
        "bug fails": any(finding["kind"] == "broke_tests" for finding in broken["findings"]),
        "fix verified": fixed["status"] == "verified" and not fixed["caveats"],
    }
    print(root.name, path, harmless["details"].get("tests"), results, flush=True)
    return all(results.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--install", nargs="+", default=["pytest", "freezegun"], help="What the tests import.")
    arguments = parser.parse_args()
    passed = []
    for archive in sorted(arguments.folder.glob("*.tar.gz")):
        with tempfile.TemporaryDirectory() as folder:
            passed.append(trial(install(archive, Path(folder), arguments.install)))
    sys.exit(0 if passed and all(passed) else 1)


if __name__ == "__main__":
    main()
