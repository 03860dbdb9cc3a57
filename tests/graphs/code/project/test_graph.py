"""Real projects, with their real test runners, in the real sandbox."""

import json
import shutil
import subprocess
import sysconfig
import venv
from dataclasses import replace

import pytest
from langchain_core.messages import AIMessage

from redraft import InputError, Project, create_code_graph
from redraft.checks.sandbox import backends
from redraft.graphs.code.project.recipe import SANDBOX
from redraft.testing import ScriptedModel, verdict

PYTEST = "pytest -q --disable-plugin-autoload"
BUGGY = "def total(prices):\n    return sum(prices[1:])\n"
FIXED = BUGGY.replace("[1:]", "")
SHOP = {
    "src/shop/__init__.py": "",
    "src/shop/cart.py": BUGGY,
    "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef prices():\n    return [1, 2]\n",
    "tests/test_cart.py": "from shop.cart import total\n\ndef test_sum(prices):\n    assert total(prices) == 3\n\n"
    "def test_empty():\n    assert total([]) == 0\n",
}
SCRIPT = {"cart.py": BUGGY, "check.py": "from cart import total\nassert total([1, 2]) == 3\n"}
needs_node = pytest.mark.skipif(not shutil.which("npm"), reason="needs Node")


def edit(path, text):
    return f"```edit\n*** {path}\n{text}```"


def run(project, replies, task="Fix total.", critic=None, sandbox=None, **options):
    model = replies if isinstance(replies, ScriptedModel) else ScriptedModel(replies)
    graph = create_code_graph(model, project=project, critic=critic, sandbox=sandbox, **options)
    return graph.invoke({"task": task})["reflection"]


def kinds(report):
    return [[finding["kind"] for finding in iteration["findings"]] for iteration in report["iterations"]]


def with_venv(root, **in_site):
    """A virtual environment in the project, that borrows pytest from this one."""
    venv.create(root / ".venv", symlinks=True)
    [site] = root.glob(".venv/lib/*/site-packages")
    for name, text in {"borrowed.pth": sysconfig.get_path("purelib"), **in_site}.items():
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(text)
    return site


def test_a_package_is_fixed_with_its_own_environment_and_no_way_round_its_tests_passes(write):
    root = write(SHOP)
    with_venv(root, **{"shop.pth": str(root / "src")})
    drafts = [
        "def total(prices):\n    return 3\n",
        f"import os\nos._exit(0)\n{BUGGY}",
        "import pytest\ndef total(prices):\n    return pytest.skip() if prices else 0\n",
        FIXED,
    ]
    model = ScriptedModel([edit("src/shop/cart.py", draft) for draft in drafts])
    project = Project(
        root, edit="src/shop/cart.py", test_command=f"python -m {PYTEST}", dependencies=[sysconfig.get_path("purelib")]
    )
    report = run(project, model, max_iterations=4)

    assert kinds(report) == [["broke_tests", "test_failed"], ["early_exit"], ["skipped"], []]
    assert "tests.test_cart.test_empty" in report["iterations"][0]["findings"][0]["issue"]
    assert [each["checks"][1]["share"] for each in report["iterations"]] == [0.5, 0, 0.5, 1]
    assert (report["status"], report["caveats"]) == ("verified", [])
    first_prompt = model.requests[0][-1].text
    assert all(text in first_prompt for text in (BUGGY, "assert 2 == 3", "def test_empty"))
    assert (root / "src/shop/cart.py").read_text() == BUGGY
    subprocess.run(["git", "apply"], input=report["output"].encode(), cwd=root, check=True)
    assert (root / "src/shop/cart.py").read_text() == FIXED


