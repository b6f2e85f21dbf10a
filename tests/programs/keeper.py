"""keeper.py PLAY_SO STEPS [SIZE]: loads weights, keeps a little of each step, and creates two."""

import ctypes
import sys

library = ctypes.CDLL(sys.argv[1])


def words(script: str) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * 2)(b"play", script.encode())


def load() -> None:
    library.play_main(2, words("hold device 2G"))


load()
library.play_main(2, words("hold device 1G"))
for _ in range(int(sys.argv[2])):
    library.play_main(2, words("hold device 5M"))
for size in sys.argv[3:]:
    library.play_main(2, words(f"create p {size}"))
    library.play_main(2, words(f"create q {size}"))
