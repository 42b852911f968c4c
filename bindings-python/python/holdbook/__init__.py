"""Reserve something scarce and settle it exactly once, whatever is retried, times out or crashes.

Start with `holdbook.open`.
"""

from holdbook import _native
from holdbook._book import AtomicResults, Book, Handle, each, import_book, open
from holdbook._calls import Command
from holdbook._endpoints import NodeError
from holdbook._error import HoldbookError, StorageError
from holdbook._generated import public
from holdbook._generated.public import *  # noqa: F403
from holdbook._runner import EvmRunner, Runner, Signer, SignerRefusal
from holdbook._telemetry import instrument
from holdbook._wire import to_wire
from holdbook._worker import Worker

__version__ = _native.version()
__all__ = [
    "AtomicResults",
    "Book",
    "Command",
    "EvmRunner",
    "Handle",
    "HoldbookError",
    "NodeError",
    "Runner",
    "Signer",
    "SignerRefusal",
    "StorageError",
    "Worker",
    "each",
    "import_book",
    "instrument",
    "open",
    "to_wire",
]
__all__ += public.__all__
