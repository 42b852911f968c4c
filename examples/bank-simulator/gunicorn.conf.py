"""Settings that `gunicorn` reads when it is started in this folder."""

from typing import Any

wsgi_app = "bank_simulator.app:from_environment()"
bind = "127.0.0.1:8000"
# Threads of one worker share a commit, so more of them means fewer commits.
threads = 16
# Longer than the generator, at its slowest, leaves a connection idle.
keepalive = 75
graceful_timeout = 2
control_socket_disable = True


def post_worker_init(worker: Any) -> None:
    """Threads do not survive a fork, so they start here and not when the app is made."""
    worker.wsgi.extensions["simulator"].start(worker.sockets[0].getsockname()[:2])
