"""The names that columns go by, as patterns over `name_key`. Earlier patterns are surer."""

import re

_ID = "(ids?|names?|no|nr|num|number|code|barcode|idx|index)?"

BAG = (
    re.compile(f"bags?{_ID}"),
    re.compile(f"(slide|wsi|image|img|molecule|mol|compound|document|doc|sample|specimen|file){_ID}"),
)
LABEL = (
    re.compile("(bag|slide)(label|class)"),
    re.compile("labels?|class|target|classlabel|class(id|name)"),
    re.compile("diagnosis|outcome|category|subtype|response|groundtruth|y"),
)
PATIENT = (
    re.compile(f"(patient|subject|participant|donor){_ID}|.*patient.*(id|nr|barcode)|patid|pid|mrn"),
    re.compile("case(submitter)?(id|name|no|nr|number|code|barcode)|submitterid|groupid"),
)
# As often a class as a patient: these count only with more than two values.
PERHAPS_PATIENT = re.compile("case|groups?")
INSTANCE_LABEL = re.compile("(instance|inst|patch|tile)(label|class)s?")
COORDS = tuple(re.compile(f"(coord|patch|tile){axis}|{axis}coord") for axis in "xy")
ROW_ID = re.compile(
    r"id|idx|index|level0|indexlevel0|unnamed\d*|split|fold|"
    f"(row|instance|inst|patch|tile|segment|conformation){_ID}"
)
SPLIT_PARTS = {
    "train": re.compile("train(ing)?"),
    "val": re.compile("val(id|idation)?"),
    "test": re.compile("test(ing)?"),
}


def is_label(key: str) -> bool:
    """Whether the name can mean nothing else."""
    return any(pattern.fullmatch(key) for pattern in (*LABEL[:2], INSTANCE_LABEL))


def is_known(key: str) -> bool:
    patterns = (*BAG, *LABEL, *PATIENT, INSTANCE_LABEL, *SPLIT_PARTS.values())
    return any(pattern.fullmatch(key) for pattern in patterns)
