"""Takes the port, before the slow loading of the model."""

import ipaddress
import socket

from hatekeras.errors import HatekerasError, first_line


def bind(host: str, port: int, *, may_be_public: bool) -> socket.socket:
    """Returns a socket that does not listen yet."""
    try:
        found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        # "localhost" may give ::1 first, where most clients try 127.0.0.1.
        family, kind, protocol, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        if not may_be_public and not ipaddress.ip_address(address[0]).is_loopback:
            raise HatekerasError(
                f"Other machines can reach {address[0]}, so it needs a key. Set HATEKERAS_API_KEY "
                "or --api-key, or pass --no-api-key to let anyone use it."
            )
        bound = socket.socket(family, kind, protocol)
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind(address)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or first_line(error)
        raise HatekerasError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from error
    return bound
