"""librdkafka's mock cluster, which speaks Kafka's protocol, with a client of its own.

It makes the topics in its arguments, prints every message on them as a line of JSON, and produces
each line that it reads. The topic `broker` is for orders to this program, and its answers.
"""

import json
import sys
import threading
from ctypes import CDLL, c_char_p, c_void_p, create_string_buffer
from importlib.metadata import files

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition

PRODUCER, PARTITIONS = 0, 2
TOPIC_AUTHORIZATION_FAILED = 29
TOPICS = sys.argv[1:]

# confluent-kafka has no Python calls for the mock's topics, but its wheel holds the C library.
library = next(file for file in files("confluent-kafka") if file.name.startswith("librdkafka"))
rdkafka = CDLL(str(library.locate()))
rdkafka.rd_kafka_conf_new.restype = c_void_p
rdkafka.rd_kafka_new.restype = c_void_p
rdkafka.rd_kafka_mock_cluster_new.restype = c_void_p
rdkafka.rd_kafka_mock_cluster_bootstraps.restype = c_char_p

problem = create_string_buffer(512)
owner = rdkafka.rd_kafka_new(PRODUCER, c_void_p(rdkafka.rd_kafka_conf_new()), problem, len(problem))
assert owner, problem.value
cluster = c_void_p(rdkafka.rd_kafka_mock_cluster_new(c_void_p(owner), 1))
rdkafka.rd_kafka_mock_group_initial_rebalance_delay_ms(cluster, 0)
for topic in TOPICS:
    assert rdkafka.rd_kafka_mock_topic_create(cluster, topic.encode(), PARTITIONS, 1) == 0
address = rdkafka.rd_kafka_mock_cluster_bootstraps(cluster).decode()
SETTINGS = {"bootstrap.servers": address, "reconnect.backoff.max.ms": 200, "log_level": 0}


def say(topic, key, value):
    sys.stdout.write(json.dumps({"topic": topic, "key": key, "value": value}) + "\n")
    sys.stdout.flush()


def partitions(topics, *offset):
    return [TopicPartition(topic, at, *offset) for topic in topics for at in range(PARTITIONS)]


def listen():
    options = {"group.id": "tests", "enable.auto.commit": False, "fetch.wait.max.ms": 100}
    consumer = Consumer(SETTINGS | options)
    outgoing = [topic for topic in TOPICS if not topic.endswith(".request")]
    consumer.assign(partitions(outgoing, OFFSET_BEGINNING))
    while True:
        message = consumer.poll()
        if not message.error():
            say(
                message.topic(),
                message.key() and message.key().decode(),
                json.loads(message.value()),
            )


def obey(order, group=None, topic=None, codec=None, text=None):
    if order == "compressed":
        compressing = Producer(SETTINGS | {"compression.type": codec})
        compressing.produce(topic, text, partition=0)
        return compressing.flush()
    if order in ("forbid", "allow"):
        error = TOPIC_AUTHORIZATION_FAILED if order == "forbid" else 0
        rdkafka.rd_kafka_mock_topic_set_error(cluster, topic.encode(), error)
        return 0
    assert order == "committed"
    consumer = Consumer(SETTINGS | {"group.id": group})
    offsets = consumer.committed(partitions([topic]))
    consumer.close()
    return sum(max(partition.offset, 0) for partition in offsets)


threading.Thread(target=listen, daemon=True).start()
producer = Producer(SETTINGS | {"linger.ms": 0})
say("broker", None, address)
for line in map(json.loads, sys.stdin):
    topic, key, value = line["topic"], line["key"], line["value"]
    if topic == "broker":
        say(topic, key, obey(**value))
    else:
        producer.produce(topic, value if isinstance(value, str | None) else json.dumps(value), key)
        producer.poll(0)
