"""Downloading, converting and finding encoders. The hub is a local server that has one tiny model."""

import hashlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants as hub_constants

from corpora.exceptions import UserError
from models.common import encoder_store
from models.common.embedding_cache import EmbeddingCache
from models.common.encoder import Encoder
from models.common.encoder_store import download_encoders, get_download_size, is_encoder_available
from tests.support.tiny_encoder import create_tiny_encoder

MODEL = "orpail/tiny"
REVISION = "0" * 40
WORDS = ["lo", "can"]


class HubHandler(BaseHTTPRequestHandler):
    """Serves the files of the server's `directory` as those of any model."""

    def do_HEAD(self):
        self.send_file_headers()

    def do_GET(self):
        self.wfile.write(self.send_file_headers())

    def send_file_headers(self):
        path = self.server.directory / Path(self.path).name
        content = path.read_bytes() if path.is_file() else b""
        self.send_response(200 if content else 404)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def empty_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("ORPAIL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(hub_constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.directory = Path(create_tiny_encoder(tmp_path / "hub"))
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(hub_constants, "ENDPOINT", url)
        monkeypatch.setattr(
            hub_constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        byte_count = sum(path.stat().st_size for path in server.directory.iterdir())
        monkeypatch.setitem(encoder_store.DOWNLOAD_SIZES, MODEL, byte_count)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_download_has_the_announced_size_and_its_source_weights_are_deleted(hub, tmp_path):
    byte_count = get_download_size([MODEL, MODEL])
    assert not is_encoder_available(MODEL)
    reports = []
    download_encoders([MODEL], lambda done, total, step: reports.append((done, total)))
    assert reports[-1] == (byte_count, byte_count)
    assert get_download_size([MODEL]) == 0
    assert list(tmp_path.glob("*cache/**/*.safetensors")) == []
    assert Encoder(MODEL, (3,)).encode([WORDS])[0].shape == (2, 16)


def test_a_cancelled_download_can_be_repeated(hub):
    def cancel_halfway(done, total, step):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download_encoders([MODEL], cancel_halfway)
    assert not is_encoder_available(MODEL)
    download_encoders([MODEL])
    assert is_encoder_available(MODEL)


def test_offline_a_download_raises_an_error_with_a_remedy(hub, monkeypatch):
    monkeypatch.setattr(hub_constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match=r"could not be downloaded\. The light recipe"):
        download_encoders([MODEL])


def test_weights_in_the_hugging_face_cache_are_used_and_kept(hub, tmp_path):
    repository = tmp_path / "hub-cache" / "models--orpail--tiny"
    create_tiny_encoder(repository / "snapshots" / REVISION)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(REVISION)
    (hub.directory / "model.safetensors").unlink()
    assert get_download_size([MODEL]) == 0
    download_encoders([MODEL])
    assert (repository / "snapshots" / REVISION / "model.safetensors").is_file()


def test_cached_vectors_belong_to_the_weights_and_not_to_the_name(tmp_path, monkeypatch):
    encoder = Encoder(MODEL, cache=EmbeddingCache(tmp_path / "vectors"))
    monkeypatch.setenv("ORPAIL_ENCODERS", json.dumps({MODEL: create_tiny_encoder(tmp_path / "model")}))
    [old_vectors] = encoder.encode([WORDS])
    assert Encoder(create_tiny_encoder(tmp_path / "copy"), cache=encoder.cache).count_uncached([WORDS]) == 0

    create_tiny_encoder(tmp_path / "model", seed=1)
    assert encoder.count_uncached([WORDS]) == 1
    assert not np.allclose(encoder.encode([WORDS])[0], old_vectors, atol=0.1)


@pytest.mark.parametrize(
    ("file_name", "content"),
    [("config.json", '{"model_type": "gpt2"}'), ("model.safetensors", "damaged"), ("tokenizer.json", "{}")],
)
def test_an_unusable_checkpoint_is_rejected_and_not_stored(tmp_path, file_name, content):
    model = create_tiny_encoder(tmp_path / "model")
    (tmp_path / "model" / file_name).write_text(content)
    with pytest.raises(UserError, match="must be a BERT or XLM-R model"):
        download_encoders([model])
    assert [path for path in encoder_store.get_store_directory().iterdir() if path.is_dir()] == []


@pytest.mark.parametrize("layers", [(), (0,), (13,)])
def test_a_layer_that_the_model_lacks_is_rejected(tmp_path, layers):
    with pytest.raises(UserError, match="has the layers 1 to 12"):
        Encoder(create_tiny_encoder(tmp_path / "model"), layers).encode([WORDS])


def test_two_processes_can_convert_one_encoder_at_once_without_pytorch(tmp_path):
    script = f"""
import sys
sys.modules["torch"] = sys.modules["transformers"] = None
from models.common.encoder import Encoder
print(Encoder({create_tiny_encoder(tmp_path / "model")!r}).encode([["lo"]]))
"""
    processes = [subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) for _index in range(2)]
    first_output, second_output = (process.communicate()[0] for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert first_output == second_output
