"""A model server's URL and API key, and the redaction of keys from messages and logs."""

import base64
import ipaddress
import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from eafg_core.errors import InputError

OWN_KEY = "EAFG_API_KEY"
"""The variable that holds the key for a server other than the vendor's."""
_HIDDEN = "[hidden]"
_SHORTEST_KEY = 6
"""A shorter key is a placeholder like `none`; hiding it would garble ordinary words."""
_TOKEN_IN_PATH = 16
_MASKED_KEY = re.compile(r"\b(?:sk-|AIza)[\w-]*\*{3,}[\w-]*")
_LOGGERS_OF_URLS = ("httpx", "httpx2", "openai._base_client")


@dataclass(frozen=True)
class Vendor:
    url: str
    url_variable: str
    key_variables: tuple[str, ...]
    """The first that is set wins."""

    def serves(self, url: SplitResult) -> bool:
        host = urlsplit(self.url).hostname
        return url.scheme == "https" and f".{url.hostname}".endswith(f".{host}")


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    """Without a user, a password or a query."""
    key: str = field(repr=False)
    """Empty for a server that takes none."""
    key_variable: str
    """The environment variable for the key."""
    headers: Mapping[str, str] = field(repr=False)
    query: Mapping[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    def __str__(self) -> str:
        return self.hide(public_url(self.url))

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    def hide(self, text: str) -> str:
        """Redact every key, whole or as vendors mask it."""
        for secret in self.secrets:
            text = text.replace(secret, _HIDDEN)
        return _MASKED_KEY.sub(_HIDDEN, text)

    @contextmanager
    def hidden_from_logs(self) -> Iterator[None]:
        """Redact keys from the URLs that HTTP libraries log."""

        def scrub(record: logging.LogRecord) -> bool:
            record.msg, record.args = self.hide(record.getMessage()), ()
            return True

        for name in _LOGGERS_OF_URLS:
            logging.getLogger(name).addFilter(scrub)
        try:
            yield
        finally:
            for name in _LOGGERS_OF_URLS:
                logging.getLogger(name).removeFilter(scrub)


def public_url(url: str) -> str:
    """A base URL without the parts that may hold a key: the user, the password, the query and long path segments."""
    try:
        parts = _split(url)
    except InputError:
        return _HIDDEN
    path = "/".join(_HIDDEN if len(part) >= _TOKEN_IN_PATH else part for part in parts.path.split("/"))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"


def find_endpoint(vendor: Vendor, base_url: str | None) -> Endpoint:
    """The vendor's key goes to the vendor's host, and to the address in the vendor's own variable. Nowhere else."""
    parts = _split(base_url if base_url is not None else _variable(vendor.url_variable) or vendor.url)
    hosted = vendor.serves(parts)
    if hosted:
        variables = vendor.key_variables
    else:
        variables = (OWN_KEY,) if base_url is not None else (OWN_KEY, *vendor.key_variables)
    variable = next((name for name in variables if _variable(name)), variables[0])
    key = _variable(variable)
    if hosted and not key:
        raise InputError(f"this model needs a key: set {' or '.join(variables)}, or name your server with --base-url")
    if key and not re.fullmatch(r"[!-~]+", key):
        raise InputError(f"{variable} holds a space or a character that no key has: set it again")

    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    secrets = [_variable(name) for name in (OWN_KEY, *vendor.key_variables)]
    secrets += [*query.values(), *(name for name, value in query.items() if not value)]
    secrets += [part for part in parts.path.split("/") if len(part) >= _TOKEN_IN_PATH]
    headers = {}
    if parts.username or parts.password:
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        token = base64.b64encode(f"{user}:{password}".encode()).decode()
        headers["Authorization"] = f"Basic {token}"
        secrets += [token, password or user]
    forms = {form for secret in secrets if len(secret) >= _SHORTEST_KEY for form in (secret, quote(secret, safe=""))}
    url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    return Endpoint(url, key, variable, headers, query, tuple(sorted(forms, key=len, reverse=True)))


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and re.fullmatch(r"[!-~]+", url):
            return parts
    except ValueError:
        pass
    # The URL is not repeated, since it may hold a key.
    raise InputError("the base URL must be an http or https address, such as http://localhost:8000/v1")
