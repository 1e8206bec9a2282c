"""Send the review screen's requests without a browser."""

from harness.live_instance import PASSWORD, HttpClient, LiveInstance


def create_signed_in_client(site: LiveInstance, username: str) -> HttpClient:
    client = HttpClient(site.url)
    client.submit_form("/sign-in/", username=username, password=PASSWORD)
    return client


def build_validation_body(sentence: dict) -> dict:
    """Return the request body that the review screen sends when Enter confirms `sentence`, a payload of the API."""
    replies = [
        {"token": word["id"], "layer": layer, "value": cell.get("value", ""), "shown": cell.get("value", "")}
        for word in sentence["words"]
        for layer, cell in word["cells"].items()
        if layer in ("tag", "sense", "links")
    ]
    versions = {name: sentence[name] for name in ("text_version", "version")}
    return {"submissions": [{"sentence": sentence["id"], **versions, "replies": replies}], "sheet": False}
