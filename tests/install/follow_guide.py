"""follow_guide.py PAGE[:HEADING]...: types the pages' commands into one shell on a terminal.

A block of `sh` must succeed. In a block of `console`, each command after a `$` must print the
lines below it, where `...` stands for any lines. Line breaks and addresses may differ.
"""

from __future__ import annotations

import os
import pty
import re
import sys
from pathlib import Path
from typing import Iterator, NamedTuple

END_OF_STEP = "<end of step>"


class Step(NamedTuple):
    commands: str
    shown: str | None


def text_of(argument: str) -> str:
    path, _, heading = argument.partition(":")
    text = Path(path).read_text()
    return text.split(f"\n## {heading}\n")[1].split("\n## ")[0] if heading else text


def steps_in(text: str) -> Iterator[Step]:
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```$", text, re.M | re.S):
        if kind == "sh":
            yield Step(f"set -e\n{block}set +e", None)
        else:
            for part in re.split(r"^\$ ", block, flags=re.M)[1:]:
                command, _, shown = part.partition("\n")
                yield Step(command, shown)


def outputs_of(steps: list[Step]) -> list[str]:
    """What each step printed. After one that ended the shell, there are no more."""
    # The mark keeps the status, for a step that is `echo $?`.
    mark = f'\nlast=$?; echo "{END_OF_STEP}"; (exit $last)\n'
    printed = bytearray()

    def keep(terminal: int) -> bytes:
        data = os.read(terminal, 65536)
        printed.extend(data)
        return data

    pty.spawn(["bash", "-c", "".join(step.commands + mark for step in steps)], keep)
    return printed.decode(errors="replace").split(END_OF_STEP)


def masked(text: str) -> str:
    text = text.replace(str(Path.home()), "/home/you")
    return "".join(f" {word} " for word in re.sub(r"0x[0-9a-f]+", "0x", text).split())


def is_as_shown(output: str, shown: str) -> bool:
    parts = re.split(r"^\.\.\.$", shown, flags=re.M)
    return bool(re.fullmatch(".*".join(re.escape(masked(part)) for part in parts), masked(output)))


def main() -> None:
    steps = [step for argument in sys.argv[1:] for step in steps_in(text_of(argument))]
    outputs = outputs_of(steps)
    if len(outputs) <= len(steps):
        sys.exit(f"These commands failed:\n{steps[len(outputs) - 1].commands}")
    checked = [(step, outputs[i]) for i, step in enumerate(steps) if step.shown is not None]
    faults = [
        f"$ {step.commands}\nThe page shows:\n{step.shown}It printed:{output}"
        for step, output in checked
        if not is_as_shown(output, step.shown or "")
    ]
    if faults or not checked:
        sys.exit("\n".join(faults) or "The pages show no output.")


if __name__ == "__main__":
    main()
