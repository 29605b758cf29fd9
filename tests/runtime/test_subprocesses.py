import subprocess
import sys

from tests.support import ROOT

_CHILD = """
import os, stat, threading
from ls_partial_al._runtime.subprocesses import end_with_parent

end_with_parent()
print(stat.S_ISFIFO(os.fstat(0).st_mode), flush=True)
threading.Event().wait()
"""


def test_a_child_ends_with_its_parent_and_does_not_wait_for_that_on_standard_input():
    """On Windows, a library that looks at a standard input which is being read hangs."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", _CHILD], cwd=ROOT, text=True, **pipes) as child:
        assert child.stdout.readline() == "False\n"
        assert child.poll() is None
        child.stdin.close()
        assert child.wait(60) == 0
