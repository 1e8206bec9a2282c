"""The `orpail` command. Django's own commands, such as `check` and `shell`, work through it too."""

import atexit
import gc
import os
import sys
from contextlib import ExitStack
from difflib import get_close_matches
from functools import partial
lazy from importlib.metadata import PackageNotFoundError, version

lazy import django
lazy from django.conf import settings
lazy from django.core.management import execute_from_command_line, get_commands

lazy from annotate.data_directory import lock_data_directory
lazy from annotate.db.upgrade import prepare_database
lazy from annotate.management.base import describe_error

# Listed here and not read from the command classes, so that `--help` needs neither Django nor a data directory.
COMMANDS = {
    "serve": "run the site and a worker",
    "worker": "run an additional worker",
    "fetch": "list the catalogue of public data, or download and import from it",
    "import": "import corpora, wordnets or word lists from files, directories or zips",
    "project": "translate a corpus and project its senses and tags onto the translation",
    "train": "train a tagger, a sense classifier or a translator",
    "tag": "tag a file's words with their parts of speech",
    "disambiguate": "annotate a file's words with their senses",
    "align": "align the words of sentence pairs",
    "evaluate": "score a tagger, a sense classifier or an aligner on gold files",
    "wordnet-examples": "make an English corpus of WordNet's examples, to project",
    "export": "write a corpus's gold to a file",
    "backup": "copy all data into one file, even while the site runs",
    "restore": "load a backup",
    "signin-link": "print a one-time link for a lost password",
}
# Django's commands that need Orpail's tables. `dbshell` and `showmigrations` must show the database as it is.
DJANGO_DATABASE_COMMANDS = {
    "changepassword",
    "clearsessions",
    "createsuperuser",
    "dumpdata",
    "flush",
    "loaddata",
    "migrate",
    "remove_stale_contenttypes",
    "runserver",
    "shell",
}
# Far above Python's defaults. Sentence objects are allocated by the thousand and have no reference cycles, so frequent
# garbage collections would free nothing.
GC_THRESHOLDS = (20_000, 20, 50)


def format_usage() -> str:
    commands = "\n".join(f"  {name:<18}{summary}" for name, summary in COMMANDS.items())
    return (
        f"usage: orpail COMMAND [options]\n\n{commands}\n\n"
        "`orpail COMMAND --help` lists a command's options.\n"
        "Data is stored in ORPAIL_HOME, or else in your user data directory."
    )


def main() -> None:
    """The entry point of `orpail` and `manage.py`."""
    arguments = sys.argv[1:]
    if len(arguments) == 2 and arguments[0] == "help":
        arguments = [arguments[1], "--help"]
    if not arguments or arguments[0] in ("help", "--help", "-h"):
        print(format_usage())
    elif arguments[0] in ("version", "--version"):
        try:
            print("orpail", version("orpail"))
        except PackageNotFoundError:
            print("orpail, from a checkout that is not installed")
    else:
        _run_command(arguments[0], arguments[1:])


def set_up_process() -> None:
    """Configure this process and set up Django. Commands and job runners both start with this."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotate.settings")
    # The learners' matrices are small. More threads would only busy-wait, on cores that the web server needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(*GC_THRESHOLDS)
    # Otherwise the interpreter's shutdown traverses every cached lexicon and model several times.
    atexit.register(gc.freeze)
    django.setup()


def _run_command(name: str, arguments: list[str]) -> None:
    set_up_process()
    module_name = name.replace("-", "_")
    if module_name not in get_commands():
        similar_names = get_close_matches(name, COMMANDS, n=1)
        hint = f" Did you mean {similar_names[0]}?" if similar_names else ""
        sys.exit(f"orpail: there is no command “{name}”.{hint} `orpail --help` lists them.")
    # Commands write corpus files to stdout, so the terminal's encoding and line endings must not apply.
    sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
    with ExitStack() as stack:
        if module_name in DJANGO_DATABASE_COMMANDS:
            stack.enter_context(lock_data_directory(settings.HOME, exclusive=False))
            _prepare_database(module_name)
        execute_from_command_line(["orpail", module_name, *arguments])


def _prepare_database(command_name: str) -> None:
    """Prepare the database for one of Django's commands. `migrate` is never needed, but it gets the same backup."""
    try:
        if command_name == "migrate":
            prepare_database(print, migrate=False)
        else:
            prepare_database(partial(print, file=sys.stderr))
    except Exception as error:
        if message := describe_error(error):
            sys.exit(f"orpail {command_name}: {message}")
        raise
