"""A second device for machines without one. Its tensors say that they are on `meta`, but hold real values.

Like CUDA's, they refuse to meet a CPU tensor, other than a scalar or an index, and to become arrays without `.cpu()`.
"""

from contextlib import contextmanager

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = "meta"
aten = torch.ops.aten


class Remote(torch.Tensor):
    @staticmethod
    def __new__(cls, values):
        layout = {"strides": values.stride(), "storage_offset": values.storage_offset(), "dtype": values.dtype}
        remote = torch.Tensor._make_wrapper_subclass(cls, values.shape, device=DEVICE, **layout)
        remote.values_held = values
        return remote

    def tolist(self):
        return self.values_held.tolist()

    def __reduce_ex__(self, protocol):
        return self.values_held.__reduce_ex__(protocol)

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return _run(operation, args, dict(kwargs or {}))


def _run(operation, args, kwargs):
    tensors = [one for one in tree_leaves((args, kwargs)) if isinstance(one, torch.Tensor)]
    remote = any(isinstance(one, Remote) for one in tensors)
    indexing = operation in (aten.index.Tensor, aten.index_put_.default) and isinstance(args[0], Remote)
    strays = [one for one in tensors if not isinstance(one, Remote) and one.ndim]
    if remote and strays and not indexing and operation is not aten.copy_.default:
        raise RuntimeError(f"{operation} was given tensors on two devices")
    if kwargs.get("device") is not None:
        remote, kwargs["device"] = kwargs["device"].type == DEVICE, torch.device("cpu")
    plain_args, plain_kwargs = tree_map_only(Remote, lambda one: one.values_held, (args, kwargs))
    result = operation(*plain_args, **plain_kwargs)
    if args and isinstance(args[0], Remote) and result is args[0].values_held:
        return args[0]
    return tree_map_only(torch.Tensor, Remote, result) if remote and operation is not aten.copy_.default else result


class _Operations(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        return _run(operation, args, dict(kwargs or {}))


class _Literals(TorchFunctionMode):
    """torch.tensor would drop the values before any operation saw them."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if function in (torch.tensor, torch.as_tensor) and (device := kwargs.pop("device", None)):
            return function(*args, **kwargs).to(device)
        return function(*args, **kwargs)


@contextmanager
def pretend_gpu():
    with _Literals(), _Operations():
        yield DEVICE
