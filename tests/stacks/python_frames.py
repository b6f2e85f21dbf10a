"""python_frames.py LIBWALK CASE: tries the library's reading of Python's frames.

compare   with Python's own stack, in many kinds of frame; prints how many were equal
exit      ends while daemon threads take stacks
time      prints the nanoseconds of a traced allocation's stack, 40 Python frames deep,
          on the main thread and on another
"""

from __future__ import annotations

import asyncio
import ctypes
import os
import resource
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, cast

MOST_FRAMES = 8
STANDARD_LIBRARY = str(Path(os.__file__).parent)
PACKAGE = "/opt/venv/lib/python3.0/site-packages/arrays.py"
LAUNCHER = "/opt/venv/bin/serve"

# ctypes lets go of the GIL for a CDLL, and keeps it for a PyDLL.
LIBRARIES = [ctypes.CDLL(sys.argv[1]), ctypes.PyDLL(sys.argv[1])]
for each in LIBRARIES:
    each.walk_python.restype = each.walk_python_without.restype = ctypes.c_char_p

equal: list[str] = []


def is_installed(line: str) -> bool:
    return line.startswith((STANDARD_LIBRARY, PACKAGE, LAUNCHER, "<frozen "))


def own_stack() -> str:
    """What the library should give for the caller."""
    lines = []
    frame: Any = sys._getframe(1)
    while frame:
        lines.append(f"{frame.f_code.co_filename}:{frame.f_lineno}:{frame.f_code.co_name}\n")
        frame = frame.f_back
    users = [i for i, line in enumerate(lines) if not is_installed(line)]
    kept = sorted({0, *users, *(max(i - 1, 0) for i in users[:1])})
    return "".join(lines[i] for i in kept[:MOST_FRAMES])


def judge(got: bytes, expected: str) -> None:
    if got != os.fsencode(expected):
        print(f"got:\n{got!r}\nexpected:\n{expected!r}", flush=True)
        os._exit(1)
    equal.append(expected)


CHECK = "[judge(library.walk_python(), own_stack()) for library in LIBRARIES]"


def check() -> None:
    for library in LIBRARIES:
        judge(library.walk_python(), own_stack())


def define(source: str, file: str, name: str) -> Callable[..., Any]:
    names = dict(globals())
    exec(compile(source, file, "exec"), names)
    return cast("Callable[..., Any]", names[name])


def descend(depth: int, then: Callable[[], object]) -> object:
    return descend(depth - 1, then) if depth else then()


def generate() -> Iterator[None]:
    for _ in range(3):
        check()
        yield


async def wait() -> None:
    await asyncio.sleep(0)
    check()


class Checking:
    def __init__(self) -> None:
        check()

    def __getitem__(self, index: int) -> None:
        check()


def try_kinds_of_frame() -> None:
    for depth in range(12):
        descend(depth, check)
    for _ in range(100):  # until the interpreter has specialised the calls
        Checking()[0]
    list(generate())
    asyncio.run(wait())
    sorted([1, 2], key=lambda number: (check(), number)[1])  # type: ignore[func-returns-value]
    try:
        raise KeyError
    except KeyError:
        check()


def try_names() -> None:
    for file in ["é.py", "/模型/服务.py", "🙂.py", "not-utf-8-\udcff.py", "<string>", "x" * 900]:
        for name in ["plain", "größe", "读取"]:
            define(f"def {name}():\n    {CHECK}", file, name)()


def try_lines() -> None:
    for gap in [0, 1, 2, 3, 31, 127, 128, 129, 300, 5000, 70000]:
        blank = "\n" * gap
        define(f"def f():\n    pass{blank}\n    check()", "far.py", "f")()
        define(f"def f():\n    print(*[],{blank}\n    end=check() or '')", "far.py", "f")()
        define(f"def f():\n    (check if{blank}\n    judge else 0)({blank})", "back.py", "f")()
    long_module = "".join(
        f"x = [{i}, len('ab')]\n" + "check()\n" * (i % 50 == 0) for i in range(3000)
    )
    define(long_module, "long.py", "x")


def try_installed_code() -> None:
    source = f"def inner():\n    {CHECK}\ndef middle():\n    inner()\ndef entry():\n    middle()"
    entry = define(source, PACKAGE, "entry")
    entry()
    if PACKAGE not in equal[-1] or ":entry\n" not in equal[-1] or ":middle\n" in equal[-1]:
        sys.exit(f"not the innermost and the entry:\n{equal[-1]}")
    define("def call(f):\n    f()", PACKAGE, "call")(check)
    run_in_thread(define("def main(f):\n    f()", LAUNCHER, "main"), entry)


def try_vanished_code() -> None:
    """As when Python ends: a thread other than the main one then has no frames, and no fault."""
    code = ctypes.c_size_t(id(try_vanished_code.__code__))
    judge(LIBRARIES[1].walk_python_without(code), "")


def try_filter() -> None:
    """A thread other than the main one has no frames under a seccomp filter, and is not killed."""
    LIBRARIES[0].walk_forbid_copies()
    judge(LIBRARIES[0].walk_python(), "")


def try_without_descriptors() -> None:
    """One of ours could take a number that the host counts on."""
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    check()
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def run_in_thread(function: Callable[..., None], *arguments: object) -> None:
    thread = threading.Thread(target=function, args=arguments)
    thread.start()
    thread.join()


def try_all() -> None:
    try_kinds_of_frame()
    try_names()
    try_lines()


def compare() -> None:
    threading.excepthook = lambda failure: (print(failure, flush=True), os._exit(1))
    try_all()
    try_installed_code()
    run_in_thread(try_vanished_code)
    run_in_thread(try_without_descriptors)
    run_in_thread(try_filter)
    threads = [threading.Thread(target=try_all) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    child = os.fork()
    if child == 0:
        try_all()
        os._exit(0)
    print(len(equal), os.waitpid(child, 0)[1])


class Lingering:
    """Gives the daemon threads time to run after Python has freed their states."""

    def __del__(self, pause: Callable[[float], None] = time.sleep) -> None:
        pause(0.02)


def end_beside_daemons() -> None:
    vars(sys)["lingering"] = Lingering()
    arrived = threading.Semaphore(0)

    def take_stacks() -> None:
        check()
        arrived.release()
        LIBRARIES[0].walk_repeatedly(ctypes.c_size_t(-1))

    for _ in range(4):
        threading.Thread(target=descend, args=[600, take_stacks], daemon=True).start()
        arrived.acquire()
    print("ending")


def measure() -> int:
    turns = []
    for _ in range(15):
        start = time.perf_counter_ns()
        LIBRARIES[0].walk_repeatedly(ctypes.c_size_t(200))
        turns.append((time.perf_counter_ns() - start) // 200)
    return sorted(turns)[len(turns) // 2]


def print_time() -> None:
    """Each of the 32 installed frames has a file of its own, as the costliest stack would."""
    chain: Callable[[], Any] = measure
    for i in range(32):
        wrap = define(
            "def wrap(f):\n    return lambda: f()", f"{PACKAGE}/layer_{i}/module.py", "wrap"
        )
        chain = wrap(chain)
    print(descend(4, chain))
    run_in_thread(lambda: print(descend(0, chain)))


{"compare": compare, "exit": end_beside_daemons, "time": print_time}[sys.argv[2]]()
