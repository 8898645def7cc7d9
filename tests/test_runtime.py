import pytest
from threadpoolctl import ThreadpoolController

from curvecast import _runtime


@pytest.mark.parametrize(("setting", "threads"), [("3", 3), ("2,1", 2), ("", 8), ("0", 8), ("99", 8)])
def test_the_thread_limit_holds_where_no_blas_is_seen(monkeypatch, setting, threads):
    monkeypatch.setattr(_runtime, "_blas", lambda: ThreadpoolController().select(user_api="absent"))
    monkeypatch.setattr("os.cpu_count", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    assert _runtime.thread_count() == threads
