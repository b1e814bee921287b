"""As much of Discord's REST API and gateway as a bot needs to sign in, listen and delete."""

import asyncio
import json
import socket
import threading

from aiohttp import web

_BOT = {"id": "1", "username": "bot", "discriminator": "0", "avatar": None, "bot": True}
_APPLICATION = {
    **{"id": "1", "name": "bot", "description": "", "icon": None, "verify_key": "", "flags": 0},
    **{"bot_public": False, "bot_require_code_grant": False, "owner": _BOT},
}


def message(number, content, **fields):
    return {
        **{"id": str(number), "channel_id": "10", "type": 0, "content": content},
        "author": {"id": "7", "username": "someone", "discriminator": "0", "avatar": None},
        **{name: [] for name in ("attachments", "embeds", "mentions", "mention_roles")},
        **dict.fromkeys(["pinned", "tts", "mention_everyone"], False),
        **{"timestamp": "2026-01-01T00:00:00+00:00", "edited_timestamp": None, **fields},
    }


class Discord:
    """Sends `events` to a bot that connects, and lists the messages that it `deleted`."""

    def __init__(self, events):
        self.events, self.deleted = events, []
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.address = "{}:{}".format(*self._socket.getsockname())
        self._stopped = threading.Event()

    def __enter__(self):
        threading.Thread(target=asyncio.run, args=(self._serve(),), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopped.set()

    async def _serve(self):
        app = web.Application()
        app.router.add_get("/gateway", self._gateway)
        app.router.add_get("/{what:users|oauth2/applications}/@me", self._identity)
        app.router.add_delete("/channels/10/messages/{number}", self._delete)
        await (runner := web.AppRunner(app, shutdown_timeout=0.1)).setup()
        await web.SockSite(runner, self._socket).start()
        while not self._stopped.is_set():
            await asyncio.sleep(0.05)
        await runner.cleanup()

    async def _identity(self, request):
        found = _BOT if request.match_info["what"] == "users" else _APPLICATION
        # The client wants this content type with no charset after it.
        return web.Response(body=json.dumps(found).encode(), content_type="application/json")

    async def _delete(self, request):
        self.deleted.append(int(request.match_info["number"]))
        return web.Response(status=204)

    async def _gateway(self, request):
        await (gateway := web.WebSocketResponse()).prepare(request)
        await gateway.send_json({"op": 10, "d": {"heartbeat_interval": 600_000}})
        resume = f"ws://{self.address}/gateway"
        ready = {"user": _BOT, "guilds": [], "session_id": "s", "resume_gateway_url": resume}
        async for received in gateway:
            is_identifying = received.json()["op"] == 2
            for number, (name, data) in enumerate(
                [("READY", ready), *self.events] * is_identifying
            ):
                await gateway.send_json({"op": 0, "t": name, "s": number + 1, "d": data})
        return gateway
