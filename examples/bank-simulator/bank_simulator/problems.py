"""Every error as a problem document (RFC 9457)."""

from http import HTTPStatus
from typing import Any

from flask import Flask, Response, jsonify
from werkzeug.exceptions import HTTPException

import holdbook


class Problem(Exception):
    """A refusal by the web layer. Refusals about money come from the book."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status = status
        self.code = code


def _document(status: int, detail: str, members: dict[str, Any]) -> Response:
    standard = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
    response = jsonify(members | standard | {"detail": detail})
    response.status_code = status
    response.content_type = "application/problem+json"
    return response


def answer_with_problems(app: Flask) -> None:
    @app.errorhandler(holdbook.HoldbookError)
    def from_book(error: holdbook.HoldbookError) -> Response:
        members = dict(error.to_wire())
        return _document(error.status, members.pop("message"), members)

    @app.errorhandler(Problem)
    def from_routes(error: Problem) -> Response:
        return _document(error.status, str(error), {"code": error.code})

    @app.errorhandler(HTTPException)
    def from_flask(error: HTTPException) -> Response:
        code = error.name.lower().replace(" ", "_")
        response = _document(error.code or 500, error.description or error.name, {"code": code})
        response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
        return response
