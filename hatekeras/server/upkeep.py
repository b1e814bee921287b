"""Background jobs on the store: sending verdicts to the site's webhook, and deleting old texts."""

import threading
import time
from collections.abc import Callable

import urllib3

from hatekeras.errors import HatekerasError
from hatekeras.review import webhooks
from hatekeras.review.erasing import delete_old_texts
from hatekeras.review.store import Store, StoreError
from hatekeras.server import monitoring

_SECONDS_FOR_WEBHOOK = 15
_SECONDS_BETWEEN_DELETIONS = 600


class Webhook:
    """Sends moderators' verdicts to the `--webhook` URL, signed with `--webhook-secret`."""

    def __init__(self, url: str, secret: str | None) -> None:
        try:
            parts = urllib3.util.parse_url(url)
        except ValueError:
            parts = urllib3.util.Url()
        if parts.scheme not in ("http", "https") or not parts.host or parts.auth:
            raise HatekerasError(
                "--webhook takes an address such as https://HOST/PATH, with no password in it."
            )
        self._url, self._key = url, webhooks.signing_key(secret)
        self._pool = urllib3.PoolManager(retries=False, timeout=_SECONDS_FOR_WEBHOOK)

    def watch(self, store: Store, stopped: threading.Event) -> None:
        def send_all() -> None:
            while not stopped.is_set() and (message := webhooks.reserve(store, time.time())):
                is_taken = self._send(message)
                monitoring.WEBHOOKS.labels("taken" if is_taken else "failed").inc()
                webhooks.settle(store, message, time.time(), is_taken=is_taken)

        _repeat(send_all, 1, stopped)

    def _send(self, message: webhooks.Message) -> bool:
        headers = webhooks.signed_headers(message, self._key)
        try:
            answer = self._pool.request(
                "POST", self._url, body=message.body, headers=headers, preload_content=False
            )
        except urllib3.exceptions.HTTPError as error:
            fault = type(error).__name__
        else:
            # The body is not read, because only the status matters and the body could be huge.
            answer.close()
            answer.release_conn()
            if 200 <= answer.status < 300:
                return True
            fault = f"status {answer.status}"
        # The warning leaves out the URL, since it may contain a secret token.
        monitoring.warn(f"The webhook did not take a verdict ({fault}). It will be sent again.")
        return False


def watch_old_texts(store: Store, keep_days: float, stopped: threading.Event) -> None:
    _repeat(lambda: delete_old_texts(store, keep_days), _SECONDS_BETWEEN_DELETIONS, stopped)


def _repeat(job: Callable[[], object], seconds: float, stopped: threading.Event) -> None:
    while not stopped.is_set():
        try:
            job()
        except StoreError as error:
            monitoring.warn(str(error))
        stopped.wait(seconds)
