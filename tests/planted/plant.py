"""Shows that the simulator can fail: it must catch each planted bug, and pass with none.

The bugs go into a copy under target/, each behind its own switch, so that one build serves all.
With --check, it only sees that each still has its place in the core.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from bugs import BUGS

ROOT = Path(__file__).resolve().parents[2]
COPY = ROOT / "target/planted"
SWITCH = """
pub(crate) fn planted(bug: &str) -> bool {
    static ON: std::sync::OnceLock<String> = std::sync::OnceLock::new();
    ON.get_or_init(|| std::env::var("HOLDBOOK_BUG").unwrap()) == bug
}
"""
TEST = ["cargo", "test", "-q", "--test", "simulator"]


def with_bugs() -> dict[Path, str]:
    """The core's files. A bug's place is found in any of them, however its lines are broken."""
    core = {file: file.read_text() for file in (ROOT / "core/src").rglob("*.rs")}
    core[ROOT / "core/src/lib.rs"] += SWITCH
    for number, bug in enumerate(BUGS):
        sound = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", bug.sound)))
        places = [(file, it) for file, text in core.items() for it in re.finditer(sound, text)]
        if len(places) != 1:
            sys.exit(f"bugs.py: there are {len(places)} places to {bug.name}, and must be one")
        [(file, place)] = places
        planted = bug.planted.replace("{on}", f'crate::planted("{number}")')
        core[file] = core[file][: place.start()] + planted + core[file][place.end() :]
    return core


def copy(core: dict[Path, str]) -> None:
    """Leaves a file that has not changed alone, so that cargo does not build it again."""
    listed = subprocess.check_output(["git", "ls-files", "-coz", "--exclude-standard"], cwd=ROOT)
    for name in listed.decode().split("\0"):
        source, target = ROOT / name, COPY / name
        if source.is_file():
            content = core[source].encode() if source in core else source.read_bytes()
            if not target.exists() or target.read_bytes() != content:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)


def simulate(bug: str) -> subprocess.CompletedProcess[str]:
    """With a bug it goes on past the usual seeds, until one fails."""
    commands = "" if bug == "none" else "1000000"
    return subprocess.run(
        [*TEST, "--", "--nocapture", "every_promise"],
        cwd=COPY,
        env={**os.environ, "HOLDBOOK_BUG": bug, "HOLDBOOK_COMMANDS": commands},
        capture_output=True,
        text=True,
    )


def caught(bug: str) -> str | None:
    """The seed that failed, and why."""
    run = simulate(bug)
    if run.returncode == 0:
        return None
    seed = re.search(r"seed \d+ failed", run.stderr)
    why = re.search(r"panicked at (.*):\n(.*)", run.stderr)
    return f"{seed[0]} at {why[1]}: {why[2][:160]}" if seed and why else None


def main() -> None:
    core = with_bugs()
    if sys.argv[1:] == ["--check"]:
        return
    copy(core)
    subprocess.run([*TEST, "--no-run"], cwd=COPY, check=True)
    missed = 0
    for number, bug in enumerate(BUGS):
        verdict = caught(str(number))
        missed += verdict is None
        print(f"{bug.name}\n    {verdict or 'MISSED'}", flush=True)
    if (control := simulate("none")).returncode != 0:
        sys.exit(f"it fails with no bug too:\n{control.stderr}")
    print(f"{len(BUGS) - missed} of {len(BUGS)} caught, and no alarm without a bug")
    sys.exit(missed)


if __name__ == "__main__":
    main()
