"""The example bot, between a mock of Discord and a real server."""

from pathlib import Path

import requests
from support.commands import running_python, wait_until
from support.discord_mock import Discord, message
from support.servers import free_port, serving
from support.stores import SECRET, TINY_MODEL, WORDS_POLICY

from hatekeras.review.finding import read_queue
from hatekeras.review.store import Store

BOT = Path(__file__).parents[1] / "examples/discord_bot.py"
AIMED_AT_THE_MOCK = """
import runpy, sys
import discord, yarl

discord.http.Route.BASE = f"http://{sys.argv[1]}"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{sys.argv[1]}/gateway")
runpy.run_path(sys.argv[2], run_name="__main__")
"""


def test_the_bot_deletes_what_is_blocked_or_removed(tmp_path):
    assert len(BOT.read_text().splitlines()) < 80
    reference = {"message_id": "1", "channel_id": "10"}
    reply = {"message_reference": reference, "referenced_message": message(1, "what fruit?")}
    events = [
        ("MESSAGE_CREATE", message(1, "what fruit?")),
        ("MESSAGE_CREATE", message(2, "a pineapple", **reply)),
        ("MESSAGE_UPDATE", message(3, "edited to a durian")),
    ]
    (tmp_path / "policy.yaml").write_text(WORDS_POLICY)
    port, env = free_port(), {"HATEKERAS_WEBHOOK_SECRET": SECRET, "DISCORD_TOKEN": "token"}
    webhook = f"http://127.0.0.1:{port}/verdicts"
    flags = ("--store=review.db", "--policy=policy.yaml", "--webhook", webhook)
    with (
        Discord(events) as discord,
        serving(TINY_MODEL, *flags, cwd=tmp_path, env=env) as server,
        Store(tmp_path / "review.db") as store,
        running_python(
            *("-c", AIMED_AT_THE_MOCK, discord.address, BOT),
            cwd=tmp_path,
            env=env | {"HATEKERAS_URL": server.url, "BOT_PORT": str(port)},
        ) as bot,
    ):
        wait_until(lambda: discord.deleted and read_queue(store).held, bot)
        (held,) = read_queue(store).records
        assert (held["id"], held["author"], held["parent"]) == ("10/2", "7", "what fruit?")
        unsigned = {"data": {"id": "10/1", "verdict": "remove"}}
        assert requests.post(webhook, json=unsigned, timeout=30).status_code == 401

        verdict = {"attributeScores": {"SPAM": {"summaryScore": {"value": 1}}}}
        verdict |= {"comment": {"text": "a pineapple"}, "clientToken": "10/2"}
        server.post("/v1alpha1/comments:suggestscore", verdict)
        wait_until(lambda: len(discord.deleted) > 1, bot)
        assert discord.deleted == [3, 2]
