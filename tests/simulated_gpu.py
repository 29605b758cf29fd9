"""A CUDA device for machines that have none: the CPU computes, under CUDA's rules.

It refuses tensors on two devices, NumPy's view of a tensor on the GPU, and the operation for which
PyTorch would need a C compiler. It counts the waits for the device, and records and replays graphs.
It tells nothing of kernels, bfloat16 or memory.
"""

from contextlib import ExitStack, contextmanager, nullcontext
from unittest.mock import Mock, patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

GPU = torch.device("cuda", 0)
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 11040).\nPlease update it."
ILLEGAL_ACCESS = "CUDA error: an illegal memory access was encountered\nFor debugging, see..."
# They take tensors from both devices on a real GPU too.
_CROSSING = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "view_as", "expand_as"}
_INDEXING = {"__getitem__", "__setitem__"}
# To follow every call down to its kernels would be slow.
_WITH_PRODUCTS = {"backward", "grad", "bmm", "matmul", "__matmul__", "einsum"}
# The program needs a value from the device, or the size of a result.
_WAITING = {
    *("item", "tolist", "__bool__", "__int__", "__index__", "__float__", "equal", "allclose"),
    *("nonzero", "masked_select", "masked_scatter", "unique", "unique_consecutive", "new_tensor"),
}


class WrongDevice(BaseException):
    """No `Exception`, so that no fallback in the product hides it."""


class CompilerNeeded(BaseException):
    """Likewise."""


def _is_pinned(tensor):
    return hasattr(tensor.untyped_storage(), "pinned")


def _index_waits(index):
    """A mask has to be counted, and indices on the host have to be sent."""
    return any(
        isinstance(each, list)
        or (isinstance(each, Tensor) and (each.dtype == torch.bool or not is_on_gpu(each)))
        for each in (index if isinstance(index, tuple | list) else [index])
    )


def is_on_gpu(tensor):
    """The mark is on the memory, so that views and parameters share it."""
    return hasattr(tensor.untyped_storage(), "on_gpu")


def _tensors(values):
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tensors(value)


def _place_on_gpu(result):
    for tensor in _tensors([result]):
        tensor.untyped_storage().on_gpu = True
    return result


class SimulatedGpu(TorchFunctionMode):
    """Sees each call that Python makes. Once `fault` is set, all work on the GPU raises it."""

    def __init__(self, fault):
        super().__init__()
        self.fault = fault
        # The calls that made the program wait, and the graphs so far.
        self.waits, self.graphs = [], []
        self._is_recording = False

    def wait(self, name):
        if self._is_recording:
            raise RuntimeError(f"CUDA error: {name} is not permitted when stream is capturing")
        self.waits.append(name)

    @contextmanager
    def recording(self, graph, stream):
        self.graphs.append(graph)
        with patch.object(self, "_is_recording", True), graph:
            yield

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if name == "__get__":
            return self._attribute(function, args[0])
        if name in ("to", "cpu", "cuda"):
            return self._move(name, *args, **kwargs)
        if name == "_parse_to":
            return function(*args, **kwargs)
        if name == "pin_memory":
            pinned = args[0].clone()
            pinned.untyped_storage().pinned = True
            return pinned
        tensors = list(_tensors([*args, *kwargs.values()]))
        places = list(map(is_on_gpu, tensors))
        named = kwargs.get("device")
        runs_on_gpu = any(places) if named is None else torch.device(named).type == "cuda"
        if not runs_on_gpu:
            return function(*args, **kwargs)
        self._check_health()
        if _waits(name, args, kwargs):
            self.wait(name)
        if named is not None:
            return _place_on_gpu(function(*args, **kwargs | {"device": "cpu"}))
        if name in ("numpy", "__array__"):
            raise WrongDevice("NumPy cannot read a tensor on the GPU")
        if name in _INDEXING:
            # Indices may stay on the CPU, but a tensor there takes none from the GPU.
            is_mixed = not places[0]
        else:
            is_mixed = any(t.dim() and not there for t, there in zip(tensors, places, strict=True))
        if is_mixed and name not in _CROSSING:
            raise WrongDevice(f"{name} got tensors on both devices")
        with _Kernels() if name in _WITH_PRODUCTS else nullcontext():
            result = function(*args, **kwargs)
        return result if name in _CROSSING else _place_on_gpu(result)

    def _attribute(self, getter, tensor):
        known = {"device": GPU, "is_cuda": True, "is_cpu": False}
        name = getattr(getter.__self__, "__name__", "")
        return known[name] if name in known and is_on_gpu(tensor) else getter(tensor)

    def _move(self, name, tensor, *args, **kwargs):
        copy = kwargs.pop("copy", False)
        device, dtype, *_ = torch._C._nn._parse_to(*args if name == "to" else [name], **kwargs)
        if args and isinstance(args[0], Tensor) and is_on_gpu(args[0]):
            device = GPU
        was_there = is_on_gpu(tensor)
        goes_there = was_there if device is None else device.type == "cuda"
        if was_there or goes_there:
            self._check_health()
        is_queued = goes_there and kwargs.get("non_blocking") and _is_pinned(tensor)
        if was_there != goes_there and (self._is_recording or not is_queued):
            self.wait(name)
        moved = tensor.to(dtype or tensor.dtype, copy=copy or was_there != goes_there)
        return _place_on_gpu(moved) if goes_there else moved

    def _check_health(self):
        if self.fault:
            raise RuntimeError(self.fault)


