"""The HTTP response for an export, which the Export page and the API share."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from corpora.core.visibility import Viewer
from corpora.exports import releases
from corpora.exports.exporter import Export, ExportSelection
from corpora.models import Corpus


def _start_stream(export: Export) -> Iterator[bytes]:
    """Read the first chunk eagerly, so that an error before the first byte can still be shown.

    The result is a generator: the response closes it, and so the snapshot, if the client disconnects.
    """
    chunks = iter(export)
    first_chunk = next(chunks)

    def generate_chunks() -> Iterator[bytes]:
        yield first_chunk
        yield from chunks

    return generate_chunks()


def build_export_response(
    corpus: Corpus, viewer: Viewer, format: str, selection: ExportSelection
) -> StreamingHttpResponse:
    """Stream an export as an attachment. For gold, `X-Orpail-Left-Out` is the number of omitted sentences."""
    export = releases.open_export(corpus, format, selection, viewer)
    response = StreamingHttpResponse(_start_stream(export), content_type=export.content_type)
    response["Content-Disposition"] = content_disposition_header(True, export.file_name) or ""
    if selection.status == "gold":
        response["X-Orpail-Left-Out"] = export.counts.left_out
    return response
