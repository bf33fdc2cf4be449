"""Keeping a kernel's machine code between runs, so that it is never stale and never in the way."""

import hashlib
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import EnumMeta
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import compiler, serialize
from numba.core.caching import NullCache

_compiler: Any = compiler
_serialize: Any = serialize


class MachineCode(NullCache):
    """Takes the place of numba's cache, which watches only a kernel's own file and raises if it is damaged.

    Whatever goes wrong with a file, the kernel is compiled again. zlib's checksum shows any damage.
    Code for this processor is kept in `folder`. Failing that, `shipped` may hold code for any of its family.
    """

    def __init__(self, function: Callable[..., Any], folder: Path, shipped: Path) -> None:
        self._function, self._folder, self._shipped = function, folder, shipped

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        own = context.codegen().magic_tuple()
        for folder, machine in ((self._folder, own), (self._shipped, (own[0], "generic", ""))):
            with suppress(Exception):
                content = zlib.decompress((folder / self._name(signature, machine)).read_bytes())
                stamp, _, code = content.partition(b"\n")
                if stamp.decode() == fingerprint(self._function, signature):
                    return _compiler.CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            if not compiled.library.has_dynamic_globals:  # which are addresses in this process
                stamp = fingerprint(self._function, signature)
                content = f"{stamp}\n".encode() + _serialize.dumps(compiled._reduce())
                self._folder.mkdir(parents=True, exist_ok=True)
                name = self._name(signature, compiled.codegen.magic_tuple())
                (self._folder / name).write_bytes(zlib.compress(content, 1))

    def _name(self, signature: Any, machine: tuple[str, ...]) -> str:
        versions = (
            sys.implementation.cache_tag,
            sys.flags.optimize,
            numba.__version__,
            np.__version__.split(".")[:2],
        )
        return f"{self._function.__name__}-{_hash((signature, machine, versions))}"


def fingerprint(function: Callable[..., Any], signature: Any) -> str:
    """A hash of all that is frozen into a kernel: the code, constants and records that it can reach."""
    package, seen = function.__module__.partition(".")[0], set[object]()

    def frozen(value: Any, names: tuple[str, ...] = ()) -> object:
        value = getattr(value, "py_func", value)
        if isinstance(value, FunctionType) and value.__module__.partition(".")[0] == package:
            if value in seen:
                return value.__module__, value.__qualname__
            seen.add(value)
            used = tuple(_names(value.__code__))
            enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
            reached = [value.__globals__.get(name) for name in used]
            return frozen((value.__code__, value.__defaults__, enclosed, reached), used)
        if isinstance(value, ModuleType):
            if value.__name__.partition(".")[0] != package or (value, names) in seen:
                return value.__name__
            seen.add((value, names))
            return frozen([vars(value).get(name) for name in names], names)
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, frozen(value.co_consts)
        if isinstance(value, numba.types.BaseTuple):
            return frozen(getattr(value, "instance_class", None)), frozen(
                vars(value).get("types") or vars(value).get("dtype")
            )
        if isinstance(value, EnumMeta):
            return repr(value.__members__)
        if isinstance(value, tuple | list):
            return getattr(value, "_fields", None), [frozen(each, names) for each in value]
        if isinstance(value, np.ndarray):
            return value.dtype, value.shape, value.tobytes()
        if isinstance(value, type | FunctionType) or hasattr(value, "__wrapped__"):
            named = ("__module__", "__qualname__", "_fields", "_field_defaults")
            return [getattr(value, name, None) for name in named]
        return value

    return _hash(frozen((function, signature)))


def _names(code: CodeType) -> Iterator[str]:
    """Of globals and attributes, in nested functions too."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]
