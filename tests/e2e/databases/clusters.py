"""Real clusters on loopback. Each has one node that takes writes, and can fail over to another."""

from contextlib import ExitStack

from database import wait_until
from servers import Mariadb, Postgresql, free_port

# Of galera-4, on which Debian's mariadb-server depends.
PROVIDER = "/usr/lib/galera/libgalera_smm.so"


class Standby(Postgresql):
    def __init__(self, primary):
        super().__init__()
        self.primary = primary

    def prepare(self):
        options = f"-D data -R -c fast --no-sync -h 127.0.0.1 -p {self.primary.port} -U postgres"
        self.run_to_end([self.programs / "pg_basebackup", *options.split()])


class PostgresqlPair(ExitStack):
    """A primary and a synchronous standby."""

    def start(self):
        self.writer = self.enter_context(Postgresql())
        self.add_standby()
        return self

    def add_standby(self):
        self.standby = self.enter_context(Standby(self.writer))
        self.wait_for(self.writer, "*")
        state = "SELECT sync_state FROM pg_stat_replication"
        wait_until(lambda: self.writer.sql(self.writer.url, state) == [["sync"]])

    @staticmethod
    def wait_for(server, standbys):
        setting = f"ALTER SYSTEM SET synchronous_standby_names = '{standbys}'"
        server.sql(server.url, f"{setting}; SELECT pg_reload_conf()")

    def promote(self):
        """The new primary has a synchronous standby of its own before it is given any work."""
        self.writer = self.standby
        assert self.writer.sql(self.writer.url, "SELECT pg_promote()") == [["t"]]
        self.add_standby()


class GaleraNode(Mariadb):
    def __init__(self, first=None):
        super().__init__()
        self.first = first
        self.group_port, self.ist_port, self.sst_port = (free_port() for _ in range(3))

    def prepare(self):
        """A node that joins is sent the cluster's state."""
        self.run_to_end(["mkdir", "data"]) if self.first else super().prepare()

    def probe(self):
        if self.status("local_state_comment") != "Synced":
            raise RuntimeError("it has not caught up")

    def command(self):
        own = f"127.0.0.1:{self.group_port}"
        provider = {
            "gmcast.listen_addr": f"tcp://{own}",
            "ist.recv_addr": f"127.0.0.1:{self.ist_port}",
            "gcache.size": "32M",
        }
        settings = {
            "binlog-format": "ROW",
            "innodb-autoinc-lock-mode": 2,
            "wsrep-on": "ON",
            "wsrep-provider": PROVIDER,
            "wsrep-provider-options": ";".join(f"{k}={v}" for k, v in provider.items()),
            "wsrep-node-address": own,
            "wsrep-cluster-address": "gcomm://"
            + (f"127.0.0.1:{self.first.group_port}" if self.first else ""),
            "wsrep-sst-method": "rsync",
            "wsrep-sst-receive-address": f"127.0.0.1:{self.sst_port}",
            "wsrep-sync-wait": 1,
        }
        return [*super().command(), *(f"--{name}={value}" for name, value in settings.items())]

    def status(self, name):
        return self.sql(self.url, f"SHOW GLOBAL STATUS LIKE 'wsrep_{name}'")[0][1]


class Galera(ExitStack):
    """Three nodes of MariaDB."""

    def start(self):
        self.writer = self.enter_context(GaleraNode())
        self.others = [self.enter_context(GaleraNode(self.writer)) for _ in range(2)]
        assert self.writer.status("cluster_size") == "3"
        return self

    @property
    def standby(self):
        return self.others[-1]

    def promote(self):
        """At once, so that writers also meet a cluster that has yet to notice its loss."""
        self.writer = self.others.pop(0)
