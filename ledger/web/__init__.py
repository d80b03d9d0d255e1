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
_TOKEN_BYTES = 24


def serve(files: Sequence[Path], port: int, say: Callable[[str], None], *, open_browser: bool) -> None:
    """Serve a review until the process is interrupted or terminated."""
    gc.enable()  # the other commands end too soon to need it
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


def listening(review: Review, port: int = 0) -> tuple[BaseWSGIServer, str]:
    """Make a server that has yet to be started, and give its address, which holds the token. Port 0 is any free one."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Give another, or leave out --port.") from error
    token = secrets.token_urlsafe(_TOKEN_BYTES)
    with listener:
        _, bound_port = listener.getsockname()
        app = application(review, token, bound_port)
        server = make_server(_LOOPBACK, bound_port, app, threaded=True, fd=listener.fileno())
    return server, f"http://{_LOOPBACK}:{bound_port}/{token}/"
