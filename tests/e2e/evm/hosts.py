"""A runner in a process of its own, which reads orders and answers them in lines of JSON.

An order has `book` and `rpc` (two URLs) and `key`. The host makes a new runner, calls `work` once,
and answers with how many `steps` it did and how many `errors` it heard of. An order can also have:

- `now`: the book's time.
- `fault`: what the node's client and the signer do instead: "die before" or "die after" the call,
  "throw", "refuse", or "flood" (give 7 MiB).
- `account`: for Node alone, a smart account whose owner has the key. See account.ts.
- `transfers`: the host calls `run`, makes these intents, and answers with their ids. At the next
  line it stops, and answers again.
"""

import json
import signal
import subprocess
import sys

from nodes import BUILD, HERE

COMMANDS = {"python": [sys.executable, HERE / "host.py"], "node": ["node", BUILD / "host.mjs"]}


class Host:
    def __init__(self, language):
        self.language = language
        self.start()

    def start(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(COMMANDS[self.language], text=True, **pipes)

    def close(self):
        self.process.communicate()

    def tell(self, order):
        print(json.dumps(order), file=self.process.stdin, flush=True)

    def answer(self):
        if line := self.process.stdout.readline():
            return json.loads(line)
        self.close()
        status = self.process.returncode
        self.start()
        assert status == -signal.SIGKILL, "the host failed"
        return "killed"
