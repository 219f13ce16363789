"""Gibbs models on networks: fast Glauber dynamics, and draws that carry a guarantee."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from heatbath.errors import HeatbathError, InputError, SamplingError

if TYPE_CHECKING:
    from heatbath.network.examples import example
    from heatbath.network.network import Network

__version__ = "0.1.0"

__all__ = [
    "HeatbathError",
    "InputError",
    "Network",
    "SamplingError",
    "example",
]

# Public names load on first use, so that importing the package loads no heavy library.
_HOMES: dict[str, str] = {
    "Network": "network.network",
    "example": "network.examples",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'heatbath' has no attribute {name!r}")
    return getattr(import_module(f"heatbath.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
