"""Which methods run on which data."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from ..datasets.errors import InputError
from ..datasets.registry import broken_plugins, parse_spec
from ..methods.registry import FAMILIES, METHODS
from ..synthetic import SCENARIOS
from .contenders import Contender, contender


class Lineup:
    """The methods that were `named`, else the `usual` ones (None is all) and the plugins.

    Settings are checked as the methods are met. `missing` holds the names that a broken plugin may have cost.
    """

    def __init__(
        self, named: Sequence[Any] | Mapping[str, Any], usual: Sequence[str] | None, device: str | None
    ) -> None:
        self._usual, self._device = usual, device
        self._registered = cache(self._checked)
        self.missing: dict[str, str] = {}
        if isinstance(named, Mapping):
            pairs = [(method, str(name)) for name, method in named.items()]
        else:
            distinct = {method if isinstance(method, str) else id(method): method for method in named}
            pairs = [(method, None) for method in distinct.values()]
        found = [self._checked(method, name) for method, name in pairs if not self._is_lost(method)]
        require_distinct([method.name for method in found], "methods")
        self._named = found if pairs else None

    def for_datasets(self) -> list[Contender]:
        if self._named is not None:
            return self._named
        if self._usual is None:
            return self._all(sorted(METHODS, key=lambda name: FAMILIES.index(METHODS[name].family)))
        return self._all([*self._usual, *_plugin_methods()])

    def for_scenario(self, spec: str, by_name: bool) -> list[Contender]:
        """A scenario that comes with a suite, and not `by_name`, may decline the named methods."""
        scenario = SCENARIOS.find(parse_spec(spec)[0])
        if scenario.methods is None:
            return self.for_datasets()
        if self._named is None:
            return self._all([*scenario.methods, *(_plugin_methods() if scenario.with_plugins else ())])
        if by_name or scenario.with_plugins:
            return self._named
        names = {method.name for method in self._named}
        return self._all(own for own in scenario.methods if names & {own, parse_spec(own)[0]})

    def _all(self, specs: Iterable[str]) -> list[Contender]:
        return [self._registered(spec) for spec in dict.fromkeys(specs) if not self._is_lost(spec)]

    def _is_lost(self, method: Any) -> bool:
        if isinstance(method, str) and parse_spec(method)[0] not in METHODS and broken_plugins:
            self.missing[method] = f"No method is registered as {method!r}."
            return True
        return False

    def _checked(self, method: Any, name: str | None = None) -> Contender:
        made = contender(method, name)
        device = self._device if made.about.family == "deep" else None
        # Defaults need no check, which spares this process from importing each method's libraries.
        if device or parse_spec(made.spec)[1]:
            try:
                made.build(device=device)
            except InputError as error:
                raise InputError(f"Cannot run {made.name}: {error}") from None
            except Exception:
                pass  # a fault in its code, which its fits report with the traceback
        return made


def require_distinct(names: list[str], kind: str) -> None:
    for name, times in Counter(names).most_common(1):
        if times > 1:
            raise InputError(f"Two {kind} are named {name!r}, so their results would mix. Rename one.")


def _plugin_methods() -> list[str]:
    return [name for name, method in METHODS.items() if not method.module.startswith("milbench.methods.")]
