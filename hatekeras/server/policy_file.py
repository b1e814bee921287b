"""Reloads the policy file when it changes, and keeps the last valid policy if it has a mistake."""

import logging
import threading
from pathlib import Path

from hatekeras.errors import HatekerasError
from hatekeras.policy.loading import Policy, parse_policy, read_policy
from hatekeras.server import monitoring
from hatekeras.server.sources import Source

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_POLLS = 0.4


class PolicyFile:
    """A policy file that is polled for changes. `policy` is its latest valid content.

    The constructor raises `HatekerasError` if the file is invalid at start-up.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        # `_seen` is the file's content at the last poll. `_handled` is the last content that was
        # applied or rejected, so that it is not parsed and logged again.
        self._seen = self._handled = self._read()
        self._use(self._parse())

    def watch(self, source: Source, stopped: threading.Event) -> None:
        while not stopped.wait(_SECONDS_BETWEEN_POLLS):
            self.poll(source)

    def poll(self, source: Source) -> None:
        earlier, self._seen = self._seen, self._read()
        # An editor may be half way through saving, so a change is applied only once two polls in a
        # row have read the same content.
        if self._seen != earlier or self._seen == self._handled:
            return
        self._handled = self._seen
        try:
            # An empty file is refused, since a failed script may have truncated it.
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
