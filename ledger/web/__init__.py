"""`ledger review`: the marked-up paper in a browser, served to this machine alone."""

import gc
import logging
import secrets
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from werkzeug.serving import BaseWSGIServer, make_server

from ledger.errors import InputError
from ledger.study.verbs.reviewing import Review
from ledger.web.routes import application

_LOOPBACK = "127.0.0.1"


def listening(review: Review, port: int = 0) -> tuple[BaseWSGIServer, str]:
    """A server that has yet to be started, and its address, which holds the token."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Give another, or leave out --port.") from error
    with listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        server = make_server(_LOOPBACK, port, application(review, token, port), threaded=True, fd=listener.fileno())
    return server, f"http://{_LOOPBACK}:{port}/{token}/"


def serve(files: Sequence[Path], port: int, say: Callable[[str], None], *, open_browser: bool) -> None:
    """Until it is interrupted."""
    gc.enable()  # which a command that soon ends does without
    review = Review()
    if problems := review.add(files):
        raise InputError("\n".join(problems))
    server, address = listening(review, port)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    say(f"The review is at {address}\nNothing is kept when it ends, so download your answers first. Ctrl-C ends it.")
    with suppress(KeyboardInterrupt):
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
