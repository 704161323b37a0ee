"""Read a dog's body from a camera.

    dogs = mmrgbtdog.Predictor()("rex.jpg")

Each command has a function here, and each kind of result a reader: see `dir(mmrgbtdog)` and docs/api.md.
`import mmrgbtdog.mm` registers the MMPose plugin.
"""

# Python runs this file at every start, for the stand-ins, so it imports nothing until a name is asked for.

__version__ = "0.3.0"


def _homes() -> dict[str, str]:
    """The module of each public name. They are listed once, in the stub that editors and mypy read."""
    import ast

    with open(f"{__path__[0]}/__init__.pyi", encoding="utf-8") as stub:
        imports = [line for line in ast.parse(stub.read()).body if isinstance(line, ast.ImportFrom)]
    return {alias.name: str(line.module) for line in imports for alias in line.names}


def __getattr__(name: str) -> object:
    from importlib import import_module

    homes = _homes()
    if name == "__all__":
        return sorted(homes)
    if name not in homes:
        raise AttributeError(f"module 'mmrgbtdog' has no attribute {name!r}")
    try:
        globals()[name] = getattr(import_module(homes[name]), name)
    except ModuleNotFoundError as error:
        from mmrgbtdog.errors import explain

        raise ModuleNotFoundError(explain(error), name=error.name) from error
    return globals()[name]


def __dir__() -> list[str]:
    return sorted([*_homes(), "__version__"])
