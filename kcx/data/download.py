"""Get the bytes at an address, with time-outs and bounded retries. Proxies come from the environment."""

import time
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import NameResolutionError

import kcx
from kcx.data.supply import Progress, SourceError, require_small

ATTEMPTS = 3
PAUSE = 0.3  # seconds before the second attempt; it doubles
CONNECT_TIMEOUT = 3.05
READ_TIMEOUT = 20.0
_PASSING = {408, 429, 500, 502, 503, 504}
_REST = 60.0  # seconds for which a host that could not be reached is not asked again

_unreachable: dict[str, tuple[float, str]] = {}


def download(address: str, name: str, progress: Progress | None = None) -> bytes:
    """The body of a successful reply. Anything else is a `SourceError`."""
    host = urlsplit(address).netloc
    until, reason = _unreachable.get(host, (0.0, ""))
    if time.monotonic() < until:
        raise SourceError(reason)
    for attempt in range(ATTEMPTS):
        time.sleep(PAUSE * 2 ** (attempt - 1) if attempt else 0)
        try:
            return _get(address, name, progress)
        except requests.exceptions.SSLError as error:
            raise SourceError(
                f"certificate or TLS error: {_root_cause(error)}; REQUESTS_CA_BUNDLE names other authorities"
            ) from error
        except requests.HTTPError as error:
            status = error.response.status_code
            reason = f"HTTP {status}"
            if status not in _PASSING:
                raise SourceError(reason, status) from error
        except OSError as error:
            reason = _root_cause(error)
            # Only a failure to connect carries a `reason`; a dropped or silent connection does not.
            cause = getattr(next(iter(error.args), None), "reason", None)
            if cause is not None and (attempt > 0 or isinstance(cause, NameResolutionError)):
                reason = f"cannot connect: {reason}"
                _unreachable[host] = time.monotonic() + _REST, reason
                raise SourceError(reason) from error
    raise SourceError(f"{reason}, after {ATTEMPTS} attempts")


def _get(address: str, name: str, progress: Progress | None) -> bytes:
    headers = {"User-Agent": f"kcx/{kcx.__version__}"}
    with requests.get(
        address, headers=headers, stream=True, timeout=(CONNECT_TIMEOUT, READ_TIMEOUT)
    ) as reply:
        reply.raise_for_status()
        length = reply.headers.get("Content-Length", "")
        total = int(length) if length.isdecimal() and "Content-Encoding" not in reply.headers else None
        body = bytearray()
        require_small(total or 0)
        for piece in reply.iter_content(2**16):
            body += piece
            require_small(len(body))
            if progress:
                progress(name, len(body), total)
    if progress:
        progress(name, len(body), len(body))
    return bytes(body)


def _root_cause(error: BaseException) -> str:
    while (cause := error.__cause__ or error.__context__) is not None:
        error = cause
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
