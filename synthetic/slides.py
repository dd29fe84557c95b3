"""A made-up cohort of whole-slide feature bags."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..datasets.bags import Bags
from ..datasets.dataset import Dataset
from ..datasets.errors import InputError
from .registry import register
from .sampling import numbered
from .settings import BagCount, Between
from .tissue import TISSUE_KINDS, Slide, lesion, section, tissue_kinds

PATCH_SIZE = 256
_CLASS_NAMES = {2: ("normal", "tumour"), 3: ("subtype-a", "subtype-b", "subtype-c")}
_TISSUE_SPREAD, _STAIN_SPREAD = 0.5, 0.25  # per feature, in units of the patch noise
_SIZE_VARIATION = 0.25
_VALUES_IN_MEMORY = 2**25
_MOST_PATCHES, _MOST_VALUES_PER_SLIDE = 50_000_000, 500_000_000


@register("slides", parameter="classes", levels=(2, 3))
def cohort(
    rng: np.random.Generator,
    *,
    classes: Annotated[int, Between(2, 3)] = 2,
    slides: BagCount = 60,
    patients: Annotated[int | None, Between(2, 100_000)] = None,
    test_slides: BagCount = 48,
    patches: Annotated[int, Between(10, 1_000_000)] = 150,
    features: Annotated[int, Between(1, 8192)] = 32,
    contrast: Annotated[float, Between(0.0, 100.0)] = 1.0,
) -> tuple[Dataset, Dataset]:
    """Slides with patients, coordinates, a stain shift per patient and lesions over 1-20% of the tissue.

    Two classes are normal and tumour; three are subtypes, each with a lesion of its own. A lesion moves
    every feature by `contrast`, up or down. By default a patient has two slides. The test cohort has
    other patients.
    """
    patients = max(classes, slides // 2) if patients is None else patients
    if not classes <= patients <= slides:
        raise InputError(
            f"slides: patients must be from {classes} (classes) to {slides} (slides), not {patients}."
        )
    total, values = (slides + test_slides) * patches, patches * features
    if total > _MOST_PATCHES or values > _MOST_VALUES_PER_SLIDE:
        raise InputError(
            f"slides: the limits are {_MOST_PATCHES:,} patches in all and {_MOST_VALUES_PER_SLIDE:,} values "
            f"a slide, but these settings give {total:,} and {values:,}."
        )
    tissue = rng.normal(0, _TISSUE_SPREAD, (TISSUE_KINDS, features))
    signatures = contrast * rng.choice((-1, 1), (classes, features))
    maker = _CohortMaker(rng, [np.concatenate([tissue, tissue + shift]) for shift in signatures], patches)
    test_patients = max(classes, test_slides * patients // slides)
    return maker.make("train", slides, patients), maker.make("test", test_slides, test_patients)


@dataclass(frozen=True)
class _CohortMaker:
    rng: np.random.Generator
    palettes: list[np.ndarray]  # per class: the mean features of each kind of tissue, healthy then diseased
    patches: int

    def make(self, part: str, slides: int, patients: int) -> Dataset:
        rng, names, features = self.rng, _CLASS_NAMES[len(self.palettes)], self.palettes[0].shape[1]
        owners = np.sort(np.arange(slides) % patients)
        codes = owners % len(names)
        stains = rng.normal(0, _STAIN_SPREAD, (patients, features))
        cells = [section(rng, size) for size in self._sizes(codes)]
        masks = [
            np.zeros(len(grid), np.int8) if names[code] == "normal" else lesion(rng, grid)
            for grid, code in zip(cells, codes, strict=True)
        ]
        bags = [
            Slide(self.palettes[code], tissue_kinds(rng, grid) + TISSUE_KINDS * mask, stains[owner], seed)
            for grid, mask, code, owner, seed in zip(
                cells, masks, codes, owners, rng.integers(2**63, size=slides).tolist(), strict=True
            )
        ]
        fits_in_memory = slides * self.patches * features <= _VALUES_IN_MEMORY
        return Dataset(
            name=part,
            bags=Bags(map(Slide.load, bags) if fits_in_memory else bags),
            labels=np.array(names)[codes],
            ids=numbered(part, slides),
            groups=numbered(f"{part}-patient", patients)[owners],
            instance_labels=masks,
            coords=[(PATCH_SIZE * grid).astype(np.int32) for grid in cells],
            positive="tumour" if "tumour" in names else None,
            notes={"patch_size": PATCH_SIZE},
        )

    def _sizes(self, codes: np.ndarray) -> list[int]:
        """Patches per slide. Every class takes its sizes from the same list."""
        factors = self.rng.uniform(1 - _SIZE_VARIATION, 1 + _SIZE_VARIATION, len(codes))
        sizes = np.empty(len(codes), dtype=np.int64)
        for code in np.unique(codes):
            members = self.rng.permutation(np.flatnonzero(codes == code))
            sizes[members] = np.rint(self.patches * factors[: len(members)])
        return sizes.tolist()
