"""Runs a command as two workers. Start it in a network namespace, as they listen everywhere."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys

if __name__ == "__main__":
    set_flags, up = 0x8914, 1
    fcntl.ioctl(socket.socket(), set_flags, struct.pack("16sH22x", b"lo", up))
    cluster = {"worker": ["127.0.0.1:2222", "127.0.0.1:2223"]}
    workers = [
        subprocess.Popen(
            [sys.executable, "-m", "hatekeras", *sys.argv[1:]],
            env=os.environ | {"TF_CONFIG": json.dumps({"cluster": cluster, "task": task})},
        )
        for task in ({"type": "worker", "index": index} for index in range(2))
    ]
    try:
        sys.exit(any([worker.wait(300) for worker in workers]))  # noqa: C419
    finally:
        for worker in workers:
            worker.kill()
