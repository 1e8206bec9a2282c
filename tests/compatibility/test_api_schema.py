"""Every call, parameter and field in the schema of format version 1 is still there, with the same type."""

from tests.compatibility.outputs import read_fixture

DOCUMENTATION_KEYS = {"description", "summary", "title"}


def expand_type_list(node):
    """Rewrite DRF's {"type": ["array", "null"], "items": ...} as the equivalent `anyOf`, which msgspec writes."""
    if not isinstance(node.get("type"), list):
        return node
    default = {"default": node["default"]} if "default" in node else {}
    constraints = {key: value for key, value in node.items() if key not in ("type", "default")}
    alternatives = [{"type": name} if name == "null" else {"type": name, **constraints} for name in node["type"]]
    return {"anyOf": alternatives, **default}


def flatten_schema(node, components, path=(), ancestors=()):
    """Yield (path, value) for each leaf of `node`. References are resolved, since clients never see their names."""
    if isinstance(node, dict) and "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        if name not in ancestors:
            yield from flatten_schema(components[name], components, path, (*ancestors, name))
    elif isinstance(node, dict):
        for key, value in expand_type_list(node).items():
            if not (key in DOCUMENTATION_KEYS and isinstance(value, str)):
                yield from flatten_schema(value, components, (*path, key), ancestors)
    elif isinstance(node, list):
        for item in node:
            label = item.get("name", "") if isinstance(item, dict) else ""
            yield from flatten_schema(item, components, (*path, label), ancestors)
    else:
        yield path, node


def get_schema_facts(schema):
    return set(flatten_schema(schema["paths"], schema["components"]["schemas"]))


def get_required_inputs(facts):
    return {(path, value) for path, value in facts if "required" in path and "responses" not in path and value}


def test_the_api_is_backward_compatible(client, admin):
    client.force_login(admin)
    facts = get_schema_facts(client.get("/api/schema/", headers={"Accept": "application/json"}).json())
    released_schema = read_fixture("openapi.json")
    released_facts = get_schema_facts(released_schema)
    assert released_facts - facts == set()
    new_requirements = get_required_inputs(facts) - get_required_inputs(released_facts)
    assert {path for path, _value in new_requirements if path[0] in released_schema["paths"]} == set()
