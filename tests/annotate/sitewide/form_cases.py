"""Every POST form of the site, and how to submit it in a browser. A new form must be listed here.

The cases run in this order on one `SiteFixture`, so those that delete something come after those that use it.
"""

from dataclasses import dataclass, field

from harness.live_instance import PASSWORD

NEW_PASSWORD = "a better one 77"
NEW_ACCOUNT = {"password1": PASSWORD, "password2": PASSWORD}
CONLLU = "1\tcan\tcan\tNOUN\t_\t_\t_\t_\t_\t_\n\n"


@dataclass
class FormCase:
    """One submission of a form, by a user who has `role`."""

    # The URL name that receives the POST.
    url_name: str
    role: str
    # The page that has the form: a URL name, then its arguments as keys of `SiteFixture.url_arguments`.
    page: str
    # The label of the submit button, or a CSS selector that starts with "css=".
    button: str
    fields: dict[str, str] = field(default_factory=dict)
    # By field name: a file name and its content.
    files: dict[str, tuple[str, str]] = field(default_factory=dict)
    # The label of a button that must be clicked first.
    first_button: str = ""
    # For an irreversible action: text that its confirmation page must have.
    confirmation: str = ""
    # False for a form that stores nothing but a session or a cookie.
    changes_data: bool = True


FORM_CASES = [
    FormCase("set_language", "reader", "home", "Français", changes_data=False),
    FormCase("try-it", "reader", "try-it", "Analyse", {"text": "la banque"}, changes_data=False),
    FormCase("account", "manager", "account", "Create a token", {"name": "script"}),
    FormCase("token-revoke", "manager", "account", "Revoke", confirmation="Revoke the token “token”?"),
    FormCase("upload", "manager", "upload", "css=main button", files={"files": ("a.conllu", CONLLU)}),
    FormCase("upload-preview", "manager", "upload-preview upload", "Import", {"corpus": "New", "language": "oc"}),
    FormCase("job-retry", "manager", "job job", "Try again"),
    FormCase("job-cancel", "manager", "job job", "Cancel"),
    FormCase(
        "sheet-back",
        "annotator",
        "export corpus",
        "Import corrections",
        files={"file": ("a.csv", "form\ncan\n")},
    ),
    FormCase("word-list", "annotator", "word-list language", "Save", {"form": "zorg", "close_form": "zorga"}),
    FormCase("word-list-import", "annotator", "word-list language", "Import", files={"file": ("a.tsv", "gat\tchat\n")}),
    FormCase("word-list-glosses", "annotator", "word-list language", "Take out"),
    FormCase("word-list-induced", "annotator", "word-list language", "Save answers", {"close_form": "zorga"}),
    FormCase("tokenizer-rules", "annotator", "tokenizer-rules language", "Save", {"abbreviations": "zorg"}),
    FormCase("check-gold", "curator", "consistency corpus", "Compare the gold with the model"),
    FormCase("tagger-report", "curator", "tagger-report corpus", "Measure on this corpus"),
    FormCase("corpus-settings", "manager", "corpus-settings corpus", "Save", {"licence": "CC0"}),
    FormCase("document-remove", "manager", "document-edit corpus spare-document", "Remove"),
    FormCase("document-restore", "manager", "documents corpus", "Restore"),
    FormCase("document-edit", "manager", "document-edit corpus document", "Save", {"name": "Renamed"}),
    FormCase("reproject", "manager", "coverage corpus", "Apply the corrections"),
    FormCase(
        "project",
        "manager",
        "project gold",
        "Start the projection",
        {"language": "oc", "name": "Occitan"},
        {"translations": ("oc.txt", "la banca\n" * 4)},
    ),
    FormCase(
        "documents-regroup",
        "manager",
        "documents-regroup gold",
        "Make these documents",
        {"pattern": "{document}_id"},
        first_button="Preview",
        confirmation="The current division into documents cannot be restored.",
    ),
    FormCase("invite", "manager", "team corpus", "Make an invitation link"),
    FormCase("join", "anonymous", "join secret", "Create my account and join", {"username": "new", **NEW_ACCOUNT}),
    FormCase("invite-withdraw", "manager", "team corpus", "Withdraw", confirmation="The link for “Annotator”"),
    FormCase("team-add", "manager", "team corpus", "Add to the team", {"username": "outsider"}),
    FormCase("team-member", "manager", "team corpus", "Remove", confirmation="their assigned documents (1)"),
    FormCase("team-quorum", "manager", "team corpus", "Apply", {"quorum": "2"}),
    FormCase(
        "assignments",
        "manager",
        "assignments corpus",
        "Give them to nobody",
        {"scope": "all"},
        confirmation="will be discarded: colleague (1).",
    ),
    FormCase("erase-corpus", "manager", "deleted-corpora", "Erase for good", confirmation="sentences (4)"),
    FormCase("delete-corpus", "manager", "delete-corpus gold", "Delete"),
    FormCase("restore-corpus", "manager", "deleted-corpora", "Restore"),
    FormCase("backup", "admin", "backup", "Take a backup"),
    FormCase("backup-delete", "admin", "backup", "Delete", confirmation="Delete the backup old.zip?"),
    FormCase("catalogue-fetch", "admin", "catalogue", "Import", files={"file": ("a.conllu", CONLLU)}),
    FormCase("lexicon-remove", "admin", "catalogue", "Remove", confirmation="Its entries (1) will be erased"),
    FormCase("wordnet-examples", "admin", "wordnets", "Make the corpus"),
    FormCase("translators", "admin", "translators", "Train", {"language": "oc"}, {"parallel": ("a.tsv", "dog\tcan")}),
    FormCase("training", "admin", "training language", "Retrain the tagger"),
    FormCase("training-rule", "admin", "training language", "Save", {"every": "50"}),
    FormCase("version-score", "admin", "version version", "Score on today's test sentences"),
    FormCase("version-upload", "admin", "languages", "Upload"),
    FormCase("version-live", "admin", "version uploaded-version", "Activate this version"),
    FormCase("version-delete", "admin", "version version", "Delete", confirmation="Its model file and its scores"),
    FormCase("person-link", "admin", "people", "Sign-in link", changes_data=False),
    FormCase("person-standing", "admin", "people", "Make admin"),
    FormCase(
        "person-standing",
        "admin",
        "people",
        "css=tr:has(bdi:text-is('manager')) [value=deactivated]",
        confirmation="“Projected” will have no manager",
    ),
    FormCase(
        "sign-in-link",
        "anonymous",
        "sign-in-link link-uidb64 link-token",
        "Sign in",
        {"new_password1": PASSWORD, "new_password2": PASSWORD},
    ),
    FormCase("sign-in", "anonymous", "sign-in", "Sign in", {"username": "colleague", "password": PASSWORD}),
    FormCase(
        "password",
        "colleague",
        "password",
        "Save",
        {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD},
    ),
    FormCase("sign-out", "reader", "home", "Sign out", changes_data=False),
    FormCase("add-sample", "admin", "home", "Try the sample"),
    FormCase("setup", "anonymous", "setup setup-token", "Create the account", {"username": "first", **NEW_ACCOUNT}),
]
