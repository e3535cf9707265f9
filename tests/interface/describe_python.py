"""Prints the Python package's public names and signatures. Importing would need PyTorch."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "bindings" / "python" / "gpujpeg"


def assigned(node):
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
    return [ast.unparse(target) for target in targets if target]


def describe(node, prefix):
    if isinstance(node, ast.FunctionDef):
        while node.args.kwonlyargs and is_private(node.args.kwonlyargs[-1].arg):
            del node.args.kwonlyargs[-1], node.args.kw_defaults[-1]
        yield f"{prefix}{node.name}({ast.unparse(node.args)})"
        names = {name for child in ast.walk(node) for name in assigned(child)}
        yield from (prefix + name[5:] for name in sorted(names) if name.startswith("self."))
    elif isinstance(node, ast.ClassDef):
        yield f"{prefix}{node.name}({', '.join(map(ast.unparse, node.bases))})"
        for member in node.body:
            yield from describe(member, f"{prefix}{node.name}.")
    else:
        yield from (prefix + name for name in assigned(node))


def is_private(line):
    name = line.partition("(")[0].rpartition(".")[2]
    return name.startswith("_") and not name.endswith("__")


modules = {path.stem: ast.parse(path.read_text()).body for path in PACKAGE.glob("*.py")}
named = {node.name: node for body in modules.values() for node in body if hasattr(node, "name")}
for module, prefix in ("__init__", "gpujpeg."), ("torch", "gpujpeg.torch."):
    (names,) = (node.value for node in modules[module] if assigned(node) == ["__all__"])
    for name in ast.literal_eval(names):
        print(*(line for line in describe(named[name], prefix) if not is_private(line)), sep="\n")
