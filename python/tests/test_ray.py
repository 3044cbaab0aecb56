import os
import runpy
import signal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

JOB = runpy.run_path(str(Path(__file__).parents[1] / "examples/extract_functions.py"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    # Without this file Ray asks the clouds' metadata servers where it is, even with reporting off.
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # Ray then listens on loopback alone.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        import ray

        ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=200_000_000)
        assert ray.nodes()[0]["NodeManagerAddress"] == "127.0.0.1"
        yield
        ray.shutdown()


def rows(folder):
    return sorted(tuple(it.values()) for it in pq.read_table(folder).to_pylist())


def test_ray_gives_the_local_rows_also_when_a_worker_dies(cluster, tmp_path):
    source, mark, step = tmp_path / "source", tmp_path / "killed", JOB["make_step"]("sysy")
    source.mkdir()
    for part in range(8):
        numbers = range(100 * part, 100 * part + 100)
        texts = [
            f"int f{it}() {{ return {it}; }} void g() {{{'}' * bool(it % 10)}" for it in numbers
        ]
        pq.write_table(
            pa.table({"path": map(str, numbers), "content": texts}), source / f"{part}.parquet"
        )

    def dying(table):
        found = step(table)
        if "555" in table["path"].to_pylist() and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return found

    JOB["run_locally"](step, source, tmp_path / "local")
    JOB["run_on_ray"](step, source, tmp_path / "ray")
    JOB["run_on_ray"](dying, source, tmp_path / "again")
    assert mark.exists() and len(rows(tmp_path / "local")) == 2 * 720
    assert rows(tmp_path / "ray") == rows(tmp_path / "again") == rows(tmp_path / "local")
