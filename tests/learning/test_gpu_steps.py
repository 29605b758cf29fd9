"""How often a simulated GPU is waited for, its graphs, and float16."""

from dataclasses import replace

import pytest
import torch

from ls_partial_al._data.sentence import first_tokens
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._encoders import words
from ls_partial_al._errors import UserError
from ls_partial_al._learning import graphs, steps
from ls_partial_al._learning.batches import Schedule, similar_lengths
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.steps import Stepper
from ls_partial_al._learning.trainer import Run, TrainingSource, fit
from ls_partial_al._structures import matrix_tree
from ls_partial_al._structures.linear_chain import LinearChainCRF
from ls_partial_al._tasks import TASKS, make_task
from tests.simulated_gpu import simulated_gpu
from tests.support import sentence


@pytest.fixture(autouse=True)
def gpu(monkeypatch):
    monkeypatch.setattr(graphs, "_verdicts", {})
    with simulated_gpu() as device:
        yield device


@pytest.fixture
def build(settings):
    """Makes a model with random heads and no dropout."""

    def build(name, **changes):
        own = {"device": "cuda", "mixed_precision": False, "shared_layers": 0} | changes
        model = Model(make_task(sample_schema(name)), replace(settings.training, **own))
        torch.manual_seed(model.settings.seed)
        with torch.no_grad():
            for weight in model.heads.parameters():
                weight += (0.1 * torch.randn(weight.shape)).to(weight.device)
        for module in model.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0.0
        return model

    return build


def gradients_of(stepper, batch, teacher=None):
    stepper._find_gradients(batch, teacher)
    found = [weight.grad.flatten() for weight in stepper._weights if weight.grad is not None]
    return torch.cat(found).cpu()


@pytest.mark.parametrize("name", TASKS)
def test_a_step_waits_at_most_three_times_and_a_scored_batch_five(name, build, gpu):
    model, teacher = build(name, cuda_graphs=False), build(name)
    stepper, batch = Stepper(model), first_tokens(sample_sentences(name), 200)
    # A real training's rate. The tests' own would make a tree's sum inexact in one step.
    rate = 0.01
    for work, most in (
        (lambda: stepper.step(batch, None, 0, rate), 1),
        (lambda: stepper.step(batch, teacher, 1, rate), 3),
        (lambda: model.predict([each.unlabelled() for each in batch]), 4),
    ):
        gpu.waits.clear()
        work()
        assert 0 < len(gpu.waits) <= most, gpu.waits


@pytest.mark.parametrize(
    "look",
    [
        lambda there: there.sum().item(),
        lambda there: bool(there.any()),
        lambda there: there.cpu(),
        lambda there: there[there > 0],
        lambda there: there[[0]],
        lambda there: torch.ones(2).to("cuda", non_blocking=True),
        lambda there: torch.tensor([1], device="cuda"),
        lambda there: there.copy_(torch.ones(2)),
    ],
)
def test_the_simulated_gpu_counts_a_wait(look, gpu):
    look(torch.ones(2, device="cuda"))
    assert len(gpu.waits) == 1


@pytest.mark.parametrize("distils", [False, True])
def test_a_graph_gives_the_plain_steps_gradients_on_other_batches(distils, build, gpu):
    gold, teacher = sample_sentences("ner"), build("ner", seed=1) if distils else None
    fast, plain = Stepper(build("ner")), Stepper(build("ner", cuda_graphs=False))
    partly = replace(gold[6], unknown_tokens=frozenset({1, 2}))
    outgrown = [*gold[:12], sentence(" ".join(["[Ada|PER] left"] * 40))]
    for batch, recorded in ((gold[:5], 2), ([partly, gold[7]], 2), (outgrown, 3), (gold[9:10], 3)):
        torch.testing.assert_close(*(gradients_of(s, batch, teacher) for s in (fast, plain)))
        assert len(gpu.graphs) == recorded
    gpu.waits.clear()
    fast.step(gold[:3], teacher, 0, 1.0)
    assert not gpu.waits and gpu.graphs[-1].replays == 3


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda found, inputs: [g if g is None else 2 * g for g in found], "not the plain step's"),
        (lambda found, inputs: inputs.lengths.tolist() and found, "not permitted"),
    ],
)
def test_a_faulty_graph_gives_way_to_the_plain_step(fault, reason, build, monkeypatch, caplog):
    real, batch = graphs._gradients, sample_sentences("ner")[:3]
    monkeypatch.setattr(graphs, "_gradients", lambda *given: fault(real(*given), given[2]))
    fast, plain = Stepper(build("ner")), Stepper(build("ner", cuda_graphs=False))
    torch.testing.assert_close(gradients_of(fast, batch), gradients_of(plain, batch))
    assert "without CUDA graphs" in caplog.text and reason in caplog.text