def _waits(name, args, kwargs):
    if name in _INDEXING or name.startswith("index_put"):
        return isinstance(args[1], list) or _index_waits(args[1])
    if name == "copy_":
        is_queued = kwargs.get("non_blocking") and _is_pinned(args[1])
        return is_on_gpu(args[0]) != is_on_gpu(args[1]) and not is_queued
    return name in _WAITING or (name in ("tensor", "as_tensor") and "device" in kwargs)


class _Graph(TorchDispatchMode):
    """Records kernels with their tensors. A replay runs them on the same memory, and no Python."""

    def __init__(self):
        super().__init__()
        self._calls, self.replays = [], 0

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        result = operator(*args, **kwargs or {})
        self._calls.append((operator, args, kwargs or {}, list(_tensors([result]))))
        return result

    def replay(self):
        self.replays += 1
        with torch._C.DisableTorchFunction(), torch.no_grad():
            for operator, args, kwargs, kept in self._calls:
                for old, new in zip(kept, _tensors([operator(*args, **kwargs)]), strict=True):
                    if old.untyped_storage() is not new.untyped_storage():
                        old.copy_(new)


class _Kernels(TorchDispatchMode):
    """Sees the kernels that a call comes down to, and those that autograd runs."""

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        # PyTorch's rule is in torch/_native/ops/bmm_outer_product.
        if operator is torch.ops.aten.bmm.default and args[0].shape[2] == 1 and args[0].numel():
            raise CompilerNeeded(f"Triton would build a kernel for {[a.shape for a in args]}")
        return _place_on_gpu(operator(*args, **kwargs or {}))


@contextmanager
def simulated_gpu(fault=None):
    """An older card, without bfloat16. With a `fault` it is counted, but cannot compute."""
    autocast, generator, device = torch.autocast, torch.Generator(), SimulatedGpu(fault)
    answers = {
        "torch.cuda.device_count": lambda: 1,
        "torch.cuda.get_device_capability": lambda device=None: (7, 5),
        "torch.cuda.default_generators": (generator,),
        "torch.cuda.get_rng_state": lambda device: generator.get_state(),
        "torch.cuda.set_rng_state": lambda state, device: generator.set_state(state),
        "torch.autocast": lambda _, *args, **kwargs: autocast("cpu", *args, **kwargs),
        "torch.cuda.CUDAGraph": _Graph,
        "torch.cuda.graph": device.recording,
        **{f"torch.cuda.{name}": Mock() for name in ("Stream", "current_stream")},
        **{f"torch.cuda.{name}": nullcontext for name in ("device", "stream")},
    }
    with ExitStack() as stack:
        for name, answer in answers.items():
            stack.enter_context(patch(name, answer))
        yield stack.enter_context(device)
