import os

import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from pandas.testing import assert_frame_equal

from curvecast import AutoForecaster, CurvecastError, KernelForecaster
from curvecast.forecasting.members import peers


def test_worker_processes_give_the_same_numbers(make_panel):
    frame = make_panel(40)
    assert_frame_equal(
        AutoForecaster(12, n_jobs=2).fit(frame).predict(6),
        AutoForecaster(12).fit(frame).predict(6),
        rtol=1e-10,
    )


def test_a_cluster_gives_the_same_numbers_though_a_worker_is_lost(make_panel, tmp_path, monkeypatch):
    class DiesOnItsSecondTask(WorkerPlugin):
        """The first worker to get so far exits without a word. The file keeps the others alive."""

        def __init__(self, epitaph):
            self.epitaph, self.started = epitaph, 0

        def transition(self, key, start, finish, **details):
            self.started += finish == "executing"
            if self.started == 2 and not self.epitaph.exists():
                self.epitaph.touch()
                os._exit(1)

    frame = make_panel(130)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, local_directory=tmp_path,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"}, silence_logs=50,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):  # fmt: skip
        client.register_plugin(DiesOnItsSecondTask(tmp_path / "lost"))

        def assert_same_on_the_cluster(kind, data):
            remote = kind(12, scheduler=cluster.scheduler_address).fit(data).predict(6)
            assert_frame_equal(remote, kind(12).fit(data).predict(6), rtol=1e-10)

        assert_same_on_the_cluster(AutoForecaster, frame)
        assert (tmp_path / "lost").exists()
        monkeypatch.setattr(peers, "_BLOCK_SIZE", 8000)  # now whole blocks go to the workers
        assert_same_on_the_cluster(AutoForecaster, frame)
        assert_same_on_the_cluster(KernelForecaster, frame[:360])


def test_a_malformed_address_is_named():
    with pytest.raises(CurvecastError, match="No Dask scheduler answers at 'nonsense://x'"):
        AutoForecaster(scheduler="nonsense://x").fit([1, 2, 3]).predict(1)
