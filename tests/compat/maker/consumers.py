"""Consumers of events: one that is behind, one that fails, and one that was rewound."""


def tell(s):
    *_, done, first, bad, last = (event["position"] for event in s("events", limit=6)["items"])
    for consumer in ["mailer", "failing", "rewound"]:
        s("acknowledge", consumer=consumer, position=done)
    s.refused("event_not_waiting", "skip_event", consumer="mailer", position=done, reason="Late")
    s.refused("event_not_found", "skip_event", consumer="mailer", position=10**6, reason="Early")

    worker = {"consumer": "failing", "worker": "worker 1"}
    s("claim_consumer", **worker, lease="PT1H")
    s("skip_event", consumer="failing", position=bad, reason="It cannot be read", actor="clerk")
    page = {"firstPosition": first, "lastPosition": last, "attempt": 3}
    s("report_consumer_error", **worker, **page, message="The mail server is away")

    s("skip_event", consumer="rewound", position=bad, reason="By mistake")
    s("rewind_consumer", consumer="rewound", position=done, reason="After all")
