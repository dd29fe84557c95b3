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
# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = dict(zip(FAMILIES, ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#2b2b2b", "#a6abb3"), strict=True))
