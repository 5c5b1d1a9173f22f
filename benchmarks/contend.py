"""Run one contender in this process: `python -m benchmarks.contend MODULE:FUNCTION INPUTS.npz OUT.json`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

if __name__ == "__main__":
    function, inputs_file, out = sys.argv[1:]
    with np.load(inputs_file) as stored:
        inputs = {name: value.item() if value.ndim == 0 else value for name, value in stored.items()}
    Path(out).write_text(json.dumps(asdict(resolve_name(function)(inputs))))
