"""All that a GPU is given to do, on a simulated one with no network and no compiler."""

import os
import shutil
from dataclasses import replace

import pytest
import torch
from transformers import AutoModel, BertForTokenClassification

import ls_partial_al
from benchmarks.gpu_check import NetworkUsed, exercise, no_network
from ls_partial_al._config.settings import Schema
from ls_partial_al._demo.sample import sample_schema, sample_sentences
from ls_partial_al._encoders.tagger import Tagger
from ls_partial_al._encoders.words import Route
from ls_partial_al._learning.model import Model
from ls_partial_al._learning.recipes import train_teacher
from ls_partial_al._learning.store import save_model
from ls_partial_al._learning.trainer import Run
from ls_partial_al._tasks import TASKS, make_task
from tests.simulated_gpu import CompilerNeeded, WrongDevice, is_on_gpu, simulated_gpu
from tests.support import TASK, sentence, written


@pytest.fixture(autouse=True)
def gpu(monkeypatch, tmp_path):
    """Without what our commands put in the environment, as in a program that calls `load`."""
    for name in ("USE_HUB_KERNELS", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("KERNELS_CACHE", str(tmp_path / "kernels"))
    with no_network(), simulated_gpu() as device:
        yield device


@pytest.fixture
def training(settings):
    """In float32: the CPU may have the bfloat16 that the simulated card lacks."""
    small = replace(settings.training, steps=2, step_words=20, shared_layers=0)
    return replace(small, device="auto", mixed_precision=False)


def short_sentences(name):
    return sorted(sample_sentences(name), key=lambda sentence: len(sentence.tokens))[:12]


@pytest.mark.parametrize("name", TASKS)
def test_a_gpu_trains_resumes_distils_and_scores_as_the_cpu_does(name, training, tmp_path):
    task, gold = make_task(sample_schema(name)), short_sentences(name)
    own = replace(training, steps=4, student_factor=1.0)
    found = exercise(task, own, gold[:6], [s.unlabelled() for s in gold[6:]], tmp_path)
    assert found.steps_after_resuming == 2
    assert found.largest_gap < 1e-4


@pytest.mark.parametrize("name", TASKS)
def test_a_gpu_gives_the_cpus_losses_and_gradients(name, training):
    task, batch, found = make_task(sample_schema(name)), short_sentences(name)[-3:], []
    for device in ("cuda", "cpu"):
        model = Model(task, replace(training, device=device)).eval()
        torch.manual_seed(0)
        with torch.no_grad():
            for weight in model.heads.parameters():
                weight += (0.1 * torch.randn(weight.shape)).to(device)
        loss = model.likelihood_loss(batch) + model.distillation_loss(batch, model)
        gradients = torch.autograd.grad(loss, list(model.parameters()), materialize_grads=True)
        assert is_on_gpu(loss) == (device == "cuda")
        found.append([tensor.cpu() for tensor in (loss, *gradients)])
    torch.testing.assert_close(*found, atol=1e-3, rtol=1e-3)


def with_unique_links(name):
    schema = sample_schema(name)
    return replace(schema, link_rules=tuple(replace(r, unique=True) for r in schema.link_rules))


@pytest.mark.parametrize(
    ("schema", "only"),
    [
        (Schema("ner", ("PER", *map(str, range(40)))), sentence("[Ada|PER] left .")),
        (sample_schema("ner"), sentence("[Ada|PER]")),
        (sample_schema("parse"), written("parse", "Go/0/root")),
        (sample_schema("relations"), written("relations", "[Ada|PER] of [Oslo|LOC]\t1 lives_in 2")),
        (sample_schema("relations"), written("relations", "[Ada|PER] left")),
        (with_unique_links("events"), written("events", "[Ada|PER] {left|Travel}\t2 Person 1")),
    ],
    ids=["many tags", "one word", "one-word tree", "one pair", "no pair", "unique links"],
)
def test_batches_of_odd_shapes_need_no_compiler(schema, only, training):
    model = train_teacher(make_task(schema), replace(training, step_words=1), [only], Run())
    (prediction,) = model.predict([only.unlabelled()])
    assert prediction.sentence.words == only.words


def test_dev_checks_transfer_bald_and_the_plain_path_stay_on_the_gpu(training, tmp_path):
    gold = short_sentences("ner")
    save_model(Model(TASK, training), tmp_path)
    own = replace(training, start_from=str(tmp_path), check_every=1)
    model = train_teacher(TASK, own, gold[:4], Run(gold[4:6]))
    assert all(map(is_on_gpu, model.parameters()))
    assert model.predict(gold[:1], with_disagreement=True)[0].uncertainty
    for route in (Route("packed"), Route()):
        model.encoder.route = route
        assert is_on_gpu(model.train().likelihood_loss(gold[:3]))


def test_load_runs_on_the_gpu_and_leaves_the_environment_alone(training, tmp_path):
    save_model(Model(TASK, replace(training, device="cpu")), tmp_path)
    before = dict(os.environ)
    loaded = ls_partial_al.load(tmp_path)
    assert loaded.annotate(["Ada left ."])[0]["text"] == "Ada left ."
    assert loaded._model.encoder.device.type == "cuda" and dict(os.environ) == before


def test_the_gpus_random_generator_is_seeded_for_our_calls_and_then_put_back(training):
    generator, seeds = torch.cuda.default_generators[0].manual_seed(7), []
    before = generator.get_state()
    model = train_teacher(TASK, training, gold := short_sentences("ner")[:4], Run())
    model.encoder.register_forward_hook(lambda *_: seeds.append(generator.initial_seed()))
    model.predict(gold, with_disagreement=True)
    assert seeds[-1] == training.seed and torch.equal(generator.get_state(), before)


def test_someone_elses_tagger_runs_on_the_gpu(tiny_encoder, tmp_path):
    shutil.copytree(tiny_encoder, folder := tmp_path / "tagger")
    tagger = BertForTokenClassification.from_pretrained(folder, id2label={0: "B-PER", 1: "B-PER"})
    tagger.save_pretrained(folder)
    assert list(Tagger(str(folder), "cuda").tags([["Ada"]])) == [[("B", "PER")]]


@pytest.mark.parametrize(
    "slip",
    [
        lambda there: there + torch.ones(2),
        lambda there: torch.cat([there, torch.ones(2)]),
        lambda there: there.index_select(0, torch.tensor([0])),
        lambda there: torch.ones(2)[there.long()],
        lambda there: torch.nn.Linear(2, 2)(there),
        lambda there: there.cpu() * there,
        lambda there: there.exp()[:1].numpy(),
    ],
)
def test_the_simulated_gpu_refuses_a_tensor_on_the_wrong_device(slip):
    slip(torch.ones(2))
    with pytest.raises(WrongDevice):
        slip(torch.ones(2, device="cuda"))


def test_the_simulated_gpu_has_no_compiler_for_a_gradient():
    pairs = torch.ones(3, 2, 4, device="cuda", requires_grad=True)
    scores = torch.einsum("plx,px->pl", pairs, pairs[:, 0])
    with pytest.raises(CompilerNeeded):
        scores.sum().backward()


def test_the_simulated_gpu_catches_transformers_fetching_kernels(tiny_encoder):
    model = AutoModel.from_pretrained(tiny_encoder, use_kernels=True).to("cuda")
    with pytest.raises(NetworkUsed):
        model.train()
