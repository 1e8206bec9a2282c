"""`orpail serve`: the web server (Waitress) and a worker, in one process."""

import gc
import os
import socket
import sys
import threading
import webbrowser
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress import create_server
from waitress.adjustments import Adjustments
from waitress.server import BaseWSGIServer, MultiSocketServer

from annotate.data_directory import SITE_URL_FILE
from annotate.management import base
from annotate.management.commands.worker import create_worker
from annotate.services import accounts
from corpora.exceptions import UserError

WILDCARD_HOSTS = ("0.0.0.0", "::")
MAX_PORT = 65535
THREAD_COUNT = 8
# Each open browser tab keeps up to six connections.
MAX_CONNECTIONS = 400

type WebServer = BaseWSGIServer | MultiSocketServer


class Command(base.Command):
    help = "Run the site and a worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, which only this machine reaches")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
        parser.add_argument("--no-browser", action="store_true", help="do not open the site in a browser")

    def handle(self, *, host: str, port: int, no_browser: bool, **options: Any) -> None:
        worker = create_worker()
        server = create_web_server(host, port)
        _preload_application()
        url_host = _get_url_host(host)
        settings.ALLOWED_HOSTS.append(url_host)
        local_url = f"http://{url_host}:{_get_bound_port(server)}"
        site_url = settings.SITE_URL or local_url
        (settings.HOME / SITE_URL_FILE).write_text(site_url)
        start_url = self._print_urls(site_url, local_url)
        if host in WILDCARD_HOSTS and not settings.SITE_URL:
            self.write_notice("To serve other machines, set ORPAIL_URL to the URL that they use.")
        self.write_notice(f"Its data is in {settings.HOME}. Stop it with Ctrl+C.")
        if not no_browser and _has_display():
            threading.Thread(target=webbrowser.open, args=[start_url], daemon=True).start()
        worker_thread = threading.Thread(target=worker.run_loop)
        worker_thread.start()
        try:
            server.run()
        finally:
            worker.stop_event.set()
            worker_thread.join()

    def _print_urls(self, site_url: str, local_url: str) -> str:
        """Print the site's URL and, if there is no admin yet, the setup link. Return the one to open in a browser."""
        message = f"Orpail is at {site_url}/"
        if site_url != local_url:
            message += f", listening on {local_url}/"
        self.stdout.write(message)
        start_url = site_url
        if not accounts.has_admin():
            start_url += accounts.build_setup_path()
            self.stdout.write(f"Create the admin's account with this one-time link: {start_url}")
        self.stdout.flush()
        return start_url


def create_web_server(host: str, port: int) -> WebServer:
    """Return a server that is bound to `host` and `port`, and not yet running."""
    if not 0 <= port <= MAX_PORT:
        raise UserError(f"--port must be between 0 and {MAX_PORT}, not {port}.")
    proxy_options = {}
    if settings.SITE_URL.startswith("https:"):
        proxy_options = {
            "trusted_proxy": settings.PROXY_ADDRESS,
            "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
        }
    try:
        return create_server(
            get_wsgi_application(),
            sockets=_bind_sockets(host, port),
            ident="Orpail",
            threads=THREAD_COUNT,
            connection_limit=MAX_CONNECTIONS,
            asyncore_use_poll=True,
            **proxy_options,
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "no such host"
        raise UserError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from error


def _bind_sockets(host: str, port: int) -> list[socket.socket]:
    """Bind each address of `host`. Waitress would set SO_REUSEADDR first, with which Windows binds a busy port."""
    addresses = Adjustments(host=host, port=port).listen
    return [socket.create_server(address, family=family) for family, _type, _protocol, address in addresses]


def _get_bound_port(server: WebServer) -> int:
    # A host name such as localhost can resolve to several addresses, each with its own socket.
    if isinstance(server, MultiSocketServer):
        _host, port = server.effective_listen[0]
        return port
    return server.effective_port


def _get_url_host(host: str) -> str:
    """Return the host part of a URL that reaches a server bound to `host` from this machine."""
    if host in WILDCARD_HOSTS:
        return "127.0.0.1"
    return f"[{host}]" if ":" in host else host


def _preload_application() -> None:
    """Import the views, and exempt the loaded objects from garbage collection, which would delay requests."""
    import_module(settings.ROOT_URLCONF)
    gc.freeze()


def _has_display() -> bool:
    """Return whether there is a graphical display. Without one, `webbrowser` starts a text browser in the terminal."""
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
