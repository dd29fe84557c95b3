"""The families of methods, in the order and the colours of every table and figure."""

NAMES = {
    "IS": "instance-space",
    "BS": "bag-space",
    "ES": "embedded-space",
    "deep": "deep",
    "ensemble": "ensemble",
    "baseline": "baseline",
}
FAMILIES = tuple(NAMES)
# Okabe and Ito's colour-blind safe palette, with violet for their pink: deuteranopes see that as the green.
COLOURS = dict(zip(FAMILIES, ("#d55e00", "#0072b2", "#009e73", "#ae91f2", "#2b2b2b", "#a6abb3"), strict=True))
