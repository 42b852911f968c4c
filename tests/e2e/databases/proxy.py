"""A TCP proxy on loopback that counts requests, cuts a connection at one, or goes silent."""

import re
import socket
import threading
import time
from contextlib import suppress

MYSQL_QUIT = b"\1\0\0\0\1"


class Proxy:
    """Stands between a host and a test's server. `url` reaches the same database through it."""

    def __init__(self, database):
        self.port = database.server.port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = database.url.replace(f":{self.port}/", f":{self.listener.getsockname()[1]}/")
        self.sockets = []
        self.plan = None
        self.down = False
        self.kept = None
        self.cuts = 0
        self.requests = 0
        self.delay = 0
        self.is_frozen = False
        self.silent = set()
        # Whether the server is never told that a client has gone.
        self.lingers = False

    def __enter__(self):
        threading.Thread(target=self.accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for each in [self.listener, *self.sockets]:
            hang_up(each)
            each.close()

    def cut(self, pattern, lose, stay_down=False):
        """Cuts off the client that next sends `pattern`. What is lost is one of:

        answer    the server gets the request, and the client no answer
        wait      the same, but the client is cut off while the server is still at work
        request   the server sees only that the connection closed
        time      the server notices nothing, and gets the request on `deliver_late`
        silence   the server gets the request, and the client hears nothing more, not even an end

        With `stay_down`, new connections fail until `down` is cleared.
        """
        self.plan = re.compile(pattern), lose, stay_down

    def freeze(self, new_ones_too):
        """Nothing more passes on the connections, as when a network drops their packets. New ones
        may be as silent, until `is_frozen` is cleared."""
        self.is_frozen = new_ones_too
        self.silent.update(self.sockets)

    def deliver_late(self):
        """Returns when the server has answered."""
        server, request, answered = self.kept
        server.sendall(request)
        assert answered.wait(60)

    def accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                self.sockets.append(client)
                if self.is_frozen:
                    continue
                if self.down:
                    hang_up(client)
                    continue
                server = socket.create_connection(("127.0.0.1", self.port))
                self.sockets.append(server)
                for each in (client, server):
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                link = client, server, threading.Event(), threading.Event()
                for carry in (self.carry_requests, self.carry_answers):
                    threading.Thread(target=carry, args=link, daemon=True).start()

    def carry_requests(self, client, server, cut, answered):
        with suppress(OSError):
            while request := client.recv(1 << 20):
                self.requests += 1
                if client in self.silent or (self.lingers and request == MYSQL_QUIT):
                    continue
                if self.delay:
                    time.sleep(self.delay)
                if self.plan and self.plan[0].search(request):
                    (_, lose, self.down), self.plan = self.plan, None
                    self.cuts += 1
                    self.silent.add(client) if lose == "silence" else cut.set()
                    if lose == "request":
                        break
                    if lose == "wait":
                        server.sendall(request)
                        return hang_up(client)
                    if lose == "time":
                        self.kept = server, request, answered
                        return hang_up(client)
                server.sendall(request)
        if not self.lingers:
            hang_up(server)

    def carry_answers(self, client, server, cut, answered):
        with suppress(OSError):
            while (answer := server.recv(1 << 20)) and not cut.is_set():
                if client not in self.silent:
                    client.sendall(answer)
        answered.set()
        if client not in self.silent:
            hang_up(client)


def patiently(work, *arguments):
    """For work under a short timeout that is not the subject, and that a stall can time out."""
    for _ in range(50):
        try:
            return work(*arguments)
        except Exception as error:
            if "the timeout passed" not in str(error):
                raise
    return work(*arguments)


def hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
