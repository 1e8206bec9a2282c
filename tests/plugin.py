"""A pytest plugin: the command-line options that CI uses, and fixtures for PostgreSQL and Redis servers."""

import shutil

import pytest

from harness import servers

DATABASE_FIXTURES = {"db", "transactional_db"}
SLOW_FIXTURES = {"shared", "browser"}


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as a failure")
    parser.addoption("--database-only", action="store_true", help="run only the quick tests that use the database")


def _is_quick_database_test(item):
    fixtures = set(item.fixturenames)
    uses_database = fixtures & DATABASE_FIXTURES or item.get_closest_marker("django_db")
    return uses_database and not fixtures & SLOW_FIXTURES and not item.get_closest_marker("slow")


def pytest_collection_modifyitems(config, items):
    if config.option.database_only:
        config.hook.pytest_deselected(items=[item for item in items if not _is_quick_database_test(item)])
        items[:] = filter(_is_quick_database_test, items)


def _apply_fail_on_skip(config, report):
    """Return `report`, with a skip turned into a failure under --fail-on-skip."""
    if config.option.fail_on_skip and report.skipped and not hasattr(report, "wasxfail"):
        _path, _line_number, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"--fail-on-skip is set. {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _apply_fail_on_skip(item.config, (yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return _apply_fail_on_skip(collector.config, (yield))


@pytest.fixture(scope="session")
def postgresql_server():
    if not servers.find_postgresql_programs():
        pytest.skip("needs PostgreSQL's server programs")
    with servers.start_postgresql() as url:
        yield url


@pytest.fixture
def postgresql_url(postgresql_server):
    """The URL of a new, empty database."""
    return servers.create_database(postgresql_server)


@pytest.fixture
def redis_url():
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server on the PATH")
    with servers.start_redis() as url:
        yield url
