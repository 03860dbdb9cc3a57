"""Finds the interpreters and installed packages that a project's commands need, and points imports at the copy."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from redraft.errors import InputError
from redraft.graphs.code.project.files import virtual_environments
from redraft.graphs.code.project.settings import Project

# No prefix is readable as a whole: it may be the project's root, or ~/.local.
_PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "Python", "share/zoneinfo", "share/nodejs")

# For the project's own interpreter, which may be old. It finds packages, and imports none.
_SURVEY = """\
import glob, importlib.util, json, os, site, sys
sites = site.getsitepackages() + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])
names, places = set(sys.argv[1:]), {}
for folder in sites:
    for origin in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "direct_url.json")):
        listing = os.path.join(os.path.dirname(origin), "top_level.txt")
        if json.load(open(origin)).get("dir_info", {}).get("editable") and os.path.exists(listing):
            names.update(open(listing).read().split())
for name in names:
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    for place in (spec.submodule_search_locations or [spec.origin]) if spec else ():
        if place and os.path.exists(place):
            places.setdefault(name, place)
prefixes = [sys.prefix, sys.base_prefix]
print(json.dumps({"prefixes": prefixes, "sites": sites, "path": sys.path, "places": places}))
"""


@dataclass
class Toolchain:
    """Every path is the user's own. The workspace replaces those inside the project with the copy's."""

    programs: list[Path] = field(default_factory=list)
    """The folders of `PATH`."""
    readable: list[Path] = field(default_factory=list)
    links: dict[str, Path] = field(default_factory=dict)
    """Dependencies that stand in the copy as links, by their path in the project."""
    import_folders: list[Path] = field(default_factory=list)
    import_links: dict[str, Path] = field(default_factory=dict)
    """Python packages that no folder on the path offers under their name."""


def find_toolchain(project: Project, names: Sequence[str]) -> Toolchain:
    """`names` are the project's files."""
    root, tools = project.root, Toolchain()
    environments = virtual_environments(root)
    search = [
        *(path / "bin" for path in environments[:1]),
        root / "node_modules/.bin",
        *map(Path, filter(os.path.isabs, os.get_exec_path())),
        Path(sys.executable).parent,
    ]
    words = [word for command in project.commands for word in re.findall(r"[\w./+@-]+", command)]
    named = [path for word in words if (path := _program(word, root, search))]
    tools.programs = [folder for folder in dict.fromkeys(search) if folder.is_dir()]

    manifests = [Path(name).parent for name in names if name.endswith("package.json")]
    for folder in dict.fromkeys([Path(), *manifests]):
        _add_node_modules(tools, root, folder / "node_modules")
    if manifests and (node := _program("node", root, search)):
        named.append(node)
    for path in [*environments, *project.needed]:
        tools.readable += _parts(path) if path in environments else [path, path.resolve()]
        if path.is_relative_to(root):
            tools.links[path.relative_to(root).as_posix()] = path
    for program in named:
        for path in (program, program.resolve()):
            if not path.is_relative_to(root):
                tools.readable += [path, *(_parts(path.parent.parent) if path.parent.name == "bin" else ())]

    if any(name.endswith(".py") for name in [*names, *project.editable]):
        beside = (path.parent / "python3" for path in named if _runs_python(path))
        python = next(filter(Path.exists, beside), None) or _program("python3", root, search)
        if python:
            _add_python(tools, python, project)
    tools.readable = [path for path in dict.fromkeys(tools.readable) if not root.is_relative_to(path)]
    return tools


def _program(word: str, root: Path, search: list[Path]) -> Path | None:
    found = shutil.which(root / word if "/" in word else word, path=os.pathsep.join(map(str, search)))
    return Path(os.path.normpath(found)) if found else None


def _runs_python(program: Path) -> bool:
    """Whether it is an interpreter, or a script that was installed beside one."""
    if program.name.startswith("python") or program.parent.name == "shims":
        return program.name.startswith(("python", "pytest"))
    with program.open("rb") as file:
        start = file.read(300)
    return start.startswith(b"#!") and b"python" in start


def _parts(prefix: Path) -> list[Path]:
    return [place / part for place in (prefix, prefix.resolve()) for part in _PREFIX_PARTS if (place / part).exists()]


def _add_node_modules(tools: Toolchain, root: Path, folder: Path) -> None:
    """Each package is linked by itself, since one of a workspace is a link into the project, and must mean the copy."""
    if not (root / folder).is_dir():
        return
    tools.readable += [root / folder, (root / folder).resolve()]
    for entry in (root / folder).iterdir():
        for package in entry.iterdir() if entry.name.startswith("@") and entry.is_dir() else [entry]:
            if package.name in (".cache", ".vite", ".vite-temp"):  # Tools write to these.
                continue
            tools.links[package.relative_to(root).as_posix()] = real = package.resolve()
            tools.readable += [] if real.is_relative_to(root) or not package.is_symlink() else [real]


def _add_python(tools: Toolchain, python: Path, project: Project) -> None:
    root, edited = project.root, dict(_packages(project))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    try:
        # From the project's folder, where a version manager looks for its setting.
        command = [str(python), "-B", "-c", f"import sys; sys.path = [p for p in sys.path if p]\n{_SURVEY}", *edited]
        done = subprocess.run(command, cwd=root, env=environment, capture_output=True, timeout=60, check=True)
        survey = json.loads(done.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        raise InputError(f"The interpreter {python} does not run. Rebuild the project's environment.") from None

    installed = [part for prefix in survey["prefixes"] for part in _parts(Path(prefix))]
    installed += [site for site in map(Path, survey["sites"]) if site.exists()]
    tools.readable += installed
    if python.parent in tools.programs and python.parent.name == "shims":  # They cannot run in the sandbox.
        tools.programs[tools.programs.index(python.parent)] = Path(survey["prefixes"][0], "bin")

    def is_source(path: Path) -> bool:
        return path.exists() and not any(map(path.is_relative_to, installed))

    places = {name: Path(place).resolve() for name, place in survey["places"].items()}
    for name, place in places.items():
        if name in edited and "-packages" in str(place) and not is_source(place):
            places[name] = edited[name]  # An installed copy of the project would hide the change.
    for folder in filter(is_source, (Path(entry).resolve() for entry in survey["path"])):
        if folder.is_relative_to(root):
            tools.import_folders.append(folder)
        else:  # Another project of the user's, of which only the code may be read.
            places |= {path.parent.name: path.parent for path in folder.glob("*/__init__.py")}
            places |= {path.stem: path for path in folder.glob("*.py")}
    for name, place in places.items():
        if not is_source(place):
            continue
        if place.is_relative_to(root) and place != root and place.name.partition(".")[0] == name:
            tools.import_folders.append(place.parent)
        else:
            tools.import_links[name if place.is_dir() else name + "".join(place.suffixes)] = place
            tools.readable += [] if place.is_relative_to(root) else [place]


def _packages(project: Project) -> Iterator[tuple[str, Path]]:
    """The top-level package or module of each Python file to edit."""
    for path in (project.root / name for name in project.editable if name.endswith(".py")):
        while path != project.root and (path.parent / "__init__.py").exists():
            path = path.parent
        yield path.name.removesuffix(".py"), path
