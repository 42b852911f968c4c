"""Sphinx's settings for the site. Its sources are the repository's Markdown, where it lies."""

from pathlib import Path
from typing import Literal, get_origin

from docutils import nodes
from pygments.lexers import RustLexer, TextLexer
from sphinx import addnodes

import holdbook

SITE = Path(__file__).parent

project = html_title = "Holdbook"
release = holdbook.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

root_doc = "README"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "docs/**.md",
    "docs/site/**.rst",
    "bindings-wasm/README.md",
    "examples/*/README.md",
    "tests/scenarios/README.md",
]
exclude_patterns = [".*", "target", "node_modules", "**/node_modules"]
myst_heading_anchors = 6

# Docstrings put code in single backticks.
default_role = "literal"
add_module_names = False
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
napoleon_use_ivar = True
python_maximum_signature_line_length = 80
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["static", "node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False


def list_exports():
    """The directives for what `holdbook` generates from the core, by the page that shows them."""
    pages = {"values": "", "enums": "", "errors": ""}
    for name in sorted(holdbook.__all__):
        item = getattr(holdbook, name)
        module = getattr(item, "__module__", None)
        if module == "holdbook._generated.values":
            pages["values"] += f"\n.. autoclass:: holdbook.{name}\n   :no-members:\n"
        elif module == "holdbook._generated.errors":
            pages["errors"] += f"\n.. autoclass:: holdbook.{name}\n   :undoc-members:\n"
            pages["errors"] += "   :show-inheritance:\n"
        elif get_origin(item) is Literal:
            # The docstring of an alias is found only in the module that defines it.
            pages["enums"] += f"\n.. autodata:: holdbook._generated.values.{name}\n   :no-value:\n"
    return {f"docs/site/python/{page}": text for page, text in pages.items()}


def complete_page(app, page, source):
    """Adds the navigation here, since a git host would show its directives as text."""
    if page == root_doc:
        source[0] += "\n```{eval-rst}\n" + (SITE / "navigation.txt").read_text("utf-8") + "```\n"
    source[0] += list_exports().get(page, "")


def indent_list_items(app, kind, name, item, options, lines):
    """The core's comments are Markdown, where an item's later lines need no indentation."""
    in_list = False
    for index, line in enumerate(lines):
        in_list = line.startswith("- ") or (in_list and line != "")
        if in_list and not line.startswith(("- ", " ")):
            lines[index] = f"  {line}"


def unlink_folders(app, tree):
    """A git host can show a folder of the repository, and the site cannot."""
    here = Path(app.env.doc2path(app.env.docname)).parent
    for link in list(tree.findall(addnodes.pending_xref)):
        target = link["reftarget"]
        if link["reftype"] == "myst" and "/" in target and (here / target).is_dir():
            link.replace_self(link.children)


def draw_diagrams(app, page, template, context, tree):
    blocks = tree.findall(nodes.literal_block) if tree else []
    if any(block.get("language") == "mermaid" for block in blocks):
        app.add_js_file("mermaid.tiny.js", defer="defer")
        app.add_js_file("diagrams.js", defer="defer")


def setup(app):
    app.add_lexer("csv", TextLexer)
    app.add_lexer("mermaid", TextLexer)
    app.add_lexer("rust,ignore", RustLexer)
    app.connect("source-read", complete_page)
    app.connect("autodoc-process-docstring", indent_list_items)
    app.connect("doctree-read", unlink_folders)
    app.connect("html-page-context", draw_diagrams)
