"""The most that kcx reads. Past a limit, input is refused before the work is done."""

from kcx.common.errors import InputError

FILE_BYTES = 2 * 2**30  # a file on disk, or a gzipped file's content
UNPACKED_BYTES = 2**30  # a download, an archive's member, or a workbook's content
CELLS = 250_000_000  # rows times columns: 2 GB as numbers
SHEET_CELLS = 50_000_000
COLUMNS = 100_000
LINE_LENGTH = 2**24
LEVELS = 1_000  # of one categorical column, or classes of the target
MAGNITUDE = 1e300  # of a number, so that differences stay finite


def require_within(limit: int, count: int, what: str, place: object) -> None:
    """Refuse a `count` of `what` that is past its limit."""
    if count > limit:
        raise InputError(f"{place}: over the limit of {limit:,} {what}")
