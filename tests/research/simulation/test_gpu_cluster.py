"""A head node with no GPU, and a cluster with one: a stand-in for Ray that has a simulated GPU."""

import inspect
import sys
from contextlib import nullcontext
from functools import partial
from types import SimpleNamespace

import pytest

from ls_partial_al._config.settings import PRESETS
from ls_partial_al._encoders import devices
from tests.simulated_gpu import OLD_DRIVER, simulated_gpu


class Cluster:
    """Runs each task at once, in this process."""

    exceptions = SimpleNamespace(RayError=type("RayError", (Exception,), {}))
    put = get = staticmethod(lambda value: value)
    init = shutdown = staticmethod(lambda *_, **__: None)
    resources = {"CPU": 1, "GPU": 1}  # noqa: RUF012
    fault = None

    def cluster_resources(self):
        return self.resources

    def wait(self, tasks, timeout):
        return tasks, []

    def remote(self, num_gpus, **_):
        def run(function, *arguments):
            with simulated_gpu(self.fault) if num_gpus else nullcontext():
                result = function(*arguments)
                return iter(list(result)) if inspect.isgenerator(result) else result

        return lambda function: SimpleNamespace(remote=partial(run, function))


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", cluster := Cluster())
    monkeypatch.setattr("torch.cuda.device_count", lambda: 0)
    devices.warn_of_fallback.cache_clear()
    return cluster


@pytest.fixture
def trainings(monkeypatch):
    """The device and the encoder's depth of each; no step is taken."""
    seen = []

    def fit(model, *_):
        seen.append((model.encoder.device.type, model.settings.layers))
        return model.eval()

    monkeypatch.setattr("ls_partial_al._learning.recipes.fit", fit)
    return seen


@pytest.fixture
def on_cluster(simulate, cluster, no_figures):
    return partial(simulate, "out", "--ray=auto", "--strategy=super")


@pytest.mark.parametrize("device", ["cuda", "auto"])
def test_the_clusters_gpus_choose_the_preset_and_train_all(on_cluster, trainings, tmp_path, device):
    _, rows = on_cluster(f"--device={device}", "--source", tmp_path / "dev")
    all_layers = PRESETS["gpu"][0].layers
    assert trainings == [("cuda", all_layers)] * 2 and len(rows) == 1


def test_an_unusable_gpu_of_the_cluster_gives_way_to_its_cpu(on_cluster, cluster, trainings):
    cluster.fault = OLD_DRIVER
    result, _ = on_cluster()
    assert [device for device, _ in trainings] == ["cpu"]
    assert "A GPU of the cluster cannot be used" in result.err and "too old" in result.err


def test_a_cluster_without_gpus_refuses_cuda(cli, cluster, splits, tmp_path):
    cluster.resources = {"CPU": 1}
    files = [f"--{name}={tmp_path / name}" for name in ("train", "dev", "test", "out")]
    refusal = cli("simulate", "--task=ner", *files, "--ray=auto", "--device=cuda", expect=2)
    assert "no device 'cuda' on the cluster" in refusal.err
