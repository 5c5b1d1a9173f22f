"""Models fitted to a user's table, and the file that stores one."""

from kcx.models.model import Model
from kcx.models.storage import load, save

__all__ = ["Model", "load", "save"]
