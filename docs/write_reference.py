"""Writes commands.md and python.md from the code, here or in the folder given. `make docs` runs it."""

import ast
import inspect
import re
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import typer

import seadrift
from seadrift.cli import _HEADINGS, app

NOTICE = "<!-- Written by `make docs` from the code. Change the help or the docstring, not this page. -->"
WIDTH = 116

COMMANDS = """# Commands

`seadrift COMMAND --help` prints the same. [The manual](README.md) explains what the commands do.

- `-o` can be repeated, and its extension picks the [format](formats.md). With no `-o`, a short table is printed.
- An output replaces an older file of its name, but never an input. All of a run's files are written, or none.
- Times are ISO 8601 in UTC, and durations are like `10min`, `6h` or `2d`. Longitude comes first.
- A run in which only some tracks are unusable reports them and exits with 0. Bad input exits with 1 and a sentence,
  and a malformed command with 2."""

PYTHON = """# Python

These are the names of `import seadrift as sd`. Each [command](commands.md) is a thin call to one of the functions.
Bad input raises [`SeadriftError`](#seadrifterror). [Argument types](#argument-types) spells out the aliases."""


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def one_line(text):
    return " ".join(text.split())


def link(name):
    anchor = re.sub(r"[^\w -]", "", name.lower()).replace(" ", "-")
    return f"[{name}](#{anchor})"


def commands_page():
    commands = typer.main.get_command(app).commands
    records = {name: _records(command) for name, command in commands.items()}
    uses = Counter(record for each in records.values() for record in each)
    shared, sections = defaultdict(dict), []
    for name, command in commands.items():
        own, borrowed = [], defaultdict(list)
        for heading, words, meaning in records[name]:
            if heading and uses[heading, words, meaning] > 1:
                shared[heading][f"`{words}`"] = meaning
                borrowed[heading].append(f"`{re.search(r'--[a-z-]+', words)[0]}`")
            else:
                own.append([f"`{words}`", meaning])
        sections += [f"## {name}", inspect.cleandoc(command.help), table(["Argument or option", "Meaning"], own)]
        sections += ["\n".join(f"- {link(_title(key))}: {', '.join(names)}" for key, names in borrowed.items())]
    for heading, rows in shared.items():
        sections += [f"## {_title(heading)}", table(["Option", "Meaning"], rows.items())]
    summaries = [[link(name), command.help.partition("\n")[0]] for name, command in commands.items()]
    return _page(COMMANDS, table(["Command", "Does"], summaries), *sections)


def _title(heading):
    return f"Options: {heading.lower()}"


def _records(command):
    """The heading of its group, the words and the help of each parameter."""
    context, found = typer.Context(command), []
    for parameter in command.params:
        words, meaning = parameter.get_help_record(context)
        words = re.sub(r" <.*>$", "", words) if parameter.param_type_name == "argument" else words
        meaning = re.sub(r"\[(default|required|env var)(.*)\]$", lambda m: f"{m[1].capitalize()}{m[2]}.", meaning)
        found.append((_HEADINGS[command.name].get(parameter.name), words, one_line(meaning)))
    return found


def python_page():
    public = {name: getattr(seadrift, name) for name in sorted(seadrift.__all__, key=str.lower)}
    functions = {name: each for name, each in public.items() if not inspect.isclass(each)}
    classes = {name: each for name, each in public.items() if inspect.isclass(each)}
    sections = ["## Functions", ", ".join(map(link, functions))]
    for name, function in functions.items():
        node = _definition(function)
        sections += [f"### {name}", f"```text\n{_signature(node)}\n```", ast.get_docstring(node)]
    titles = {name: f"{name} class" if name.lower() in functions else name for name in classes}  # anchors ignore case
    sections += ["## Classes", ", ".join(map(link, titles.values()))]
    for name, kind in classes.items():
        sections += [f"### {titles[name]}", ast.get_docstring(_definition(kind)), _members(kind)]
    return _page(PYTHON, *sections, "## Argument types", _aliases(functions.values()))


@cache
def _body(module):
    return ast.parse(inspect.getsource(sys.modules[module])).body


