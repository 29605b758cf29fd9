"""Every public name has an example, and the example runs."""

import doctest
import shutil

import pytest

import ls_partial_al
from tests.support import ROOT


@pytest.mark.parametrize("name", sorted(set(ls_partial_al.__all__) - {"UserError", "__version__"}))
def test_a_public_name_has_an_example_that_runs(name, tiny_encoder, tmp_path, monkeypatch):
    """Examples run in a folder that holds a trained `model` and a pretrained `encoder`."""
    shutil.copytree(ROOT / "tests/stored/format-1/campaign/models/1", tmp_path / "model")
    shutil.copytree(tiny_encoder, tmp_path / "encoder")
    monkeypatch.chdir(tmp_path)
    runner, report = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS), []
    # With no globals, an example has to import what it uses, as its reader will.
    for docstring in doctest.DocTestFinder().find(getattr(ls_partial_al, name), name, globs={}):
        runner.run(docstring, out=report.append)
    assert runner.tries, f"{name} has no example"
    assert not runner.failures, "".join(report)
