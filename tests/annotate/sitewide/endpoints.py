"""Every endpoint of the site, and the roles that may use it. A new URL pattern must be listed here."""

from typing import NamedTuple

from django.urls import reverse

# In ascending order of permissions.
ALL_ROLES = ("anonymous", "outsider", "reader", "annotator", "curator", "manager", "admin")


class Endpoint(NamedTuple):
    """A URL name and an HTTP method."""

    name: str
    method: str
    # Keys of `SiteFixture.url_arguments`.
    arguments: tuple[str, ...]
    allowed_roles: tuple[str, ...]
    # The roles that are rejected with 404 instead of 403, since they must not learn that the object exists.
    not_found_roles: tuple[str, ...]

    def build_path(self, site):
        arguments = [site.url_arguments[key] for key in self.arguments]
        return reverse(self.name, args=arguments, query=REQUIRED_QUERIES.get(self.name))


def _get_roles_from(minimum_role):
    return ALL_ROLES[ALL_ROLES.index(minimum_role) :]


def _build_endpoints(allowed_roles, not_found_roles, arguments="", get="", post=""):
    """`get` and `post` are space-separated URL names. Each takes `arguments`, and `name:key` then takes `key` too."""
    endpoints = []
    for method, entries in (("GET", get), ("POST", post)):
        for entry in entries.split():
            name, *extra_arguments = entry.split(":")
            all_arguments = (*arguments.split(), *extra_arguments)
            endpoints.append(Endpoint(name, method, all_arguments, allowed_roles, not_found_roles))
    return endpoints


def build_site_endpoints(minimum_role, **url_names):
    return _build_endpoints(_get_roles_from(minimum_role), (), **url_names)


def build_corpus_endpoints(minimum_role, arguments="corpus", **url_names):
    return _build_endpoints(_get_roles_from(minimum_role), ("outsider",), arguments, **url_names)


def build_private_endpoints(*allowed_roles, **url_names):
    return _build_endpoints(allowed_roles, ALL_ROLES, **url_names)


ENDPOINTS = [
    *build_site_endpoints(
        "anonymous",
        get="health sign-in api-schema join:secret sign-in-link:link-uidb64:link-token",
        post="sign-in sign-out set_language join:secret",
    ),
    *build_private_endpoints(get="setup:invalid-token", post="setup:invalid-token"),
    *build_site_endpoints(
        "outsider",
        get="""home account password jobs catalogue deleted-corpora try-it wordnets languages
            api-docs api-corpora api-jobs""",
        post="account password try-it api-preferences",
    ),
    *build_site_endpoints("reader", post="api-tag api-disambiguate"),
    *build_site_endpoints("manager", get="upload", post="upload api-import"),
    *build_site_endpoints(
        "admin",
        get="people backup backup-download:backup translators",
        post="""person-standing:user person-link:user backup backup-delete:backup catalogue-fetch
            lexicon-remove:lexicon translators wordnet-examples version-upload api-train add-sample""",
    ),
    *build_corpus_endpoints(
        "reader",
        get="""corpus queue continue concordance consistency variations documents export export-download
            coverage tagger-report api-corpus api-documents api-sentences api-answers api-search api-export api-next
            api-completions api-senses api-sense-translations api-lexicon-words
            api-feature-sets lexicon lexicon-entry lexicon-export""",
    ),
    *build_corpus_endpoints("reader", "sentence", get="review history api-sheet api-usage:word api-sense-examples"),
    *build_corpus_endpoints(
        "reader", "language", get="wordnet wordnet-omw wordnet-lmf training tokenizer-rules word-list word-list-export"
    ),
    *build_corpus_endpoints("reader", "version", get="version"),
    *build_corpus_endpoints("annotator", post="concordance sheet-back api-judge api-undo api-redo api-split-all"),
    *build_corpus_endpoints(
        "annotator", "language", post="word-list word-list-import word-list-glosses word-list-induced tokenizer-rules"
    ),
    *build_corpus_endpoints("annotator", "sentence", post="api-edit"),
    *build_corpus_endpoints(
        "curator", get="agreement agreement-cases sway api-agreement split-preview", post="tagger-report check-gold"
    ),
    *build_corpus_endpoints(
        "manager",
        get="team assignments corpus-settings project delete-corpus documents-regroup document-edit:document",
        post="""team-member team-add team-quorum invite invite-withdraw:invitation assignments corpus-settings
            project delete-corpus documents-regroup document-edit:document document-remove:spare-document
            document-restore:removed-document api-project reproject""",
    ),
    *build_corpus_endpoints("admin", "language", post="training training-rule"),
    *build_corpus_endpoints(
        "admin", "version", get="version-download", post="version-live version-score version-delete"
    ),
    *build_private_endpoints("manager", "admin", arguments="deleted", post="restore-corpus erase-corpus"),
    *build_private_endpoints(
        "manager", "admin", arguments="job", get="job api-job", post="job-cancel job-retry api-job-cancel api-job-retry"
    ),
    *build_private_endpoints("manager", get="upload-preview:upload", post="upload-preview:upload token-revoke:token"),
]

# The pages that reject a request with no query string.
REQUIRED_QUERIES = {"split-preview": {"kind": "multiword", "form": "la", "typed": "l a"}}
# The API parses the body before it checks permissions, so these calls need a valid one.
REQUEST_BODIES = {
    "api-judge": {"submissions": [{"sentence": 0, "text_version": 1, "version": 0, "replies": []}]},
    "api-edit": {"edit": {"kind": "respell", "text_version": 1, "version": 0, "token": 1, "typed": "Le"}},
    "api-split-all": {
        "pattern": {"kind": "multiword", "form": "du", "typed": "de"},
        "words": [{"sentence": 0, "text_version": 1, "token": 1}],
    },
    "api-preferences": {"pivot_language": ""},
    "api-project": {"name": "Another", "language": "oc"},
    "api-train": {"kind": "pos", "language": "fr"},
    "api-tag": {"language": "fr", "text": "la banque"},
    "api-disambiguate": {"language": "fr", "text": "la banque"},
}
