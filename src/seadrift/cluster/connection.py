"""Reaching a scheduler."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeAlias

from seadrift.cluster.local import Cluster
from seadrift.errors import SeadriftError

if TYPE_CHECKING:
    from distributed import Client

Scheduler: TypeAlias = "str | Client | None"
"""An address like `tcp://10.0.0.5:8786`, or a Dask client. None works in this process."""

CONNECT_SECONDS = 10.0


@contextmanager
def connect(scheduler: Scheduler, inputs: Iterable[str | os.PathLike[str]] = ()) -> Iterator[Cluster]:
    """A cluster whose workers have this release of seadrift, and see the `inputs`. A given client is left open."""
    if scheduler is None:
        yield Cluster()
        return
    if not find_spec("distributed"):
        raise SeadriftError("--scheduler needs Dask; install it with pip install 'seadrift[cluster]'.")
    from seadrift.cluster.remote import RemoteCluster

    with ExitStack() as stack:
        client = stack.enter_context(_client_at(scheduler)) if isinstance(scheduler, str) else _checked(scheduler)
        cluster = RemoteCluster(client)
        cluster.check_sees(inputs)
        yield cluster


@contextmanager
def _client_at(address: str) -> Iterator["Client"]:
    from distributed import Client

    _check_answers(address)
    log = logging.getLogger("distributed.client")  # it would bury our sentence about a lost scheduler in tracebacks
    was, log.disabled = log.disabled, True
    try:
        with Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
            yield client
    finally:
        log.disabled = was


def _check_answers(address: str) -> None:
    """A `Client` would wait for ever at a dashboard's port, and would take a worker for a scheduler."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    from distributed import Security, rpc
    from distributed.comm.addressing import get_address_host_port

    try:
        get_address_host_port(address, strict=False)
    except (ValueError, NotImplementedError):
        raise SeadriftError(f"The scheduler {address!r} is not an address; give one like tcp://HOST:8786.") from None
    security = Security().get_connection_args("client")
    if address.startswith("tls://") and not security["ssl_context"]:
        raise SeadriftError(f"{address} needs certificates; name them in Dask's settings, under distributed.comm.tls.")

    async def kind() -> str:
        async with asyncio.timeout(CONNECT_SECONDS), rpc(address, connection_args=security) as other:
            return str((await other.identity())["type"])

    with ThreadPoolExecutor(1) as thread, suppress(OSError):  # a notebook's own thread has a loop already
        if "Scheduler" in thread.submit(asyncio.run, kind()).result():
            return
    raise SeadriftError(
        f"No Dask scheduler answers at {address}; start one with `dask scheduler`, and give the address that it "
        "prints after `Scheduler at`."
    )


def _checked(client: object) -> "Client":
    from distributed import Client

    if not isinstance(client, Client) or client.asynchronous:
        raise SeadriftError(
            f"The scheduler is a {type(client).__name__}; give an address like tcp://HOST:8786, or a synchronous "
            "distributed.Client."
        )
    if client.status != "running":
        raise SeadriftError("The Dask client is closed; keep it open until the results are saved, or give its address.")
    return client
