"""An install that cannot be written to, and libraries in sight that are old or broken. Each case is a new process."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KERNEL = "from eafg_core.jit import compiled\n\n@compiled\ndef answer():\n    return {}\n"
CALL = "from kernel import answer; print(answer(), sum(answer.stats.cache_hits.values()))"


def python(folder, code, variables=(), **keywords):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
    env = kept | {"PYTHONPATH": f"{folder}{os.pathsep}{ROOT}", "PYTHONDONTWRITEBYTECODE": "1", **dict(variables)}
    ran = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, **keywords)
    return ran.stdout.strip() if ran.returncode == 0 else ran.stderr.splitlines()[-1]


@pytest.fixture
def read_only(tmp_path):
    """Files stand where the cache's folders would go, which stops root too. Gives the variables and the last resort."""
    (tmp_path / "kernel.py").write_text(KERNEL.format(42))
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp").chmod(0o1777)
    variables = {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "tmp")}
    return variables, tmp_path / "tmp" / f"eafg-kernels-{os.geteuid()}"


def test_with_a_read_only_install_and_home_kernels_are_cached_in_a_private_folder(tmp_path, read_only):
    variables, private = read_only
    assert [python(tmp_path, CALL, variables) for _ in range(2)] == ["42 0", "42 1"]
    assert private.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("flaw", ["open to all", "a link", "in a folder that is not sticky"])
def test_a_folder_that_others_could_change_is_not_used(tmp_path, read_only, flaw):
    variables, private = read_only
    if flaw == "a link":
        (tmp_path / "elsewhere").mkdir(0o700)
        private.symlink_to(tmp_path / "elsewhere")
    else:
        private.mkdir(0o700)
        (private if flaw == "open to all" else private.parent).chmod(0o777)
    assert python(tmp_path, CALL, variables) == "42 0"
    assert not any(private.iterdir())


def test_a_full_disk_costs_a_compile_and_leaves_no_stale_kernel(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL.format(42))
    assert python(tmp_path, CALL) == "42 0"
    (index,) = tmp_path.glob("__pycache__/*.nbi")
    room = index.stat().st_size + 100
    (tmp_path / "kernel.py").write_text(KERNEL.format(4300))
    assert (
        python(tmp_path, CALL, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))) == "4300 0"
    )
    assert python(tmp_path, CALL) == "4300 0"


@pytest.mark.parametrize("before", ["", "import coverage; "])
def test_a_coverage_that_numba_cannot_use_stops_nothing(tmp_path, before):
    (tmp_path / "kernel.py").write_text(KERNEL.format(42))
    # As in 7.4.4, `coverage.types` has no `Tracer`.
    (tmp_path / "coverage.py").write_text("import types\nversion = '7.4.4'\n")
    assert python(tmp_path, f"{before}import kernel, coverage; print(kernel.answer(), coverage.version)") == "42 7.4.4"


@pytest.mark.parametrize("code", ["from eafg import run", "from eafg_tamp import TampPlanner"])
def test_a_library_that_fails_to_import_is_named(tmp_path, code):
    (tmp_path / "numba.py").write_text("raise AttributeError('numba is broken')")
    said = python(tmp_path, code)
    assert said.startswith("ImportError") and said.endswith("failed to import: AttributeError: numba is broken")
