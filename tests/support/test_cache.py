import os

from faultcast.support import cache
from faultcast.support.cache import Cache, fact_files


def test_past_its_limit_the_cache_drops_what_was_used_least(monkeypatch):
    monkeypatch.setenv("FAULTCAST_CACHE_MB", "1")
    first, second = Cache("first"), Cache("second")
    for day, (store, key) in enumerate([(first, "used"), (first, "idle"), (second, "also idle"), (second, "new")]):
        monkeypatch.setattr(cache.time, "time", lambda day=day: 86_400 * day)
        first.get(["used"])
        store.put({key: os.urandom(300_000)})
    assert [*first.get(["used", "idle"]), *second.get(["also idle", "new"])] == ["used", "new"]
    assert sum(path.stat().st_size for path in fact_files()) < 1e6
