"""The core runs on a bare GPU node: it imports no web server, and nothing of Label Studio."""

import sys

import grimp

# Every other package of ours is part of the core.
OUTSIDE_THE_CORE = {
    "__main__",
    "_cli",
    "_demo",
    "_editor",
    "_labelstudio",
    "_llm",
    "_server",
    "_shipping",
    "ml_backend",
}
ALLOWED = {
    "charset_normalizer",  # only for a file that is not UTF-8
    "filelock",
    "huggingface_hub",  # comes with transformers
    "markdown_it",  # only for a campaign with guidelines
    "matplotlib",
    "numpy",
    "openpyxl",  # only for a workbook
    "regex",
    "safetensors",
    "scipy",
    "sentencex",
    "sklearn",
    "tokenizers",  # comes with transformers
    "tomlkit",  # only to change labels
    "torch",
    "tqdm",
    "transformers",
    "yaml",  # comes with transformers
}
# Each optional extra, and the one module that may import it.
EXTRAS = {"ray": "ls_partial_al._learning.cluster", "spacy": "ls_partial_al._formats.spacy"}


def test_the_core_imports_only_the_allowed_packages():
    graph = grimp.build_graph("ls_partial_al", include_external_packages=True, cache_dir=None)
    ours = {"ls_partial_al", *graph.find_descendants("ls_partial_al")}
    core = {module for module in ours if OUTSIDE_THE_CORE.isdisjoint(module.split(".")[1:2])}
    imports = {(m, other) for m in core for other in graph.find_modules_directly_imported_by(m)}
    assert ("ls_partial_al._learning.model", "torch") in imports
    known = core | ALLOWED | sys.stdlib_module_names
    assert not {(m, other) for m, other in imports if other not in known and EXTRAS.get(other) != m}
