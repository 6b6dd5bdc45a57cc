"""The local server behind the page."""

import logging
import mimetypes
import secrets
import socket
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from flask import Flask, Response, abort, request
from waitress import create_server
from werkzeug.exceptions import HTTPException

from plaquecp.annotate.desk import Conflict, Desk
from plaquecp.annotate.document import DETAILS, Json, check_work
from plaquecp.annotate.folder import Folder
from plaquecp.annotate.overrides import fixed_by_sheet
from plaquecp.annotate.pictures import displayed, png
from plaquecp.annotate.progress import checked_needs, needs
from plaquecp.annotate.results import results
from plaquecp.annotate.scissors import edge_path
from plaquecp.errors import InputError
from plaquecp.features.colors import COLORS, band_starts
from plaquecp.io.filenames import printable
from plaquecp.io.limits import MAX_OUTLINE_BYTES
from plaquecp.pipeline.job import Job

if TYPE_CHECKING:
    from plaquecp.annotate.predictor import Predictor

LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(20_000, 30_000)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def listen(folder: Folder, job: Job, predictor: "Predictor | None", port: int) -> tuple[Any, str]:
    """A server, ready to `run`, and the page's address."""
    token = secrets.token_urlsafe(18)
    app = create_app(folder, job, token, predictor)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    listener = _listener(port, usual=_USUAL_PORTS[int(folder.key, 16) % len(_USUAL_PORTS)])
    server = create_server(
        app, sockets=[listener], threads=8, max_request_body_size=MAX_OUTLINE_BYTES
    )
    return server, f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/"


def _listener(port: int, usual: int) -> socket.socket:
    """A study keeps to its `usual` port, since a browser keeps unsaved work by the port."""
    if not port:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, usual))
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"port {port}: {error.strerror}; choose another with --port.") from None


def create_app(folder: Folder, job: Job, token: str, predictor: "Predictor | None" = None) -> Flask:
    """Requests name scans by id and never by path, so only the folder's cases can be reached."""
    mimetypes.add_type("text/javascript", ".js")  # The Windows registry may say text/plain.
    app = Flask(__name__, static_folder="page", static_url_path=f"/{token}")
    _guard(app, token)
    app.register_error_handler(Exception, _explained)
    job, api = replace(job, families=("clinical",)), f"/{token}/api"

    def desk(fresh: bool = False) -> Desk:
        return Desk(folder.entry(request.args["id"], fresh))

    @app.get(f"/{token}/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get(f"{api}/folder")
    def listing() -> Json:
        starts = band_starts(job.settings).tolist()
        return {
            "ids": folder.ids(),
            "key": folder.key,
            "name": printable(folder.root.name),
            "save_to": folder.save_to and printable(folder.save_to.name),
            "left_out": folder.left_out,
            "bands": list(zip(starts, COLORS.values(), strict=True)),
            "predicts": predictor is not None,
        }

    @app.post(f"{api}/progress")
    def progress() -> list[list[str] | None]:
        tell = checked_needs if request.json.get("checked") else needs

        def needed(name: str) -> list[str] | None:
            with suppress(InputError):
                return tell(Desk(folder.entry(name)), job)
            return None

        return list(map(needed, request.json["ids"]))

    @app.get(f"{api}/scan")
    def scan() -> Json:
        return _opened(desk(fresh=True), job)

    @app.get(f"{api}/picture")
    def picture() -> Response:
        scan = desk().scan(request.args.get("frame", type=int))
        dark, bright = (request.args.get(key, 0.0, type=float) for key in ("blood", "adventitia"))
        pixels = displayed(scan, (dark, bright) if dark < bright else None, job.settings)
        return Response(png(pixels), mimetype="image/png")

    @app.post(f"{api}/edge")
    def edge() -> list[tuple[float, float]]:
        scan = desk().scan(request.args.get("frame", type=int))
        return edge_path(scan, request.json["from"], request.json["to"])

    @app.post(f"{api}/measure")
    def measure() -> Json:
        # A page that has saved its work sends the revision, and gets the numbers of the files.
        saved = "revision" in request.json
        at = desk(fresh=saved)
        if saved:
            at.check_revision(request.json["revision"])
        return results(at, job, _work(), saved)

    @app.post(f"{api}/predict")
    def predict() -> list[Json]:
        return predictor.predict(desk(), _work()) if predictor else []

    @app.post(f"{api}/save")
    def save() -> Json:
        return {"revision": desk().save(_work(), request.json["revision"])}

    return app


def _work() -> Json:
    check_work(request.json["work"])
    return request.json["work"]


def _opened(desk: Desk, job: Job) -> Json:
    """A scan whose file cannot be understood is shown, but not edited: that would lose the file."""
    try:
        work = desk.work()
        revision, locked = desk.stored.revision, desk.obstacle()
        result = results(desk, job, work, saved=True)
    except InputError as error:
        work, revision, locked = {**DETAILS, "shapes": []}, "", f"Editing is off. {error}."
        sheet = desk.entry.sheet and desk.entry.sheet.name
        result = {"fixed": fixed_by_sheet(desk), "sheet": sheet, "notices": [locked], "needs": None}
    scan = desk.scan_on_show(work["frame"])
    return {
        "id": desk.entry.case.id,
        "width": scan.shape[1],
        "height": scan.shape[0],
        "aspect": scan.aspect,
        "frames": scan.frames,
        "frame": scan.frame,
        "calibrated": bool(scan.scales),
        "file": printable(desk.entry.file.name),
        "revision": revision,
        "locked": bool(locked),
        "work": work,
        "result": result,
    }


def _guard(app: Flask, token: str) -> None:
    @app.before_request
    def refuse_strangers() -> None:
        # The port is free to differ, as it does through an SSH tunnel.
        host = request.headers.get("Host", "")
        if host.partition(":")[0] not in (LOOPBACK, "localhost"):
            abort(403, "Open the page by the address that plaquecp annotate printed.")
        if request.headers.get("Origin") not in (None, f"http://{host}"):
            abort(403, "Only the page itself may ask this server.")
        given = request.path.split("/")[1]
        if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            abort(403, "Open the whole address that plaquecp annotate printed. It is new each run.")

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _explained(error: Exception) -> tuple[Json, int]:
    match error:
        case Conflict():
            return {"error": str(error), "revision": error.revision}, 409
        case HTTPException():
            return {"error": error.description}, error.code or 500
        case InputError():
            return {"error": str(error)}, 400
        case OSError():
            return {"error": f"{error.filename}: {error.strerror}."}, 500
    return {"error": f"unexpected {error!r}"}, 500
