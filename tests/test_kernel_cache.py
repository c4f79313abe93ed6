import subprocess
import sys

KERNEL = """
import {home}
from seadrift.kernel_cache import cached_kernel

def double(pair):
    return 2 * pair.first

print(cached_kernel(double, b"{home}", {{}})({home}.Pair(21, 0)))
"""


def test_a_cache_left_by_a_release_whose_types_have_moved_is_replaced(tmp_path):
    for home in "before", "after":
        types = tmp_path / f"{home}.py"
        types.write_text("from collections import namedtuple\nPair = namedtuple('Pair', 'first second')\n")
        (tmp_path / "kernel.py").write_text(KERNEL.format(home=home))
        done = subprocess.run([sys.executable, "kernel.py"], cwd=tmp_path, capture_output=True, text=True)
        assert done.stdout == "42\n", done.stderr
        types.unlink()
