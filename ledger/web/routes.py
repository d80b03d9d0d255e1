"""Each request, parsed and handed to a Review. Nothing is decided here."""

import hmac
import io
import threading
from collections.abc import Callable
from typing import IO, Any

from flask import Blueprint, Flask, Request, Response, abort, redirect, request, send_file
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.wrappers import Response as AnyResponse

from ledger import limits
from ledger.errors import InputError, LedgerError
from ledger.report.document import printable
from ledger.report.verdict import marked_paper, questions
from ledger.store.sources import Upload
from ledger.study import verdict_files
from ledger.study.verbs import demo
from ledger.study.verbs.reviewing import Review
from ledger.web import forms

_TOO_LARGE = (
    f"That is more than the {limits.UPLOAD_BYTES.most // limits.MIB} MB that can be added at once, so nothing was "
    "added. Give a file so large on the command line: ledger review FILE."
)
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _InMemoryRequest(Request):
    def _get_file_stream(self, *sizes_and_names: Any, **more: Any) -> IO[bytes]:
        """Flask would write a large upload to a temporary file."""
        return io.BytesIO()


def application(review: Review, token: str, port: int) -> Flask:
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.request_class = _InMemoryRequest
    app.config["MAX_CONTENT_LENGTH"] = limits.UPLOAD_BYTES.most
    own_hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    @app.before_request
    def turn_away_strangers() -> None:
        """Another site can make a browser send a request here, but not with this Host, this Origin and the token."""
        host = request.headers.get("Host")
        is_from_its_own_page = request.headers.get("Origin") in (None, f"http://{host}")
        first_part_of_the_path = request.path.split("/")[1]
        has_the_token = hmac.compare_digest(first_part_of_the_path.encode(), token.encode())
        if not (host in own_hosts and is_from_its_own_page and has_the_token):
            abort(Response("Open the address that `ledger review` printed.", 403, mimetype="text/plain"))

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(_SECURITY_HEADERS)
        return response

    app.register_blueprint(_Pages(review).blueprint(), url_prefix=f"/{token}")
    return app


class _Pages:
    def __init__(self, review: Review) -> None:
        self.review = review
        self.step_lock = threading.Lock()
        self.doing = ""
        """What the step under way is busy with."""
        self.problems: list[str] = []
        """What went wrong in the last step."""
        loaders = [PackageLoader("ledger.web"), PackageLoader("ledger.report.verdict")]
        templates = marked_paper.environment().overlay(loader=ChoiceLoader(loaders))
        self.template = templates.get_template("review.html")

    def blueprint(self) -> Blueprint:
        pages = Blueprint("pages", __name__)
        pages.add_url_rule("/", view_func=self.page)
        pages.add_url_rule("/", view_func=self.step, methods=["POST"])
        pages.add_url_rule("/progress", view_func=self.progress)
        pages.add_url_rule("/marked.css", view_func=self.style_sheet)
        pages.add_url_rule("/pages/<int:paper>/<int:number>", view_func=self.picture)
        pages.add_url_rule("/verdict.<any(html, docx, txt):suffix>", view_func=self.letter)
        pages.add_url_rule("/answers.yaml", view_func=self.answers)
        return pages

    def page(self) -> str:
        snapshot = self.review.snapshot
        view = None
        answer_forms = None
        if snapshot.verdict:
            view = marked_paper.view_of(snapshot.verdict, snapshot.shown)
            answer_forms = forms.AnswerForms(view)

        def picture_url(paper_index: int, page_number: int) -> str:
            """The address changes with the paper, since the page keeps the pictures that it has loaded."""
            return f"pages/{paper_index}/{page_number}?of={id(snapshot.shown[paper_index])}"

        html = self.template.render(
            snapshot=snapshot,
            view=view,
            forms=answer_forms,
            picture_url=picture_url,
            steps=self.review.steps,
            can_undo=bool(self.review.earlier),
            problems=self.problems,
            most_bytes=limits.UPLOAD_BYTES.most,
            too_large=_TOO_LARGE,
        )
        return printable(html)

    def step(self) -> AnyResponse:
        with self.step_lock:
            self.doing = "Working"
            try:
                self.problems = self._take_step() or []
            except RequestEntityTooLarge:
                self.problems = [_TOO_LARGE]
            except (LedgerError, OSError) as error:
                self.problems = [str(error)]
            finally:
                self.doing = ""
        return redirect(request.path, 303)

    def _take_step(self) -> list[str] | None:
        """Return the problems with any files that could not be added."""
        review = self.review
        form = request.form
        steps: dict[str, Callable[[], list[str] | None]] = {
            "add": lambda: review.add(_uploads(), self._say),
            "demo": self._demo,
            "remove": lambda: review.remove(form["name"]),
            "receipt": lambda: review.add_receipt(form["receipt"]),
            "remove-receipt": lambda: review.remove_receipt(form["receipt"]),
            "answer": lambda: review.answer(forms.answer(form)),
            "point": lambda: review.point(form["test"], form["key"], form["place"]),
            "withdraw": lambda: review.withdraw(form["key"]),
            "undo": review.undo,
            "clear": review.clear,
        }
        if form.get("do") not in steps:
            abort(400)
        page_is_stale = form.get("seen", review.steps, type=int) != review.steps
        if page_is_stale and form["do"] != "add":
            raise InputError("The review has changed in another tab, so that was not done. This is how it stands now.")
        return steps[form["do"]]()

    def _say(self, doing: str) -> None:
        self.doing = doing

    def _demo(self) -> list[str]:
        self._say("Freezing and running the example study")
        return self.review.add(demo.submission(), self._say)

    def progress(self) -> dict[str, str]:
        return {"doing": self.doing}

    def style_sheet(self) -> Response:
        return Response(marked_paper.style_sheet(), mimetype="text/css")

    def picture(self, paper: int, number: int) -> Response:
        from ledger.formats.pdf import pictures

        papers = self.review.snapshot.shown
        pdf = papers[paper].pdf if paper < len(papers) else None
        if not pdf or not 1 <= number <= len(pictures.page_views(pdf)):
            abort(404)
        return Response(pictures.pictures(pdf, [number])[number], mimetype=pictures.MEDIA_TYPE)

    def letter(self, suffix: str) -> Response:
        snapshot = self.review.snapshot
        if not snapshot.verdict:
            abort(404)
        return _download(verdict_files.letter(snapshot.verdict, snapshot.shown, suffix), f"verdict.{suffix}")

    def answers(self) -> Response:
        snapshot = self.review.snapshot
        if not snapshot.verdict:
            abort(404)
        as_map = questions.as_map(snapshot.verdict, snapshot.answers_in_use)
        return _download(as_map.encode(), "answers.yaml")


def _uploads() -> list[Upload]:
    files = [file for file in request.files.getlist("files") if file.filename]
    if not files:
        raise InputError("No file was chosen. Choose one, or drop it on this page.")
    return [Upload(_base_name(str(file.filename)), file.read()) for file in files]


def _base_name(filename: str) -> str:
    """Some browsers send a file's whole path."""
    _, _, name = filename.replace("\\", "/").rpartition("/")
    return name


def _download(content: bytes, name: str) -> Response:
    return send_file(io.BytesIO(content), as_attachment=True, download_name=name)
