"""Times in the command's arguments, which may be plain dates in the operator's time zone."""

import argparse
from datetime import date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from holdbook._error import invalid


def add_timezone(command: argparse.ArgumentParser) -> None:
    about = "for dates and times that name none, such as Asia/Seoul. UTC unless given"
    command.add_argument("--timezone", metavar="ZONE", help=about)


def timezone_of(arguments: argparse.Namespace) -> tzinfo:
    name = arguments.timezone
    try:
        return ZoneInfo(name) if name and name != "UTC" else timezone.utc
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise invalid("--timezone", f"must be a name such as Asia/Seoul, not {name!r}") from None


def time_of(arguments: argparse.Namespace, option: str) -> datetime | None:
    """A date alone stands for the start of that day."""
    if (text := getattr(arguments, option)) is None:
        return None
    try:
        # Python 3.10 knows no Z.
        time = datetime.fromisoformat(text.replace("Z", "+00:00"))
    except ValueError:
        problem = "must be a date such as 2026-01-31, or a time such as 2026-01-31T09:00:00+09:00"
        raise invalid(option, problem) from None
    return time if time.tzinfo else time.replace(tzinfo=timezone_of(arguments))


def end_of(arguments: argparse.Namespace) -> dict[str, datetime]:
    """A report's `at`. A date alone takes in the whole of that day."""
    if (time := time_of(arguments, "at")) is None:
        return {}
    is_date = len(arguments.at) <= len("2026-01-31") and time.date() < date.max
    return {"until": time + timedelta(days=1)} if is_date else {"at": time}
