import json, sys
from pathlib import Path
from codemoor.core.workspace import Workspace


def main():
    import logging, os

    if os.environ.get("CODEMOOR_DEBUG"):
        logging.basicConfig(level=logging.DEBUG)
    w = Workspace(Path(sys.argv[2]))
    if sys.argv[3] == "sync":
        print(
            w.sync(),
            [
                (f.path, f.skipped or f.problem)
                for f in w._syncer.files.values()
                if f.skipped or f.problem
            ],
        )
    else:
        for row in w.export_calls() if sys.argv[4] == "calls" else w.export_map():
            sys.stdout.write(json.dumps(row) + "\n")
    w.close()
