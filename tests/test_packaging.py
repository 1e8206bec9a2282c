"""Install Orpail as users do, from a wheel and from git, in a new virtual environment outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import venv

import pytest

from harness.live_instance import REPOSITORY_ROOT, LiveInstance
from harness.simulated_annotator import SimulatedAnnotator
from models.common.encoder_store import DOWNLOAD_SIZES
from tests.support.tiny_encoder import create_tiny_encoder


def run_pip_command(*command, cwd=None):
    """Run `command` without PYTHONPATH, on which pip would mistake the checkout for an installed copy."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    process = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    if "No matching distribution" in process.stderr and "Retrying" in process.stderr:
        pytest.skip("needs a package index to install from")
    assert process.returncode == 0, process.stdout + process.stderr


def build_wheel(output_directory):
    run_pip_command(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", output_directory, REPOSITORY_ROOT)
    return next(output_directory.glob("*.whl"))


def get_repository_url(_output_directory):
    if not (shutil.which("git") and (REPOSITORY_ROOT / ".git").exists()):
        pytest.skip("needs git, and a checkout that is a repository")
    return f"git+{REPOSITORY_ROOT.as_uri()}"


@pytest.mark.parametrize("get_requirement", [build_wheel, get_repository_url])
def test_an_installation_serves_its_assets_and_reviews_trains_and_exports_the_sample(get_requirement, tmp_path):
    bin_directory = tmp_path / "environment" / "bin"
    venv.create(bin_directory.parent, with_pip=True)
    run_pip_command(bin_directory / "pip", "install", "--no-compile", get_requirement(tmp_path), cwd=tmp_path)
    assert not list(bin_directory.parent.glob("lib/*/site-packages/torch"))
    encoders = json.dumps(dict.fromkeys(DOWNLOAD_SIZES, create_tiny_encoder(tmp_path / "encoder")))
    with LiveInstance(tmp_path / "home", [bin_directory / "orpail"], PYTHONPATH="", ORPAIL_ENCODERS=encoders) as site:
        site.start_server()
        admin = site.create_admin()
        admin.post("/sample/")
        corpus_ids = {corpus["language"]: corpus["id"] for corpus in admin.get("/api/corpora/").json()["results"]}
        for page in ("/", "/api/", f"/corpora/{corpus_ids['oc']}/queue/"):
            assets = re.findall(r'"(/static/[^"]+)"', admin.get(page).text)
            assert "/static/css/site.css" in assets
            assert [asset for asset in assets if not admin.get(asset).ok] == []
        SimulatedAnnotator(admin, corpus_ids["oc"], "annotator").validate({"pòrta": "VERB"})
        for kind, language in (("pos", "oc"), ("pos", "gsw"), ("senses", "fr")):
            job = admin.wait_for_job(
                admin.post("/api/train/", json={"kind": kind, "language": language, "sample": True})
            )
            assert job["state"] == "done", job["report"]
        export = admin.get(f"/corpora/{corpus_ids['oc']}/export/download/").text
        assert re.search(r"vesina\t.*\n3\tpòrta\t[^\t]*\tVERB\t", export)
        # No other test runs the encoder on the latest tokenizers, which the neural extra excludes.
        assert "encoder" in site.run_command("train", "pos", "--lang", "gsw", "--sample", "--recipe", "encoder")
    shutil.rmtree(bin_directory.parent)
