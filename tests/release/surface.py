"""What a program or a script can rely on: names, their arguments, commands and flags."""

import ast
import dataclasses
import dis
import inspect
from inspect import Parameter
from pathlib import Path

import typer

VALUE = ""
"""The description of whatever is not called: a constant, a field or a property."""


def public_names(module):
    """Each public name that a module defines or offers, members too, with its arguments."""
    body = ast.parse(Path(module.__file__).read_bytes()).body
    found = dict.fromkeys(getattr(module, "__all__", ()), VALUE)
    for name, node in _definitions(body):
        found[name] = _described(module, name, node)
        if isinstance(node, ast.ClassDef):
            cls = getattr(module, name)
            for member, inner in _definitions(node.body):
                found[f"{name}.{member}"] = _described(cls, member, inner)
            found |= {f"{name}.{a}": VALUE for a in _set_by_init(cls) if not a.startswith("_")}
    return found


def _definitions(body):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            special = node.name.endswith("__") and node.name not in ("__init__", "__post_init__")
            if special or not node.name.startswith("_"):
                yield node.name, node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = (n for target in targets for n in ast.walk(target) if isinstance(n, ast.Name))
            stored = (name.id for name in names if isinstance(name.ctx, ast.Store))
            yield from ((name, node) for name in stored if not name.startswith("_"))


def _described(owner, name, node):
    is_called = isinstance(node, ast.FunctionDef | ast.ClassDef) and callable(getattr(owner, name))
    if not is_called or (signature := signature_of(owner, name)) is None:
        return VALUE
    bare = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else 0)
        for p in signature.parameters.values()
    ]
    return str(inspect.Signature(bare)).replace("=0", "=")


def signature_of(owner, name):
    """As a caller sees it, so without `self`; None if Python cannot tell."""
    found = getattr(owner, name)
    if getattr(found, "_is_protocol", False):
        return None
    try:
        signature = inspect.signature(found)
    except (TypeError, ValueError):
        return None
    if inspect.isclass(owner) and inspect.isfunction(inspect.getattr_static(owner, name)):
        return signature.replace(parameters=list(signature.parameters.values())[1:])
    return signature


def _set_by_init(cls):
    init = vars(cls).get("__init__")
    if dataclasses.is_dataclass(cls) or not inspect.isfunction(init):
        return []
    return [step.argval for step in dis.get_instructions(init) if step.opname == "STORE_ATTR"]


def has(owner, name):
    """Also finds what only a class's instances have."""
    return hasattr(owner, name) or any(
        name in inspect.get_annotations(cls) or name in _set_by_init(cls)
        for cls in getattr(owner, "__mro__", ())
    )


def broken_call(released, signature):
    """Why a call that fitted the `released` description fails now; None if none does."""
    if signature is None:
        return "cannot be called"
    before = inspect.signature(eval(f"lambda {released[1:-1].replace('=', '=0')}: 0")).parameters
    now = signature.parameters
    rest = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    for place, old in enumerate(before.values()):
        new = now.get(old.name)
        if old.kind in rest:
            same = [p for p in now.values() if p.kind == old.kind]
            if not same or (old.kind == rest[0] and list(now).index(same[0].name) != place):
                return f"lost or moved {old}"
        elif new is None:
            return f"lost `{old.name}`"
        elif new.kind not in (old.kind, Parameter.POSITIONAL_OR_KEYWORD):
            return f"takes `{old.name}` only as {new.kind.description}"
        elif old.kind != Parameter.KEYWORD_ONLY and list(now).index(old.name) != place:
            return f"has `{old.name}` in another place"
        elif old.default is not old.empty and new.default is new.empty:
            return f"has no default for `{old.name}`"
    for new in now.values():
        if new.name not in before and new.default is new.empty and new.kind not in rest:
            return f"needs the new argument `{new.name}`"
    return None


def commands_of(app):
    """Each command's arguments by place and flags by name, with what they take."""

    def walk(command, words):
        for word, inner in getattr(command, "commands", {}).items():
            yield from walk(inner, [*words, word])
        if not hasattr(command, "commands"):
            arguments = [p for p in command.params if p.param_type_name == "argument"]
            found = {str(place): _takes(p) for place, p in enumerate(arguments, 1)}
            flags = [p for p in command.params if p not in arguments]
            found |= {name: _takes(p) for p in flags for name in (*p.opts, *p.secondary_opts)}
            yield " ".join(words), found

    return dict(walk(typer.main.get_command(app), []))


def _takes(parameter):
    many = parameter.multiple or parameter.nargs == -1
    takes = "nothing" if getattr(parameter, "is_flag", False) else "many" if many else "one"
    return f"required {takes}" if parameter.required else takes
