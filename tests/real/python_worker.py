"""python_worker.py PLAY_SO: a thread allocates, between marks like those of healthy.c."""

import ctypes
import sys
import threading

PLAY = ctypes.CDLL(sys.argv[1])
SCRIPT = b"alloc device 200M; mark; repeat 3000 alloc device 200M; mark"


def work() -> None:
    PLAY.play_main(2, (ctypes.c_char_p * 2)(b"play", SCRIPT))


thread = threading.Thread(target=work)
thread.start()
thread.join()
