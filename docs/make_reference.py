"""Writes docs/reference.md from the docstrings of the public names. `make reference` runs it."""

import re
from importlib import import_module
from pathlib import Path

import griffe

PUBLIC = ("redraft", "redraft.checks", "redraft.evaluation", "redraft.pages", "redraft.testing")
PAGE = Path(__file__).with_name("reference.md")
HEAD = """# API reference

This page lists the public names, apart from [the file readers](files.md).
`make reference` writes it from the docstrings.
Wherever a signature ends in `**options`, it takes [the options of every graph](#options)."""


def package():
    return griffe.load("redraft", search_paths=[PAGE.parents[1]], docstring_parser="google", allow_inspection=False)


def public(root):
    """Each public name with its definition, by module."""
    for module in PUBLIC:
        holder = root[module.partition(".")[2]] if "." in module else root
        yield module, {name: holder[name] for name in sorted(import_module(module).__all__, key=str.lower)}


def own_members(definition):
    return [member for name, member in definition.members.items() if name[0] != "_" and not member.is_imported]


def parameters(definition):
    typed_dict = definition.is_class and "__init__" not in definition.all_members
    return [] if definition.is_attribute or typed_dict else [p for p in definition.parameters if p.name != "self"]


def signature(definition):
    if not definition.is_function and not parameters(definition):
        return definition.name
    shown = []
    for parameter in parameters(definition):
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(parameter.kind.value, "")
        if parameter.kind.value == "keyword-only" and not any(each.startswith("*") for each in shown):
            shown.append("*")
        shown.append(stars + parameter.name + (f"={parameter.default}" if parameter.default and not stars else ""))
    return f"{definition.name}({', '.join(shown)})"


def flat(text):
    return " ".join(text.split())


def described(definition):
    for section in definition.docstring.parse(warnings=False) if definition.docstring else ():
        if section.kind.value == "text":
            yield section.value
        elif section.kind.value == "parameters":
            yield "\n".join(f"- `{each.name}`: {flat(each.description)}" for each in section.value)
        else:
            yield f"{section.kind.value.capitalize()}: {flat(' '.join(each.description for each in section.value))}"


def field(attribute):
    """Its docstring, or the description that Studio's form shows."""
    in_form = re.search(r"description=(['\"])(.*?)\1[,)]", str(attribute.annotation))
    text = attribute.docstring.value if attribute.docstring else in_form and in_form[2]
    return text and f"- `{attribute.name}`: {flat(text)}"


def entry(definition):
    yield f"### {definition.name}"
    if (called := signature(definition)) != definition.name:
        yield f"`{called}`"
    yield from described(definition)
    if definition.is_class:
        members = [member for base in (definition, *bases(definition)) for member in own_members(base)]
        yield "\n".join(filter(None, (field(member) for member in members if member.is_attribute)))
        for method in (member for member in members if member.is_function and member.docstring):
            yield f"#### `{signature(method)}`"
            yield from described(method)


def bases(definition):
    return definition.mro() if definition.name == "Options" else ()


def text():
    root = package()
    blocks = [HEAD, *(block.replace("###", "##") for block in entry(root["runtime.options.Options"]))]
    for module, definitions in public(root):
        blocks += [f"## `{module}`", *(block for definition in definitions.values() for block in entry(definition))]
    return "\n\n".join(filter(None, blocks)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
