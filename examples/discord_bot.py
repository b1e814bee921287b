"""Sends a Discord server's messages to hatekeras, and deletes those that are blocked or removed.

Discord cannot hold a message back, so one that is sent to review stays up until its verdict.
docs/review.md says how to run this.
"""

import os
from contextlib import suppress

import aiohttp
import discord
from aiohttp import web
from standardwebhooks import Webhook, WebhookVerificationError

SERVER = os.environ.get("HATEKERAS_URL", "http://127.0.0.1:8501")
HEADERS = {"Authorization": f"Bearer {os.environ.get('HATEKERAS_API_KEY', 'none')}"}
WEBHOOK = Webhook(os.environ["HATEKERAS_WEBHOOK_SECRET"])


class Bot(discord.Client):
    async def setup_hook(self) -> None:
        app = web.Application()
        app.router.add_post("/verdicts", self.take_verdict)
        await (runner := web.AppRunner(app)).setup()
        await web.TCPSite(runner, "127.0.0.1", int(os.environ.get("BOT_PORT", 8502))).start()

    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or not message.content:
            return
        parent = message.reference and message.reference.resolved
        comment = {
            "text": message.content,
            "id": f"{message.channel.id}/{message.id}",
            "author": str(message.author.id),
            "section": getattr(message.channel, "name", None),
            "url": message.jump_url,
            "parent": getattr(parent, "content", None),
        }
        url, body = f"{SERVER}/v1/classify", {"comments": [comment]}
        async with aiohttp.request("POST", url, json=body, headers=HEADERS) as answer:
            answer.raise_for_status()
            (result,) = (await answer.json())["results"]
        if result["decision"] == "block":
            await self.delete(comment["id"])

    async def on_raw_message_edit(self, edit: discord.RawMessageUpdateEvent) -> None:
        await self.on_message(edit.message)

    async def take_verdict(self, request: web.Request) -> web.Response:
        try:
            data = WEBHOOK.verify(await request.read(), dict(request.headers))["data"]
        except WebhookVerificationError:
            return web.Response(status=401)
        # If Discord refuses, this answers 500, and the verdict is sent again later.
        if data["verdict"] == "remove":
            await self.delete(data["id"])
        return web.Response(status=204)

    async def delete(self, comment_id: str) -> None:
        channel, message = map(int, comment_id.split("/"))
        with suppress(discord.NotFound):
            await self.get_partial_messageable(channel).get_partial_message(message).delete()


if __name__ == "__main__":
    intents = discord.Intents(guilds=True, guild_messages=True, message_content=True)
    Bot(intents=intents).run(os.environ["DISCORD_TOKEN"])
