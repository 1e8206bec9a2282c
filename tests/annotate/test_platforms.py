"""Platform-specific behaviour. Windows is simulated, and the manual's systemd unit is parsed but not run."""

import configparser
import re
import socket
from types import SimpleNamespace

import pytest

from annotate.management.commands.serve import create_web_server
from corpora.exceptions import UserError
from harness.live_instance import REPOSITORY_ROOT, LiveInstance
from models.pos.external import parse_command_line


class WindowsSocket(socket.socket):
    """On Windows, SO_REUSEADDR binds a port that is in use, as SO_REUSEPORT does elsewhere."""

    def setsockopt(self, level, option, value):
        is_reuse = (level, option) == (socket.SOL_SOCKET, socket.SO_REUSEADDR)
        super().setsockopt(level, socket.SO_REUSEPORT if is_reuse else option, value)


def test_a_busy_port_is_an_error_on_windows(monkeypatch):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as listener:
        monkeypatch.setattr(socket, "socket", WindowsSocket)
        monkeypatch.setattr(socket, "os", SimpleNamespace(name="nt"))
        with pytest.raises(UserError, match="already in use"):
            create_web_server("127.0.0.1", listener.getsockname()[1])


def test_a_taggers_command_line_follows_the_rules_of_its_platform():
    windows_line = r'"C:\Program Files\TreeTagger\tree-tagger.exe" -token C:\TreeTagger\german.par'
    assert parse_command_line(windows_line, "win32") == windows_line
    assert parse_command_line(r"/opt/tree\ tagger 'a b.par'", "linux") == ["/opt/tree tagger", "a b.par"]


def test_the_systemd_unit_creates_its_data_directory():
    unit = configparser.ConfigParser()
    unit.read_string(re.search(r"```ini\n(.*?)```", (REPOSITORY_ROOT / "docs" / "server.md").read_text(), re.DOTALL)[1])
    service = unit["Service"]
    assert f"ORPAIL_HOME=/var/lib/{service['StateDirectory']}" in service["Environment"].split()
    assert service["StateDirectoryMode"] == "0700"


@pytest.mark.parametrize(
    ("arguments", "expected_output"),
    [
        (["shell", "--verbosity", 0, "--command", "from corpora.models import *; print(Corpus.objects.count())"], "0"),
        (["dumpdata", "corpora"], "[]"),
    ],
)
def test_djangos_database_commands_work_on_a_new_data_directory(tmp_path, arguments, expected_output):
    with LiveInstance(tmp_path / "home") as site:
        assert site.run_command(*arguments).strip() == expected_output
