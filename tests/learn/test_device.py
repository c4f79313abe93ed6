"""Choosing where networks train. With no GPU to hand, PyTorch's meta device stands in for one."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import torch
from made_up_tracks import steady, track
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import seadrift as sd
from seadrift.learn.device import training_device, training_on
from seadrift.learn.weights import tensors

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/gpu_training.py"))
NETWORKS = [(*each, None) for each in BENCHMARK["NETWORKS"]] + [(*each, "paper") for each in BENCHMARK["PRESETS"]]


class OnTheDevice(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        strays = [each for each in tree_leaves((args, result)) if torch.is_tensor(each) and each.is_cpu]
        assert not any(each.dim() and each.numel() for each in strays), operation
        return result


@pytest.mark.parametrize(("family", "name", "preset"), NETWORKS)
def test_a_loss_makes_no_tensor_on_the_host_and_reads_none_back(family, name, preset):
    network, loss, train, *_ = BENCHMARK["lesson"](family, name, preset)
    *inputs, targets = tensors(train.take(np.arange(2), np.random.default_rng(0)), "meta")
    for layer in network.to("meta").train().modules():
        if isinstance(layer, torch.nn.RNNBase):  # PyTorch's own, and slow on this device
            width = layer.hidden_size * (1 + layer.bidirectional)
            layer.forward = lambda steps, state=None, width=width: (steps.new_empty(*steps.shape[:2], width), state)
    with OnTheDevice():
        assert loss(network, inputs, targets).is_meta


@pytest.mark.parametrize(
    ("asked", "use_gpu", "chosen"),
    [(None, True, "cuda"), (None, False, "cpu"), ("cpu", True, "cpu"), ("cuda", False, "cuda")],
)
def test_the_device_overrules_the_setting(monkeypatch, asked, use_gpu, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    with training_on(asked):
        assert training_device(use_gpu) == chosen


@pytest.mark.parametrize("verb", [sd.train, sd.backtest])
@pytest.mark.parametrize(
    ("model", "device", "words"),
    [
        ("lstm", "CUDA", "Cannot train on cuda"),
        ("auto", "cuda", "Only neural networks"),
        ("lstm", "gpu", "no device 'gpu'"),
    ],
)
def test_a_gpu_that_is_asked_for_is_never_done_without(monkeypatch, verb, model, device, words):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(sd.SeadriftError, match=words):
        verb(track(steady(0.2)), device=device, **{"model" if verb is sd.train else "models": model})
