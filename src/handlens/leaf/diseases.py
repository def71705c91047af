"""The rice diseases that handlens knows by name, and their signs."""

import re

HEALTHY = "healthy"
_SPELLINGS = {
    "bacterial-blight": r"(bacterial)?(leaf)?blight|blb|bb",
    "blast": r"(rice)?(leaf)?blast",
    "brown-spot": r"brown(leaf)?spot",
    "leaf-smut": r"(leaf)?smut",
    "tungro": r"(rice)?tungro",
    HEALTHY: r"healthy(leaf|leaves)?|normal|nolesions|nodisease",
}
SIGNS = {
    "bacterial-blight": "straw-coloured stripes with wavy borders, which run down from the tip "
    "along an edge",
    "blast": "spindle-shaped spots with pointed ends, a grey middle and a brown border",
    "brown-spot": "round or oval brown spots like sesame seeds, often with a yellow halo",
    "leaf-smut": "tiny black spots, angular and slightly raised, on both sides of old leaves",
    "tungro": "leaves that turn yellow or orange from the tip down, on stunted plants",
}


def disease_named(label: str) -> str | None:
    """Return the name here that a class's name stands for, if any."""
    letters = re.sub(r"[^a-z]", "", label.lower())
    return next((name for name, forms in _SPELLINGS.items() if re.fullmatch(forms, letters)), None)
