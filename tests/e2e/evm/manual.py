"""Runs the programs of docs/runner.md against a node."""

import os
import re
import subprocess
import time
from contextlib import closing

from nodes import FINAL_AFTER, HERE, PATIENCE_SECONDS, ROOT, Link


def code_of(language, having):
    page = (ROOT / "docs/runner.md").read_text("utf-8")
    blocks = re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S)
    (code,) = [block for block in blocks if having in block]
    return code


def pays_once_in_two_runs(story, command, folder):
    """The program's first endpoint loses the reply to the broadcast, and answers nothing after."""
    with closing(Link(story.node)) as first:
        first.loses = lambda method: "reply" if story.sends(first) else None
        given = {
            "RPC_URLS": f"{first.url} {story.link.url}",
            "PRIVATE_KEY": story.a.key.to_0x_hex(),
            "TOKEN": story.token,
            "RECIPIENT": story.b.address,
            "BOOK": f"sqlite:///{folder}/payouts.db",
        }
        (printed, logged), (again, _) = (run(story, command, given) for _ in range(2))
        assert story.sends(first)
    (mined,) = story.mined()
    assert printed == again == f"confirmed {mined['hash']}\n"
    assert story.balances() == (90, 10)
    assert "rpc[0] failed" in logged and "an-api-key" not in logged


def run(story, command, given):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=HERE, env=os.environ | given, **pipes) as program:
        try:
            give_up = time.monotonic() + PATIENCE_SECONDS
            while program.poll() is None and time.monotonic() < give_up:
                if story.next_nonce() > story.next_nonce("latest"):
                    story.node.mine(FINAL_AFTER + 1)
                time.sleep(0.2)
        finally:
            program.kill()
        printed, logged = program.communicate()
    assert program.returncode == 0, logged
    return printed, logged
