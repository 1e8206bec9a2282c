"""Names that stored data depends on. A renamed JSON key would decode as empty, with no error and no migration."""

from importlib import import_module

import msgspec
import pytest
from django.apps import apps

from annotate.jobs.registry import load_task
from corpora.models.fields import StructField
from tests.compatibility.outputs import read_fixture


def list_json_paths(schema, prefix):
    """Yield the path of each key, or array index, that the msgspec type `schema` encodes."""
    for index, field in enumerate(getattr(schema, "fields", ())):
        is_positional = getattr(schema, "array_like", True)
        path = f"{prefix}.{index if is_positional else field.encode_name}"
        yield f"{path}: {type(field.type).__name__}"
        yield from list_json_paths(field.type, path)
    inner_schemas = [getattr(schema, name, None) for name in ("item_type", "value_type")]
    for inner_schema in (*inner_schemas, *getattr(schema, "types", ()), *getattr(schema, "item_types", ())):
        if inner_schema:
            yield from list_json_paths(inner_schema, prefix)


def list_stored_json_paths():
    """Yield the JSON paths of every `StructField`, as "table.key: type". Columns are renamed by migrations."""
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if isinstance(field, StructField):
                yield from list_json_paths(msgspec.inspect.type_info(field.decoder.type), model._meta.db_table)


def test_every_stored_json_key_is_still_decoded():
    assert set(read_fixture("json_keys.json")) - set(list_stored_json_paths()) == set()


def list_stored_task_names():
    """Return the task names that the migrations can leave in jobs."""
    names = set(import_module("annotate.migrations.0004_job_task_names").TASK_NAMES.values())
    merge = import_module("annotate.migrations.0006_merge_training_tasks")
    return sorted(names - merge.KINDS_BY_TASK_NAME.keys() | {merge.MERGED_TASK_NAME})


@pytest.mark.parametrize("name", list_stored_task_names())
def test_every_stored_task_name_is_registered(name):
    assert callable(load_task(name))