def test_a_graph_that_diverges_is_found_out(build):
    sources = [TrainingSource(sample_sentences("ner")[:3])]

    def spoil(*_):
        with torch.no_grad():
            model.heads["spans"].transitions.fill_(torch.nan)

    model, run = build("ner"), Run()
    run = replace(run, progress=replace(run.progress, listener=spoil))
    with pytest.raises(UserError, match="diverged"):
        fit(model, sources, Schedule(3, 20), run, "training")


def test_a_trees_inexact_sum_is_done_again_exactly(build, monkeypatch, gpu):
    batch = sample_sentences("parse")[:3]
    expected = gradients_of(Stepper(build("parse", device="cpu")), batch)
    monkeypatch.setattr(matrix_tree, "_LEAST_DETERMINANT", 0.5)
    stepper = Stepper(build("parse"))
    gpu.waits.clear()
    torch.testing.assert_close(gradients_of(stepper, batch), expected, atol=1e-4, rtol=1e-3)
    assert len(gpu.waits) > 3


@pytest.mark.parametrize("longest", [1, 2, 5, 8])
def test_a_padded_chain_has_the_cpus_partition_and_marginals(longest):
    torch.manual_seed(longest)
    scores, transitions = 30 * torch.randn(longest, longest, 3), torch.randn(3, 3)
    allowed, found = torch.rand(scores.shape) < torch.tensor([1.1, 0.5, 0.5]), []
    for device in ("cuda", "cpu"):
        chain = LinearChainCRF(scores.to(device), transitions.to(device), range(1, longest + 1))
        chain = chain.given(allowed.to(device))
        found.append([chain.log_partition().cpu(), chain.marginals().cpu()])
    torch.testing.assert_close(*found)


def test_one_long_sentence_does_not_pad_a_whole_batch():
    short, long = sentence("Ada left ."), sentence(" ".join(["so"] * 250))
    assert len(similar_lengths([short] * 100, on_gpu=True)) == 1
    first, rest = similar_lengths([short] * 100 + [long], on_gpu=True)
    assert first[0] == 100 and len(first) < 10 < len(rest)


@pytest.mark.parametrize("cuda_graphs", [False, True])
def test_float16_lowers_its_scale_until_nothing_overflows(cuda_graphs, build, monkeypatch):
    monkeypatch.setattr(steps, "_FLOAT16_SCALE", 2.0**26)
    batch, half = (
        sample_sentences("ner")[:2],
        build("ner", mixed_precision=True, cuda_graphs=cuda_graphs),
    )
    stepper = Stepper(half)
    ours, exact = gradients_of(stepper, batch), gradients_of(Stepper(build("ner")), batch)
    assert half.encoder.precision == torch.float16 and 1 < stepper.loss_scale < 2**26
    assert (ours - exact).norm() < 0.02 * exact.norm()


def test_an_encoder_that_float16_distorts_keeps_float32(build, monkeypatch):
    monkeypatch.setattr(words, "_LARGEST_FLOAT16_GAP", 1e-9)
    assert build("ner", mixed_precision=True).encoder.precision == torch.float32
