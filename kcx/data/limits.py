"""The most that kcx reads. Past a limit, input is refused before the work is done."""

FILE_BYTES = 4 * 2**30  # a file on disk, or a gzipped file's content
UNPACKED_BYTES = 2**30  # a download, an archive's member, or a workbook's content
CELLS = 500_000_000  # rows times columns: 4 GB as numbers
COLUMNS = 100_000
LEVELS = 1_000  # of one categorical column, or classes of the target
MAGNITUDE = 1e300  # of a number, so that differences stay finite


def in_units(size: int) -> str:
    """A size for a message.

    >>> in_units(4 * 2**30)
    '4 GiB'
    """
    return f"{size / 2**30:.3g} GiB" if size >= 2**30 else f"{size / 2**20:.3g} MiB"
