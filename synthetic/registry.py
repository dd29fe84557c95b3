"""The registry of scenarios."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..datasets.dataset import Dataset
from ..datasets.errors import InputError
from ..datasets.registry import Registry, parse_spec, report_broken_plugin
from .settings import Between, check_settings

Generator = TypeVar("Generator", bound=Callable[..., tuple[Dataset, Dataset]])

# The seven of Amores' Fig. 11, a network and the ensemble.
SWEEP_METHODS = (
    *("hbow-kmeans", "emd-svm", "wrapper-mi", "mi-svm", "em-dd", "simple-mi", "hausdorff-svm"),
    *("clam-sb", "auto"),
)


@dataclass(frozen=True)
class Scenario:
    """A generator, and the sweep that a run makes over one of its settings.

    Attributes:
        parameter: the setting that takes each of `levels`, with `replicates` seeds at each.
        methods: the method specs that run by default; None is every method.
        with_plugins: whether plugin methods run beside those.
    """

    name: str
    summary: str
    generator: Callable[..., tuple[Dataset, Dataset]]
    parameter: str
    levels: tuple[Any, ...]
    replicates: int
    methods: tuple[str, ...] | None
    with_plugins: bool


def register(
    name: str,
    *,
    parameter: str,
    levels: Sequence[Any],
    replicates: int = 3,
    methods: Sequence[str] | None = None,
    with_plugins: bool = True,
) -> Callable[[Generator], Generator]:
    """Register `generator(rng, *, settings...) -> (train, test)`. Its docstring's first line describes it."""

    def add(generator: Generator) -> Generator:
        if name in SCENARIOS and (owner := SCENARIOS[name].generator.__module__) != generator.__module__:
            raise InputError(f"The scenario name {name!r} is taken by {owner}.")
        if not levels or replicates < 1:
            raise InputError(f"The scenario {name!r} needs at least one level and one replicate.")
        for level in levels:
            check_settings(name, generator, {parameter: level})
        summary = (inspect.getdoc(generator) or "").partition("\n")[0]
        specs = None if methods is None else tuple(methods)
        SCENARIOS.add(
            name,
            Scenario(name, summary, generator, parameter, tuple(levels), replicates, specs, with_plugins),
        )
        return generator

    return add


def generate(spec: str, seed: int = 0, **settings: Any) -> tuple[Dataset, Dataset]:
    """A training and a test set, from a name with optional settings such as `"beach:concepts=3"`.

    >>> train, test = generate("beach", seed=0, concepts=2)
    >>> len(train), len(test), train.bags.n_features
    (60, 200, 2)
    """
    name, typed = parse_spec(spec)
    generator = SCENARIOS.find(name).generator
    settings |= typed
    check_settings(name, generator, settings)
    Between(0, 2**64 - 1).check("The seed", seed)
    train, test = generator(np.random.default_rng(seed), **settings)
    return replace(train, name=name), replace(test, name=name)


def _discover() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        try:
            importlib.import_module(f".{module.name}", __package__)
        except Exception as error:
            report_broken_plugin(f"{__package__}.{module.name}", error)


SCENARIOS: Registry[Scenario] = Registry("scenario", _discover)