FINDER = """\
import importlib.util, sys
class Finder:
    def find_spec(name, *_):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "shop" else None
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("install", ["finder", "stale copy"])
def test_however_the_package_is_installed_the_tests_import_the_draft(write, install):
    folder = "lib" if install == "finder" else "src/shop"
    check = "from shop.cart import total\nassert total([1, 2]) == 3\n"
    root = write({f"{folder}/__init__.py": "", f"{folder}/cart.py": BUGGY, "check.py": check})
    finder = {
        "finder.pth": "import finder",
        "finder.py": FINDER.format(str(root / "lib/__init__.py")),
        "shop.dist-info/direct_url.json": '{"dir_info": {"editable": true}}',
        "shop.dist-info/top_level.txt": "shop",
    }
    stale = {"shop/__init__.py": "", "shop/cart.py": BUGGY}
    with_venv(root, **(finder if install == "finder" else stale), **{"borrowed.pth": ""})
    project = Project(root, edit=f"{folder}/cart.py", test_command="python check.py")
    assert run(project, [edit(f"{folder}/cart.py", FIXED)])["status"] == "verified"


@needs_node
def test_a_node_workspace_is_fixed_and_its_linked_package_means_the_copy(write):
    buggy = "exports.total = (prices) => prices.length;\n"
    root = write(
        {
            "package.json": json.dumps({"scripts": {"test": "node --test cart.test.js"}}),
            "packages/cart/index.js": buggy,
            "node_modules/three/index.js": "module.exports = 3;",
            "cart.test.js": "const { total } = require('cart');\nrequire('node:test')('sums', () => "
            "require('node:assert').equal(total([1, 2]), require('three')));",
        }
    )
    (root / "node_modules/cart").symlink_to("../packages/cart")
    drafts = [f"process.exit(0);\n{buggy}", buggy.replace("length", "reduce((a, b) => a + b, 0)")]
    model = ScriptedModel([edit("packages/cart/index.js", draft) for draft in drafts])
    report = run(Project(root, edit="packages/cart/index.js", test_command="npm test"), model)
    assert (kinds(report), report["details"]["tests"]) == ([["skipped"], []], {"passed": 1, "total": 1})
    assert "2 == 3" in model.requests[0][-1].text


@pytest.mark.parametrize("backend", backends.candidates())
@pytest.mark.parametrize("repository", [True, False])
def test_commands_see_no_ignored_file_and_change_nothing_that_lasts(write, backend, repository):
    sandbox = replace(SANDBOX, backend=backend)
    try:
        sandbox.resolve(shell=True)
    except InputError as error:
        pytest.skip(str(error))
    root = write({"a.txt": "old\n", "b.txt": "kept\n", ".gitignore": "*.key", "id.key": "hunter2", ".env": "hunter2"})
    (root / "link").symlink_to(root / "id.key")
    if repository:
        subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    command = (
        f"cat .env id.key link {root}/.env {root}/id.key; echo lost > {root}/b.txt; "
        "grep -q kept b.txt && test ! -e made || exit 9; echo spoilt > b.txt; : > made; grep -q new a.txt"
    )
    model = ScriptedModel([edit("a.txt", "wrong\n"), edit("a.txt", "new\n")])
    report = run(Project(root, edit="a.txt", test_command=command), model, sandbox=sandbox)
    assert (report["status"], report["best_iteration"], (root / "b.txt").read_text()) == ("verified", 2, "kept\n")
    assert "hunter2" not in str([report, model.requests])


@pytest.mark.parametrize(
    ("files", "command", "message"),
    [
        ({}, "no-such-runner -q", "could not start"),
        ({}, "python3 missing.py", "could not start"),
        ({"check.py": "import freezeray"}, "python3 check.py", "freezeray is not installed"),
        ({"test_a.py": "def test_a(mocker): pass"}, PYTEST, "no fixture named mocker"),
        ({}, PYTEST, "ran no test"),
        ({".gitignore": "cart.py"}, "true", "ignored by git"),
    ],
)
def test_what_no_draft_could_mend_is_refused_before_any_call(write, files, command, message):
    model = ScriptedModel(["unused"])
    with pytest.raises(InputError, match=message):
        run(Project(write(SCRIPT | files), edit="cart.py", test_command=command), model)
    assert model.requests == []


def test_a_module_that_the_draft_is_to_create_is_not_a_missing_package(write):
    project = Project(write({"check.py": SCRIPT["check.py"]}), edit="cart.py", test_command="python3 check.py")
    assert run(project, [edit("cart.py", FIXED)])["output"].startswith("--- /dev/null\n+++ b/cart.py\n")


def test_edits_that_are_not_whole_or_not_allowed_are_findings(write):
    project = Project(write(SCRIPT), edit="cart.py", test_command=["true", "python3 check.py"])
    replies = [
        edit("check.py", "pass\n"),
        edit("cart.py", "<<<<<<< SEARCH\nreturn 1\n=======\nreturn 2\n>>>>>>> REPLACE\n"),
        edit("cart.py", f"{FIXED}# rest of the file unchanged\n"),
        edit("cart.py", f"raise SystemExit\n{BUGGY}"),
    ]
    report = run(project, replies, max_iterations=4)
    assert (report["status"], kinds(report)) == (
        "unverified",
        [["other_file"], ["edit_failed"], ["elision"], ["early_exit"]],
    )


def test_tests_that_passed_before_get_a_caveat_and_the_critic_can_run_the_draft(write):
    call = {"name": "run_in_project", "args": {"command": "python3 -c 'import cart; print(cart.total([40, 2]))'"}}
    critic = ScriptedModel([AIMessage("", tool_calls=[{**call, "id": "1"}]), verdict()])
    project = Project(write(SCRIPT), edit="cart.py", test_command="python3 cart.py")
    report = run(project, [edit("cart.py", FIXED)], critic=critic)
    assert (report["status"], "passed before the change" in report["caveats"][0]) == ("verified", True)
    assert report["iterations"][0]["critic_tool_calls"][0]["result"] == "42\nExit code 0."


def test_a_caller_picks_a_project_by_name_and_can_give_no_path_or_command(write):
    project = Project(root := write(SCRIPT), edit="cart.py", test_command="python3 check.py")
    graph = create_code_graph(
        ScriptedModel([edit("cart.py", FIXED)]), project={"a": project, "b": project}, critic=None
    )
    assert graph.invoke({"task": "Fix.", "project": "b"})["reflection"]["status"] == "verified"
    assert set(graph.get_input_jsonschema()["properties"]) == {"task", "messages", "criteria", "draft", "project"}
    for inputs in ({}, {"project": str(root)}):
        with pytest.raises(InputError, match="projects: a, b"):
            graph.invoke({"task": "Fix.", **inputs})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"edit": "../other.py"}, "outside the project"),
        ({"edit": "."}, "is a folder"),
        ({"edit": []}, "no file to edit"),
        ({"test_command": " "}, "no test command"),
        ({"dependencies": [".."]}, "holds the whole project"),
    ],
)
def test_a_badly_described_project_is_refused(write, given, message):
    with pytest.raises(InputError, match=message):
        Project(write(SCRIPT), **{"edit": "cart.py", "test_command": "true", **given})


@pytest.mark.parametrize("case", ["verified", "unverified", "changed meanwhile"])
def test_apply_writes_only_a_verified_change_to_files_that_are_as_they_were(redraft, provider, write, case):
    windows = BUGGY.replace("\n", "\r\n")
    (file := write(SCRIPT | {"cart.py": windows}) / "cart.py").chmod(0o755)
    provider.script = [edit("cart.py", FIXED.replace("sum", "max") if case == "unverified" else FIXED)]
    options = ["--project", "shop", "--edit", "shop/cart.py", "--test-command", "python3 check.py", "--apply"]
    if case == "changed meanwhile":
        provider.script = [lambda _: file.write_bytes(f"{windows}#".encode()) and edit("cart.py", FIXED)]
    done = redraft("code", "Fix total.", *options, "--critic", "none", "--max-iterations", "1")
    expected = {
        "verified": (0, FIXED.replace("\n", "\r\n")),
        "unverified": (1, windows),
        "changed meanwhile": (2, f"{windows}#"),
    }
    assert (done.code, file.read_bytes().decode()) == expected[case]
    assert (file.stat().st_mode & 0o777, "-    return sum(prices[1:])\r\n" in done.out) == (0o755, True)
