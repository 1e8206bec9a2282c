"""The product's settings, with a temporary data directory."""

import atexit
import os
import shutil
import tempfile

import platformdirs

os.environ["ORPAIL_HOME"] = tempfile.mkdtemp(prefix="orpail-tests-")
atexit.register(shutil.rmtree, os.environ["ORPAIL_HOME"], ignore_errors=True)
# Converted encoders are kept between runs, apart from those of the user's own installation.
os.environ["ORPAIL_CACHE"] = platformdirs.user_cache_dir("orpail-tests")
# Only the tests of the encoders run one. The commands and servers that a test starts inherit this.
os.environ["ORPAIL_RECIPE"] = "light"

from annotate.settings import *  # noqa: F403
from annotate.settings import DATABASES, HOME

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that the browser tests' server threads lock as they do in real use.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
JOBS_EAGER = True
# The live server's threads would keep their connections open, and PostgreSQL could not drop the test database.
DATABASES["default"]["CONN_MAX_AGE"] = 0
