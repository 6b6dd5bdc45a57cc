"""Work that ends its own process."""

import os


def die_on_7(case):
    if case.id == "7" and not case.problem:
        os._exit(1)
    return case.problem
