"""Which parameters an estimator takes.

Importing an estimator is slow and runs a plug-in's code, so a worker does it and the answer is cached
under the code's fingerprint.
"""

from collections.abc import Mapping
from pathlib import Path

from kcx.common.errors import InputError
from kcx.common.files import cache_folder
from kcx.runner.fingerprint import CodeReader, digest, recall, remember
from kcx.runner.process import WorkerProcess

# A parameter's name, and whether its default is true or false.
Signature = dict[str, bool]


def signatures(places: Mapping[str, str], folder: Path) -> dict[str, Signature]:
    """The signature of each "module:Class" in `places`, which says where it was named."""
    reader = CodeReader(folder)
    found: dict[str, Signature] = {}
    with WorkerProcess() as worker:
        for estimator, place in places.items():
            fingerprint = reader.fingerprint([estimator])
            cached = (
                cache_folder() / "signatures" / digest([estimator, fingerprint.code, fingerprint.libraries])
            )
            answer = recall(cached)
            if not isinstance(answer, dict):
                answer = worker.ask(
                    "describe", estimator, str(folder.resolve()) if fingerprint.local_files else None
                )
                if not isinstance(answer, dict):
                    raise InputError(f"{place}: cannot load the estimator {estimator}: {answer}")
                remember(cached, answer)
            found[estimator] = answer
    return found
