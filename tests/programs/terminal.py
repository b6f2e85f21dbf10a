"""terminal.py COMMAND...: is the shell of a new terminal, and runs the command as its job.

It types what a person would, and prints what the job did. The command ends in `counter`.
"""

from __future__ import annotations

import fcntl
import os
import signal
import sys
import termios


def start_job(terminal: int, output: int) -> int:
    job = os.fork()
    if job == 0:
        os.setpgid(0, 0)
        os.tcsetpgrp(terminal, os.getpid())
        for number in (signal.SIGTTOU, signal.SIGTSTP, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)
        os.dup2(terminal, 0)
        os.dup2(output, 1)
        os.execvp(sys.argv[1], sys.argv[1:])
    return job


def main() -> None:
    os.setsid()
    keyboard, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    heard, output = os.pipe()
    job = start_job(terminal, output)
    os.close(output)
    with os.fdopen(heard) as lines:
        os.write(keyboard, b"typed\n")
        print(lines.readline().strip())
        lines.readline()
        os.write(keyboard, b"\x03")
        print(lines.readline().strip())
        os.write(keyboard, b"\x1a")
        print("stopped by", os.WSTOPSIG(os.waitpid(job, os.WUNTRACED)[1]))
        os.killpg(job, signal.SIGCONT)
        print(lines.readline().strip())
        os.kill(job, signal.SIGUSR2)
        print(*lines.read().split())
    print("status", os.WEXITSTATUS(os.waitpid(job, 0)[1]))


main()
