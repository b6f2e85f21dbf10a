"""play.py PLAY_SO SCRIPT: plays the script from Python."""

import ctypes
import sys

ctypes.CDLL(sys.argv[1]).play_main(2, (ctypes.c_char_p * 2)(b"play", sys.argv[2].encode()))
