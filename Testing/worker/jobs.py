"""Functions for the worker to run."""

import os
import pkgutil
import sys
import time

from mskai.errors import InputError


def process_id(progress):
    print("A library that prints must not disturb the replies")
    return os.getpid()


def count(progress):
    for step in range(4):
        progress("Counting", step / 4)
    return "counted"


def hang(progress):
    progress("Hanging", 0)
    time.sleep(600)


def refuse(progress):
    raise InputError("Not this input")


def crash(progress):
    os.abort()


def exhaust_memory(progress):
    return bytearray(sys.maxsize // 2)


def divide_by_zero(progress):
    return 1 / 0


def seconds_of(function, arguments, progress):
    start = time.perf_counter()
    pkgutil.resolve_name(function)(**arguments)
    return time.perf_counter() - start
