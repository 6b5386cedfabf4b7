"""A countersign client in one file. It needs Python 3.9 and nothing else: copy it into your project.

    from countersign import NotApproved, guard

    @guard
    def deploy(env: str) -> str:
        return f"shipped to {env}"

    try:
        print(deploy("prod"))
    except NotApproved as refusal:
        print(refusal)  # why not, written for the model

`async def` functions are guarded in the same way.
"""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import contextvars
import copy
import functools
import http.client
import inspect
import json
import os
import random
import re
import sys
import threading
import time
import urllib.parse
import uuid
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, TypeVar, cast, overload

__all__ = ["CountersignError", "NotApproved", "call_options", "guard"]

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

_ROUND_S = 50  # Under the 60 s at which many reverse proxies cut an idle request.
_ANSWER_WITHIN_S = 15
_QUEUED_OUTAGE_S = 300
_CLAIM_OUTAGE_S = 30
_REPORT_OUTAGE_S = 10
_JSON_LINES = "application/x-ndjson"
_REFUSED_CLAIMS = ("lease-inactive", "lease-expired", "not-approved")

_options: contextvars.ContextVar[dict[str, Any]] = contextvars.ContextVar("countersign", default={})


class CountersignError(Exception):
    """The call did not run, because of a mistake or a failure. `code` is one of the HTTP API's, or `unreachable`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class NotApproved(CountersignError):
    """The call did not run, because it was refused. The message is written for the model."""

    def __init__(self, source: str, approval_id: str, message: str) -> None:
        super().__init__("not-approved", message)
        self.source = source
        self.approval_id = approval_id


@contextlib.contextmanager
def call_options(**fields: Any) -> Iterator[None]:
    """Adds fields of the request, such as `reason`, `session_id` or `call_id`, to the guarded calls inside it."""
    token = _options.set({**_options.get(), **fields})
    try:
        yield
    finally:
        _options.reset(token)


@overload
def guard(function: F, /) -> F: ...
@overload
def guard(
    *, tool: str | None = None, omit: Iterable[str] = (), url: str | None = None, key: str | None = None, **fields: Any
) -> Callable[[F], F]: ...
def guard(
    function: F | None = None,
    /,
    *,
    tool: str | None = None,
    omit: Iterable[str] = (),
    url: str | None = None,
    key: str | None = None,
    **fields: Any,
) -> F | Callable[[F], F]:
    """Makes each call of a function wait for approval, then run once with the arguments that were shown.

    `omit` names parameters that are neither shown nor bound, such as a framework's context. `fields` are those of the
    request, in snake case, such as `display` or `max_wait`. With `detach=True` and a `call_id`, a call that would have
    to wait raises `NotApproved` with source `pending`, and leaves its card.
    """
    omitted = {"self", "cls", *omit}

    def decorate(inner: F) -> F:
        if inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
            raise TypeError("A generator would run after its approval has ended. Guard the function that it calls.")
        signature = inspect.signature(inner)

        def prepare(args: Any, kwargs: Any) -> tuple[_Call, inspect.BoundArguments]:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            shown = {name: value for name, value in bound.arguments.items() if name not in omitted}
            _encode(shown)  # Its message for an argument that is not data is clearer than a copy's.
            # The function gets a copy, so that nothing which the caller changes during the wait can run.
            shown = copy.deepcopy(shown)
            bound.arguments.update(shown)
            call = _Call(_Daemon(url, key), tool or inner.__name__, shown, {**fields, **_options.get()})
            return call, bound

        @functools.wraps(inner)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            call, bound = prepare(args, kwargs)
            call.acquire()
            with call.running():
                try:
                    result = inner(*bound.args, **bound.kwargs)
                except BaseException:
                    call.finish("failed")
                    raise
            call.finish("succeeded")
            return result

        @functools.wraps(inner)
        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            call, bound = prepare(args, kwargs)
            acquiring = _in_thread(call.acquire)
            try:
                await asyncio.wrap_future(acquiring)
            except asyncio.CancelledError:
                _in_thread(lambda: call.interrupt(acquiring))
                raise
            outcome = "failed"
            try:
                with call.running():
                    result = await inner(*bound.args, **bound.kwargs)
                outcome = "succeeded"
                return result
            finally:
                await asyncio.wrap_future(_in_thread(lambda: call.finish(outcome)))

        return cast(F, guarded_async if inspect.iscoroutinefunction(inner) else guarded)

    return decorate if function is None else decorate(function)


class _Call:
    """One call, from asking to reporting how it ended."""

    def __init__(self, daemon: _Daemon, tool: str, args: dict[str, Any], fields: dict[str, Any]) -> None:
        named = {re.sub("_(.)", lambda m: m[1].upper(), name): value for name, value in fields.items()}
        self._detach = bool(named.pop("detach", False))
        if self._detach and not named.get("callId"):
            raise CountersignError("bad-request", "`detach` needs a `call_id`, by which a later call finds the card.")
        self._daemon = daemon
        self._call = {"tool": tool, "args": args, **({"estimate": named["estimate"]} if named.get("estimate") else {})}
        # Never an id that another worker could have too: the daemon would take its claim for our retry.
        self._holder = {"claimId": str(uuid.uuid4())}
        # Without a call id nobody could find the card again, so it ends if this process dies.
        defaults = {"callId": str(uuid.uuid4()), "attached": not named.get("callId")}
        named["detached"] = self._detach or None
        given = {name: value for name, value in named.items() if value is not None}
        claim = {**self._holder, "whenApproved": not self._detach}
        self._request: dict[str, Any] = {**defaults, **given, **self._call, "claim": claim}
        self._id: str | None = None
        self._renew_every_s = 0.0
        self._interrupted = threading.Event()

    def acquire(self) -> None:
        """Returns once this caller, and no other, may run the call."""
        try:
            approval = self._ask()
            if self._detach and approval["state"] == "pending":
                raise NotApproved("pending", approval["id"], "Not approved yet: the request is still waiting.")
            approval = self._wait(approval)
            if approval["state"] != "approved":
                raise NotApproved(approval["source"], approval["id"], approval["message"])
            self._renew_every_s = (approval.get("claimed") or self._claim(approval["id"]))["renewEveryMs"] / 1000
        except NotApproved:
            raise
        except BaseException:
            self._abandon()
            raise

    def interrupt(self, acquiring: concurrent.futures.Future[None]) -> None:
        """Withdraws the card from another thread, and gives back a lease that was taken meanwhile."""
        self._interrupted.set()
        self._tell("cancel")
        concurrent.futures.wait([acquiring])
        self._abandon()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Sends heartbeats, without which the card would say that the outcome is unknown."""
        done = threading.Event()

        def beat() -> None:
            while not done.wait(min(self._renew_every_s, 3600)):
                self._tell("renew", self._holder)

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def finish(self, result: str) -> None:
        self._tell("finish", {**self._holder, "result": result}, _REPORT_OUTAGE_S)

    def _ask(self) -> dict[str, Any]:
        """Waits the first round in the same request, in which an approval also takes the lease."""
        started = time.time()
        path = "/v1/approvals" if self._detach else f"/v1/approvals?wait={_ROUND_S}"
        try:
            for approval in self._daemon.lines("POST", path, self._request):
                self._id = approval["id"]
                if self._interrupted.is_set():
                    raise CountersignError("not-approved", "The call was cancelled.")
        except CountersignError as error:
            if not self._id or error.code != "unreachable":
                raise
        # A process that was suspended may read of a lease that has lapsed since. Claiming again tells.
        if "claimed" in approval and time.time() - started > approval["claimed"]["renewEveryMs"] / 1000:
            del approval["claimed"]
        return approval

    def _wait(self, approval: dict[str, Any]) -> dict[str, Any]:
        # While `noteUntil` is set, the denier is typing a reason for the model.
        while approval["state"] == "pending" or approval.get("noteUntil"):
            end_ms = approval.get("noteUntil") or approval.get("expiresAt")
            until = end_ms / 1000 if end_ms else time.time() + _QUEUED_OUTAGE_S
            started = time.monotonic()
            approval = self._retry("GET", f"?wait={_ROUND_S}", None, until)
            # A daemon that is shutting down answers without holding the request.
            if approval["state"] == "pending" and time.monotonic() - started < 0.1:
                time.sleep(0.1)
        return approval

    def _claim(self, approval_id: str) -> dict[str, Any]:
        try:
            return self._retry("POST", "/claim", {**self._call, **self._holder}, time.time() + _CLAIM_OUTAGE_S)
        except CountersignError as error:
            if error.code not in _REFUSED_CLAIMS:
                raise
            # The request may have taken the lease long ago, unknown to us.
            self._tell("release", self._holder)
            # One code stands for a used lease and for a revoked one. The outcome tells them apart.
            outcome = self._tell("", method="GET").get("outcome", "never-ran")
            source = "lapsed" if outcome == "never-ran" else "spent"
            raise NotApproved(source, approval_id, f"The call did not run. {error}") from None

    def _abandon(self) -> None:
        # First, so that no approval can take the lease after it has been given back.
        self._tell("cancel")
        self._tell("release", self._holder)
        self._tell("cancel")

    def _tell(self, what: str, body: Any = None, patience_s: float = 0, method: str = "POST") -> dict[str, Any]:
        """A report. If the daemon cannot be told, time ends the request by itself."""
        with contextlib.suppress(CountersignError):
            if self._id:
                return self._retry(method, what and f"/{what}", body, time.time() + patience_s, interruptible=False)
        return {}

    def _retry(self, method: str, path: str, body: Any, until: float, interruptible: bool = True) -> dict[str, Any]:
        """Rides out a restart of the daemon."""
        pause_s = 0.05
        while not (interruptible and self._interrupted.is_set()):
            try:
                return self._daemon.send(method, f"/v1/approvals/{self._id}{path}", body)
            except CountersignError as error:
                if error.code not in ("unreachable", "unavailable") or time.time() >= until:
                    raise
            time.sleep(pause_s * random.uniform(0.5, 1))
            pause_s = min(pause_s * 2, 1)
        raise CountersignError("not-approved", "The call was cancelled.")


