"""The choice of device and the thread count. There is no GPU in tests, so CTranslate2 is made to count one."""

import ctranslate2
import numpy as np
import pytest

from models.common import devices
from models.common.encoder import Encoder
from tests.support.tiny_encoder import create_tiny_encoder


@pytest.fixture
def gpu_driver(monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)


def test_an_encoder_computes_the_same_vectors_if_the_gpu_does_not_work(request, tmp_path):
    [expected] = Encoder(create_tiny_encoder(tmp_path / "first")).encode([["lo", "can"]])
    request.getfixturevalue("gpu_driver")
    [actual] = Encoder(create_tiny_encoder(tmp_path / "second")).encode([["lo", "can"]])
    assert np.allclose(actual, expected, atol=0.1)


def test_a_gpu_that_loads_a_model_but_cannot_compute_is_not_used(gpu_driver, tmp_path, caplog):
    def run_probe(engine):
        raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    assert devices.load_engine(lambda path, device, **options: device, tmp_path, run_probe) == "cpu"
    assert "runs on the CPU: Library libcublas.so.12 is not found" in caplog.text


def test_a_gpu_that_computes_is_used(gpu_driver, tmp_path):
    assert devices.load_engine(lambda path, device, **options: device, tmp_path, lambda engine: None) == "cuda"


def test_every_core_is_used_except_within_a_limit(monkeypatch):
    monkeypatch.setattr("os.process_cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    with devices.limit_threads(3):
        assert devices.get_thread_count() == 3
    assert devices.get_thread_count() == 8
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert devices.get_thread_count() == 2
