"""The names that columns go by, as patterns over `name_key`. Earlier patterns are surer."""

import re

_ID = "(ids?|names?|no|nr|num|number|code|barcode|idx|index|uu?id|key)?"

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
    re.compile(
        f"(patients?|subject|subj|participant|donor){_ID}|.*patient.*(id|nr|barcode)|(pat|pt|p)id|mrn"
    ),
    re.compile("cases?(submitter)?(id|uuid|name|no|nr|number|code|barcode)|submitterid|groupid"),
    re.compile("(person|individual|animal|mouse|rat)(id|no|nr|number)"),
)
# As often a class as a patient: these count only with more than two values.
PERHAPS_PATIENT = re.compile("case|groups?|person|individual|animal|mouse")
INSTANCE_LABEL = re.compile("(instance|inst|patch|tile)(label|class)s?")
COORDS = tuple(
    re.compile(f"(coord|patch|tile|locationcenter){axis}|{axis}coord|centroid{axis}(μm|px)") for axis in "xy"
)
ROW_ID = re.compile(
    r"id|idx|index|level0|indexlevel0|unnamed\d*|split|(k|cv)?fold\d*|is(train|val|valid|test)|"
    "(number)?objectnumber|"
    f"(row|instance|inst|patch|tile|segment|conformation){_ID}"
)
SPLIT_PARTS = {
    "train": re.compile("train(ing)?"),
    "val": re.compile("val(id|idation)?|dev"),
    "test": re.compile("test(ing)?"),
}


def is_label(key: str) -> bool:
    """Whether the name can mean nothing else."""
    return any(pattern.fullmatch(key) for pattern in (*LABEL[:2], INSTANCE_LABEL))


def is_known(key: str) -> bool:
    patterns = (*BAG, *LABEL, *PATIENT, INSTANCE_LABEL, *SPLIT_PARTS.values())
    return any(pattern.fullmatch(key) for pattern in patterns)
