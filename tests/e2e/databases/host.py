"""The Python host of the database suite. hosts.py describes what it speaks."""

import json
import logging
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from functools import partial

import holdbook

EPOCH = datetime.fromtimestamp(0, timezone.utc)
books, clock, threads = {}, [EPOCH], ThreadPoolExecutor(16)
workers = {}
reports, listener = [], logging.Handler()
listener.emit = lambda record: reports.append(record.holdbook)


def result(work, *arguments):
    try:
        return {"ok": work(*arguments)}
    except holdbook.HoldbookError as error:
        return {"error": error.to_wire()}


def open_book(url, given, path):
    options = {
        "name": given["name"],
        "create": given["create"],
        "prepare": not given["pooler"],
        "clock": (lambda: clock[0]) if given["ownClock"] else None,
    }
    # This also runs on the first release, which lacks the options that are added only if given.
    if given["timeoutMs"] is not None:
        options["timeout"] = timedelta(milliseconds=given["timeoutMs"])
    if given["schema"]:
        options["schema"] = given["schema"]
    if path:
        return holdbook.import_book(path, url, **options)
    if given["mustExist"]:
        options["must_exist"] = True
    timeout = timedelta(milliseconds=given["lockTimeoutMs"])
    return holdbook.open(
        url, read_only=given["readOnly"], lock_timeout=timeout, cache=given["cache"], **options
    )


def deliver(path, events):
    ids = [event.id for event in events]
    if "poison" in ids:
        raise ValueError("Kim cannot be mailed")
    with open(path, "a") as pages:
        print(json.dumps({"by": "python", "atMs": time.time() * 1000, "ids": ids}), file=pages)
    while os.path.exists(f"{path}.stall"):
        time.sleep(0.01)


def serve(request):
    book = books.get(request.get("handle"))
    match request["do"]:
        case "open":
            books[request["handle"]] = open_book(
                request["url"], request["options"], request["importFrom"]
            )
        case "call":
            each = threads.map if request["together"] else map
            return list(each(lambda call: result(book.call, *call), request["calls"]))
        case "export":
            book.export(request["path"])
        case "work":
            lease, poll = (timedelta(milliseconds=request[it]) for it in ("leaseMs", "pollMs"))
            handle = partial(deliver, request["path"])
            worker = holdbook.Worker(book, "mail", handle, poll=poll, lease=lease, on_error=id)
            workers[book] = worker.start()
        case "close":
            if book in workers:
                workers.pop(book).stop()
            book.close()
        case "reports":
            logging.getLogger("holdbook.call").setLevel(logging.DEBUG)
            logging.getLogger("holdbook.call").addHandler(listener)
            return [reports.pop(0) for _ in reports[:]]
        case "setClock":
            clock[0] = EPOCH + timedelta(milliseconds=request["at"])
    return []


for line in sys.stdin:
    print(json.dumps(result(serve, json.loads(line))), flush=True)
