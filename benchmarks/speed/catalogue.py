"""The speed benchmarks by name. A module is imported only when one of its benchmarks runs."""

import importlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...datasets.registry import Registry


@dataclass(frozen=True)
class Benchmark:
    """`function` is "module.name", a generator of rows.

    Attributes:
        one_thread: hold numerical libraries to one thread, since the peer has one.
        takes: the options that the function accepts beside `small`.
    """

    title: str
    function: str
    by_default: bool = True
    one_thread: bool = True
    takes: tuple[str, ...] = ()

    def rows(self, small: bool, **options: Any) -> Iterator[Any]:
        from threadpoolctl import threadpool_limits

        module, name = self.function.split(".")
        function = getattr(importlib.import_module(f".{module}", __package__), name)
        with threadpool_limits(1 if self.one_thread else None):
            yield from function(
                small, **{option: options[option] for option in self.takes if option in options}
            )


BENCHMARKS: Registry[Benchmark] = Registry("benchmark")
for _name, _benchmark in {
    "emd": Benchmark("Earth mover's distance", "matrices.compare_emd"),
    "distances": Benchmark("Chamfer, Hausdorff and the set kernel", "matrices.compare_set_distances"),
    "nested-cv": Benchmark("Nested cross-validation", "learners.compare_nested_cv"),
    "stumps": Benchmark("Boosted stumps", "learners.compare_stumps"),
    "weka": Benchmark("Methods that Weka has", "weka.compare"),
    "networks": Benchmark("CLAM", "networks.compare", one_thread=False),
    "workers": Benchmark("Two workers", "parallel.compare"),
    "scaling": Benchmark("The usual size and ten times it", "scaling.measure", False, takes=("methods",)),
    "large": Benchmark(
        "Large data (bags × instances × features)", "large.measure", False, takes=("methods", "time_limit")
    ),
}.items():
    BENCHMARKS.add(_name, _benchmark)
