"""Keeps the server on the newest content of its policy file that has no mistake."""

import logging
import threading
from pathlib import Path

from hatekeras.errors import HatekerasError
from hatekeras.policy.loading import Policy, parse_policy, read_policy
from hatekeras.server import monitoring
from hatekeras.server.sources import Source

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.4


class PolicyFile:
    """Raises `HatekerasError` if the file has a mistake at the start."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # These are the last look's finding, and the last one that was acted on.
        self._seen = self._handled = self._read()
        self._use(self._parse())

    def watch(self, source: Source, stopped: threading.Event) -> None:
        while not stopped.wait(_SECONDS_BETWEEN_LOOKS):
            self.look(source)

    def look(self, source: Source) -> None:
        earlier, self._seen = self._seen, self._read()
        # An editor may be half way through saving, so a change counts once it is seen twice.
        if self._seen != earlier or self._seen == self._handled:
            return
        self._handled = self._seen
        try:
            # A script that fails while it writes the file leaves it empty.
            if not self._seen:
                raise HatekerasError(f"{self._path} is empty. For no rules, write {{}} in it.")
            policy = self._parse()
            policy.check(source.version.manifest.task)
        except HatekerasError as error:
            monitoring.BROKEN_POLICY.set(1)
            logger.warning("Policy %s still decides. %s", self.policy.name, error)
        else:
            self._use(policy)

    def _read(self) -> bytes | str:
        """Returns the file's content, or the message that says why it cannot be read."""
        try:
            return read_policy(self._path)
        except HatekerasError as error:
            return str(error)

    def _parse(self) -> Policy:
        if isinstance(self._seen, str):
            raise HatekerasError(self._seen)
        return parse_policy(self._seen, str(self._path))

    def _use(self, policy: Policy) -> None:
        self.policy = policy
        monitoring.POLICY.info({"name": policy.name})
        monitoring.BROKEN_POLICY.set(0)
        logger.info("Policy %s is read from %s", policy.name, self._path)
