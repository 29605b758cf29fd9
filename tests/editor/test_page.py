import subprocess
from pathlib import Path

from tests.editor.pictures import node


def test_the_pages_own_tests_pass():
    script = Path(__file__).with_name("page.test.mjs")
    done = subprocess.run([node(), "--test", script], capture_output=True, text=True)
    assert not done.returncode, done.stdout + done.stderr
