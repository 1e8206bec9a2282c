"""The form submissions that `annotate.idempotency` has recorded."""

from django.db import models


class FormSubmission(models.Model):
    """The latest POST that carried one idempotency key. The key itself is not stored."""

    key_digest = models.CharField(max_length=64, primary_key=True)
    # A keyed digest of the URL, the fields and the uploaded files.
    request_digest = models.CharField(max_length=64)
    # Empty until the view has returned.
    encrypted_response = models.BinaryField(default=b"")
    created_at = models.DateTimeField(db_index=True)
