"""The benchmarks are too slow to run as tests, so check only that their imports resolve."""

from harness.live_instance import REPOSITORY_ROOT, LiveInstance


def test_every_benchmark_module_imports(tmp_path):
    paths = sorted((REPOSITORY_ROOT / "benchmarks").rglob("*.py"))
    module_names = [".".join(path.relative_to(REPOSITORY_ROOT).with_suffix("").parts) for path in paths]
    assert "benchmarks.compare" in module_names
    # The Django shell is a subprocess, so that tests/ itself never imports benchmarks/.
    code = "".join(f"import {name}\n" for name in module_names) + "print('imported')"
    with LiveInstance(tmp_path / "home") as site:
        assert site.run_python(code) == "imported"
