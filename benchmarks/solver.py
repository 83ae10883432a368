"""`streetform.solve` beside the dense method as published, on the two fixed problems."""

import json

from harness import print_table, python, shared_folder

if __name__ == "__main__":
    shared = shared_folder(__doc__)
    cases = sorted((shared / "data" / "solver").glob("*.npz"))
    lines = python(shared / "judge" / "solver.py", *cases).splitlines()
    results = (line.split(maxsplit=1) for line in lines)
    print_table({"case": name, **json.loads(figures)} for name, figures in results)
