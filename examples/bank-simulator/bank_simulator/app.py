"""The routes. They check who may ask, and leave every question of money to the book."""

import os
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from flask import Blueprint, Flask, Response, abort, current_app, request

import holdbook

from .banks import HOUSE, database_urls
from .generator import Settings
from .network import Faults
from .payments import with_deadline
from .problems import Problem, answer_with_problems
from .simulator import Simulator

MAX_BODY_BYTES = 16 * 1024
STATEMENT_LINES = 50

Body = TypeVar("Body")

api = Blueprint("api", __name__, url_prefix="/api")


def simulator() -> Simulator:
    found: Simulator = current_app.extensions["simulator"]
    return found


def book_of(bank: str) -> holdbook.Book:
    if bank not in simulator().books:
        raise Problem(404, "bank_not_found", f'there is no bank "{bank}"')
    if bank not in simulator().network.reachable():
        raise Problem(503, "bank_down", f"{bank} is down, so send the same request again later")
    return simulator().books[bank]


def body_as(shape: type[Body]) -> Body:
    # Another site's form cannot send this media type.
    if not request.is_json:
        raise Problem(415, "unsupported_media_type", "the body must be application/json")
    data = request.get_data()
    # Flask cuts a chunked body short at the limit, and says nothing.
    if len(data) >= MAX_BODY_BYTES:
        abort(413)
    try:
        return msgspec.json.decode(data, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Problem(400, "invalid_body", str(error)) from error


def reply(value: object) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")


@api.post("/banks/<bank>/transfers")
def transfer(bank: str) -> tuple[Response, int]:
    book = book_of(bank)
    key = request.headers.get("Idempotency-Key")
    if not key:
        raise Problem(400, "key_missing", "a transfer needs an Idempotency-Key header")
    body = body_as(dict[str, Any])
    if "key" in body:
        raise Problem(400, "unknown_field", "key: it belongs in the Idempotency-Key header")
    for side in ("source", "destination"):
        if str(body.get(side)).startswith(HOUSE):
            raise Problem(403, "house_account", f"{side}: must be a customer's account")
    if "peer" not in body:
        return reply(book.call("ledger.transfer", body | {"key": key})), 201
    shared = {"shareReason": True, "correlationId": book.id_for(key)}
    return reply(book.call("ledger.send", body | shared | {"key": key})), 201


@api.get("/banks/<bank>/transfers/<id>")
def transaction(bank: str, id: str) -> Response:
    return reply(book_of(bank).call("ledger.transaction", {"id": id}))


@api.get("/banks/<bank>/accounts/<id>")
def account(bank: str, id: str) -> Response:
    book = book_of(bank)
    page: dict[str, Any] = {"id": id, "newestFirst": True, "limit": STATEMENT_LINES}
    if "after" in request.args:
        try:
            page["after"] = int(request.args["after"])
        except ValueError as error:
            raise Problem(400, "invalid_input", "after: must be a whole number") from error
    return reply(
        {
            "account": book.call("ledger.account", {"id": id}),
            "statement": book.call("ledger.statement", page),
        }
    )


@api.get("/banks/<bank>/accounts/<id>/payments")
def payments(bank: str, id: str) -> Response:
    book_of(bank).ledger.account(id)
    up = simulator().network.reachable()
    return reply([with_deadline(each, up) for each in simulator().payments[bank].of(id)])


def balances_of(book: holdbook.Book) -> dict[str, list[dict[str, str]]]:
    groups: dict[str, list[dict[str, str]]] = {"customers": [], "house": []}
    for found in holdbook.each(book.ledger.accounts, limit=1000):
        amounts = {"balance": found.balance, "held": found.held, "available": found.available}
        group = "house" if found.id.startswith(HOUSE) else "customers"
        groups[group].append({"id": found.id, **holdbook.to_wire(amounts)})
    return groups


@api.get("/balances")
def balances() -> Response:
    """Every balance, by bank. A bank that is down has null."""
    up = simulator().network.reachable()
    return reply(
        {bank: balances_of(up[bank]) if bank in up else None for bank in simulator().books}
    )


@api.get("/audit")
def audit() -> Response:
    """Each book's audit of itself. A bank that is down has null."""
    up = simulator().network.reachable()
    return reply(
        {bank: up[bank].call("audit", {}) if bank in up else None for bank in simulator().books}
    )


@api.get("/reconciliation")
def reconciliation() -> Response:
    """The check across the banks that are up. `unchecked` names the others."""
    result, unchecked = simulator().network.reconcile()
    return reply(holdbook.to_wire(result) | {"unchecked": unchecked})


@api.get("/money")
def money() -> Response:
    """The customers' money in all banks together. It is null while a bank is down."""
    return reply(holdbook.to_wire(simulator().network.count_money()))


@api.route("/faults", methods=["GET", "PUT"])
def faults() -> Response:
    if request.method == "PUT":
        simulator().network.set_faults(body_as(Faults))
    return reply(simulator().network.faults())


@api.route("/generator", methods=["GET", "PUT"])
def generator() -> Response:
    if request.method == "PUT":
        simulator().settings.write(body_as(Settings))
    return reply({"settings": simulator().settings.read(), "progress": simulator().progress.read()})


def create_app(banks: Simulator) -> Flask:
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, TRUSTED_HOSTS=["127.0.0.1", "localhost"])
    app.extensions["simulator"] = banks
    app.register_blueprint(api)
    answer_with_problems(app)

    @app.get("/")
    def page() -> Response:
        response = app.send_static_file("index.html")
        response.headers["Content-Security-Policy"] = "default-src 'self'; frame-ancestors 'none'"
        return response

    return app


def from_environment() -> Flask:
    """The app for gunicorn, with its files in `BANKS_FOLDER`."""
    folder = Path(os.environ.get("BANKS_FOLDER", "data")).resolve()
    return create_app(Simulator(folder, database_urls(folder, os.environ)))