def _definition(thing):
    """The last, since overloads come first. Source text keeps the aliases, which `inspect` would spell out."""
    found = [node for node in _body(thing.__module__) if getattr(node, "name", "") == thing.__name__][-1]
    for given in (node for node in ast.walk(found) if isinstance(node, ast.arguments)):
        for defaults in given.defaults, given.kw_defaults:
            defaults[:] = [_spelled_out(each, vars(sys.modules[thing.__module__])) for each in defaults]
    return found


def _spelled_out(default, names):
    return ast.Constant(names[default.id]) if isinstance(default, ast.Name) and default.id.isupper() else default


def _unquoted(node):
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ast.unparse(node)


def _signature(node, width=WIDTH):
    given = node.args
    missing = [None] * (len(given.args) - len(given.defaults))
    pairs = [*zip(given.args, [*missing, *given.defaults], strict=True)]
    parts = [_parameter(*pair) for pair in pairs if pair[0].arg not in ("self", "cls")]
    parts += [f"*{_parameter(given.vararg)}"] if given.vararg else ["*"] * bool(given.kwonlyargs)
    parts += map(_parameter, given.kwonlyargs, given.kw_defaults)
    parts += [f"**{_parameter(given.kwarg)}"] if given.kwarg else []
    result = f" -> {_unquoted(node.returns)}"
    if len(flat := f"{node.name}({', '.join(parts)}){result}") <= width:
        return flat
    return f"{node.name}(\n" + "".join(f"    {part},\n" for part in parts) + f"){result}"


def _parameter(node, default=None):
    return f"{node.arg}: {_unquoted(node.annotation)}" + (f" = {ast.unparse(default)}" if default else "")


def _members(kind):
    """Fields, and the methods that have a docstring, inherited ones too."""
    rows = {}
    for owner in reversed([each for each in kind.__mro__ if each.__module__.startswith("seadrift")]):
        body = _definition(owner).body
        for node, following in zip(body, [*body[1:], None], strict=True):
            if formats := re.match(r"\w*FORMATS\b", ast.unparse(node)):
                rows[formats[0]] = formats[0], " ".join(f"`{each}`" for each in getattr(kind, formats[0], ()))
            elif isinstance(node, ast.AnnAssign):
                about = _unquoted(following.value) if isinstance(following, ast.Expr) else ""
                rows[node.target.id] = f"{node.target.id}: {_unquoted(node.annotation)}", about
            elif isinstance(node, ast.FunctionDef) and (about := ast.get_docstring(node)):
                marks = " ".join(map(ast.unparse, node.decorator_list))
                words = f"{node.name}: {_unquoted(node.returns)}" if "property" in marks else _signature(node, 999)
                rows[node.name] = f"{kind.__name__}." * ("classmethod" in marks) + words, about
    shown = [[f"`{words}`", one_line(about)] for name, (words, about) in rows.items() if not name.startswith("_")]
    return table(["Member", "Meaning"], shown) if shown else ""


def _aliases(functions):
    arguments = [node for each in functions for node in ast.walk(_definition(each).args) if isinstance(node, ast.arg)]
    used = set(re.findall(r"\w+", " ".join(_unquoted(node.annotation) for node in arguments))) - set(seadrift.__all__)
    rows = {}
    for node in (node for name in sorted(sys.modules) if name.startswith("seadrift.") for node in _body(name)):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            rows[ast.unparse(target)] = node.value and f"`{_unquoted(node.value)}`"
        elif isinstance(node, ast.ClassDef) and "TypedDict" in map(ast.unparse, node.bases):
            keys = [f"`{ast.unparse(each)}`" for each in node.body if isinstance(each, ast.AnnAssign)]
            rows[node.name] = f"The keywords {', '.join(keys)}"
    return table(["Name", "Is"], [[f"`{name}`", rows[name]] for name in sorted(used & set(rows))])


def _page(*sections):
    return "\n\n".join([NOTICE, *filter(None, sections)]) + "\n"


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    for name, page in ("commands.md", commands_page), ("python.md", python_page):
        (folder / name).write_text(page(), encoding="utf-8")
