"""Seat search and ranking, beside PostgreSQL queries that must give the same answers.

Usage: servers.py -- python seats.py PROGRAM QUEUE_LENGTH
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import psycopg

# Each run of 4 free seats, with the single seats that it would strand.
RUNS = """
SELECT * FROM (
  SELECT id, block, depth, col, lead(col, 3) OVER w AS last,
    (lag(col, 1, -9) OVER w = col - 1 AND lag(col, 2, -9) OVER w <> col - 2)::int
    + (lead(col, 4, -9) OVER w = col + 4 AND lead(col, 5, -9) OVER w <> col + 5)::int AS strands
  FROM seats WHERE free AND block = %s WINDOW w AS (PARTITION BY depth ORDER BY col)
) s WHERE last = col + 3
"""
FIND = f"SELECT id FROM ({RUNS}) r ORDER BY depth, strands, abs(col + last - 21), col LIMIT 1"
RANK = """
SELECT block, count(*) FROM (
  SELECT block, lead(col, 3) OVER (PARTITION BY block, depth ORDER BY col) - col AS span
  FROM seats WHERE free
) s WHERE span = 3 GROUP BY block
ORDER BY CASE mod(block, 4) WHEN 1 THEN 3 WHEN 2 THEN 1 ELSE 0 END DESC, 2 DESC, block LIMIT 10
"""


def median_micros(calls: int, call: Callable[[int], object]) -> float:
    samples = []
    for index in range(calls):
        start = time.perf_counter()
        call(index)
        samples.append((time.perf_counter() - start) * 1e6)
    return statistics.median(samples)


def main() -> None:
    ours = json.loads(subprocess.check_output(sys.argv[1:]))
    with psycopg.connect(os.environ["HOLDBOOK_TEST_POSTGRESQL"], autocommit=True) as database:
        database.execute("CREATE TABLE seats (id int, block int, depth int, col int, free bool)")
        with database.cursor().copy("COPY seats FROM STDIN") as copy:
            for seat in ours["seats"]:
                copy.write_row(seat)
        database.execute("CREATE INDEX ON seats (block, depth, col) INCLUDE (id) WHERE free")
        database.execute("VACUUM ANALYZE seats")

        def find(index: int) -> object:
            return database.execute(FIND, [index % 107], prepare=True).fetchall()

        def rank(_: int) -> object:
            return database.execute(RANK, prepare=True).fetchall()

        if [find(block) for block in range(107)] != [[(seat,)] for seat in ours["found"]]:
            sys.exit("PostgreSQL finds other seats")
        if rank(0) != [(int(block["block"]), block["runs"]) for block in ours["ranked"]]:
            sys.exit("PostgreSQL ranks the blocks differently")
        find_sql, rank_sql = median_micros(1070, find), median_micros(101, rank)

    print(f"{'Median, in µs':40}{'Holdbook':>10}{'PostgreSQL':>12}")
    print(f"{'Find 4 seats in a block':40}{ours['find']:10.2f}{find_sql:12.0f}")
    print(f"{'Rank 107 blocks':40}{ours['rank']:10.2f}{rank_sql:12.0f}")
    for name, about in {
        "recommend": "recommend_blocks",
        "hold": "hold_seats",
        "short_poll": "queue_place among 1,000",
        "long_poll": f"queue_place among {int(sys.argv[2]):,}",
    }.items():
        print(f"{'Book: ' + about:40}{ours[name]:10.2f}")


if __name__ == "__main__":
    main()
