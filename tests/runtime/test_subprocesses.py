import subprocess
import sys
from pathlib import Path

import pytest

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


_LOWERED = """
import os
from pathlib import Path
from ls_partial_al._runtime.subprocesses import lower_priority

before = os.nice(0)
lower_priority()
print(os.nice(0) == min(19, before + 10), Path("/proc/self/autogroup").read_text().split()[-1])
"""


@pytest.mark.skipif(not Path("/proc/self/autogroup").exists(), reason="no autogroups here")
def test_a_worker_lowers_its_own_session_and_never_its_callers():
    ours = Path("/proc/self/autogroup").read_text().split()[-1]
    for is_own, expected in ((True, "10"), (False, ours)):
        command = [sys.executable, "-c", _LOWERED]
        said = subprocess.check_output(command, cwd=ROOT, text=True, start_new_session=is_own)
        assert said.split() == ["True", expected]
