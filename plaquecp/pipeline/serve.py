"""A local worker: it answers pickled calls on its standard streams until its parent is gone."""

import os
import pickle
import sys
from contextlib import suppress
from importlib import import_module

from plaquecp.pipeline.garbage import collect_garbage_rarely


def serve() -> None:
    collect_garbage_rarely()
    with (
        suppress(EOFError, BrokenPipeError, pickle.UnpicklingError),
        open(os.dup(1), "wb") as answers,
    ):
        os.dup2(2, 1)  # Whatever a library prints must stay out of the answers.
        for module in sys.argv[1:]:
            import_module(module)
        while True:
            function, *arguments = pickle.load(sys.stdin.buffer)
            try:
                answer = True, function(*arguments)
            except Exception as error:
                answer = False, error
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    serve()