class _Daemon:
    """JSON to and from the daemon. Not through urllib, whose proxies and redirects would take the key elsewhere."""

    def __init__(self, url: str | None, key: str | None) -> None:
        local = f"http://127.0.0.1:{_setting('COUNTERSIGN_PORT') or 8471}"
        self._url = urllib.parse.urlsplit(url or _setting("COUNTERSIGN_URL") or local)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise CountersignError("bad-config", f"COUNTERSIGN_URL is not an address such as {local}.")
        self._key = key or _setting("COUNTERSIGN_API_KEY")

    def send(self, method: str, path: str, body: Any) -> dict[str, Any]:
        return [*self.lines(method, path, body)][-1]

    def lines(self, method: str, path: str, body: Any) -> Iterator[dict[str, Any]]:
        """The answer. An ask that has to wait says so first."""
        url = self._url
        key = self._key or self._local_key()
        headers = {"Content-Type": "application/json", **({"Authorization": f"Bearer {key}"} if key else {})}
        headers["Accept"] = f"{_JSON_LINES}, application/json"
        connect = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        timeout_s = _ANSWER_WITHIN_S + (_ROUND_S if "?wait=" in path else 0)
        try:
            with contextlib.closing(connect(url.netloc, timeout=timeout_s)) as connection:
                connection.request(method, url.path.rstrip("/") + path, body and _encode(body), headers)
                response = connection.getresponse()
                is_held = response.getheader("Content-Type", "").startswith(_JSON_LINES)
                answer: dict[str, Any] = json.loads(response.readline() if is_held else response.read())
                if response.status < 300:
                    yield answer
                    yield from map(json.loads, response)
                    return
        except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
            message = f"Cannot reach countersign at {url.scheme}://{url.netloc} ({error})."
            raise CountersignError("unreachable", f"{message} Start it, or set COUNTERSIGN_URL.") from error
        failure = answer.get("error")
        if isinstance(failure, dict) and "code" in failure:
            raise CountersignError(failure["code"], failure["message"])
        raise CountersignError("unreachable", f"What answers at {url.netloc} is not countersign ({response.status}).")

    def _local_key(self) -> str | None:
        """The key that a daemon of this user made. It never leaves this machine."""
        if not re.fullmatch(r"localhost|::1|127(\.\d+){3}", self._url.hostname or ""):
            return None
        folders = {
            "darwin": Path.home() / "Library" / "Application Support",
            "win32": Path(_setting("LOCALAPPDATA") or Path.home() / "AppData" / "Local"),
        }
        shared = folders.get(sys.platform) or Path(_setting("XDG_DATA_HOME") or Path.home() / ".local" / "share")
        with contextlib.suppress(FileNotFoundError):
            return (Path(_setting("COUNTERSIGN_DATA_DIR") or shared / "countersign") / "api-key").read_text().strip()
        return None


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip().strip("\"'")


def _encode(value: Any) -> bytes:
    try:
        return json.dumps(value, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        fix = "Pass it as text or plain data, or name the parameter in `omit`."
        raise CountersignError("bad-request", f"An argument cannot be shown ({error}). {fix}") from None


def _in_thread(work: Callable[[], T]) -> concurrent.futures.Future[T]:
    """A thread of its own, since a few long waits would use up the event loop's pool."""
    future: concurrent.futures.Future[T] = concurrent.futures.Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run).start()
    return future
