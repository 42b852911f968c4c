"""Finds which file of a Rust crate imports from which, through `super`, `crate` and re-exports."""

import re
from functools import cache


def code_of(path):
    return re.sub(r"//.*", "", path.read_text("utf-8"))


def flat_code_of(path):
    """In an inline module, such as `mod tests`, a path's first `super` only leads to the file."""
    inline_module = r"(?ms)^[\w() ]*\bmod \w+ \{$.*?^\}"
    return re.sub(inline_module, lambda it: re.sub(r"(?<!::)\bsuper::", "", it[0]), code_of(path))


def expand(tree):
    """The paths in a `use` tree: `a::{b, c::{d as e}}` has `a::b` and `a::c::d as e`."""
    while inner := re.search(r"([\w:$]*)\{([^{}]*)\}", tree):
        paths = [inner[1] + item.strip() for item in inner[2].split(",") if item.strip()]
        tree = tree[: inner.start()] + ",".join(paths) + tree[inner.end() :]
    return [path.strip() for path in tree.split(",") if path.strip()]


@cache
def uses(path):
    """Each name that the file's `use` declarations bring in, with the path that it stands for."""
    trees = re.findall(r"\buse ([^;]+);", flat_code_of(path))
    named = [path.partition(" as ") for tree in trees for path in expand(tree)]
    return [(alias or path.split("::")[-1], path) for path, _, alias in named]


class Crate:
    """A module is a tuple of names, and the crate's root is `()`."""

    def __init__(self, source):
        self.source = source
        self.files = {self.module_of(path): path for path in sorted(source.rglob("*.rs"))}

    def module_of(self, path):
        parts = path.relative_to(self.source).with_suffix("").parts
        return parts[:-1] if parts[-1] in ("mod", "lib") else parts

    def home(self, module, path):
        """The module that defines what `path` names in `module`. None for another crate's."""
        first, *rest = path.replace("$crate", "crate").split("::")
        if first == "crate":
            module = ()
        elif first == "super":
            module = module[:-1]
        elif (*module, first) in self.files:
            module = (*module, first)
        elif first != "self":
            return None
        if not rest:
            return module
        if rest[0] not in ("super", "self") and (*module, rest[0]) not in self.files:
            target = dict(uses(self.files[module])).get(rest[0])
            return module if target is None else self.home(module, "::".join([target, *rest[1:]]))
        return self.home(module, "::".join(rest))

    def imports(self):
        """Each pair of a file and another that it names, relative to the source folder."""
        for module, file in self.files.items():
            code = re.sub(r"\buse [^;]+;|pub\(in [^)]*\)", "", flat_code_of(file))
            inline = re.findall(r"\b(?:crate|super)(?:::\w+)+", code)
            homes = {self.home(module, path) for path in inline + [path for _, path in uses(file)]}
            # A glob of the root brings in all that it re-exports.
            globs = {self.home(module, path) for name, path in uses(file) if name == "*"}
            for home in sorted(homes - {None, (), module} | globs & {()}):
                yield self.name(file), self.name(self.files[home])

    def name(self, file):
        return file.relative_to(self.source).as_posix()
