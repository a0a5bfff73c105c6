# SPDX-License-Identifier: GPL-2.0-or-later
"""Loopback ports that stay ours while a daemon restarts."""

import random
import socket

#: Below the kernel's range for outgoing connections, which would otherwise take one by chance.
_RANGE = range(10000, 32000)


class Ports:
    """Reserves TCP ports by holding the UDP port of the same number until close()."""

    def __init__(self) -> None:
        self._held: list[socket.socket] = []

    def take(self) -> int:
        for port in random.SystemRandom().sample(_RANGE, 200):
            holder = socket.socket(type=socket.SOCK_DGRAM)
            try:
                holder.bind(("127.0.0.1", port))
                with socket.socket() as trial:
                    trial.bind(("127.0.0.1", port))
            except OSError:
                holder.close()
                continue
            self._held.append(holder)
            return port
        raise OSError("no free loopback port")

    def close(self) -> None:
        while self._held:
            self._held.pop().close()


def listening(port: int, address: str = "127.0.0.1") -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0
