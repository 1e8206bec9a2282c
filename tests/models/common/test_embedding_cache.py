"""Eviction from the embedding cache."""

from models.common.embedding_cache import EmbeddingCache


def test_a_full_cache_evicts_its_oldest_entries(tmp_path):
    cache = EmbeddingCache(tmp_path / "vectors", max_bytes=25)
    for key in (b"a", b"b", b"c"):
        cache.set_many({key: key * 10})
    assert set(cache.get_many([b"a", b"b", b"c"])) == {b"b", b"c"}
