from pathlib import Path

from kcx.data.assembly import stream
from kcx.data.readers import open_table


def stream_rows(source, numeric, categorical):
    """Read a file in blocks, as `kcx predict` does."""
    return stream(
        open_table(Path(source.path), source, [*numeric, *categorical], whole=False), numeric, categorical
    )
