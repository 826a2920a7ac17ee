"""The classes that the prelude declares."""

import re
from pathlib import Path

PRELUDE = Path(__file__).with_name("prelude.txt")
# Their full names, as they are published, and their slots.
SLOTS = {
    name.replace("::", "."): name.rpartition(":")[2]
    for name in re.findall(r"^(?:class|module) ([\w:]+)", PRELUDE.read_text("utf-8"), re.M)
} | {"Kernel": "Object"}
