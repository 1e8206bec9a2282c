"""A site that has one object of every kind, for the tests that visit all of its pages."""

from copy import deepcopy
from http.cookies import SimpleCookie

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import resolve
from django.utils import timezone

from annotate import jobs
from annotate.jobs.registry import bind_task, register_task
from annotate.models import ApiToken, Invitation
from annotate.services import accounts, teams
from annotate.tasks import training
from annotate.uploads import save_upload
from corpora.core.document import Sentence, Token
from corpora.core.tagsets import Tag
from corpora.exceptions import UserError
from corpora.formats import conllu
from corpora.formats.wordnet import LexiconEntry, Synset
from corpora.imports import lexicons
from corpora.progress import ignore_progress
from corpora.services import deletion
from models.services import versions
from models.services.pos import word_lists
from tests.support.factories import get_rows, make_corpus, submit_answers, submit_edit

MEMBER_ROLES = ("reader", "annotator", "curator", "manager")
# The synsets of two senses of "bank".
RIVER_SYNSET = "09213565-n"
MONEY_SYNSET = "08420278-n"
SENTENCES_PER_CORPUS = 4


@register_task("test-fail")
def raise_user_error(progress, message):
    raise UserError(message)


class SiteFixture:
    """Users, lexicons and corpora. `corpus` is a projection that reviews tags and senses.

    `users` has one member named after each of `MEMBER_ROLES`, a second annotator named "colleague", an "outsider" and
    an "admin". Every string that a user controls is passed through `transform_text`, so that a test can add markup or
    a marker to all of them. `corpus_settings` are fields of `corpus`.
    """

    def __init__(self, transform_text=str, **corpus_settings):
        self.transform_text = transform_text
        self._create_users()
        self._install_lexicons()
        english_corpus = make_corpus(
            [Sentence(self._make_source_tokens())], members=self.members, name=transform_text("English"), language="en"
        )
        self.corpus = self._create_corpus("Projected", source=english_corpus, **corpus_settings)
        self.gold_corpus = self._create_corpus("Gold", trusted=True)
        self.deleted_corpus = self._create_corpus("Deleted")
        deletion.delete_corpus(self.deleted_corpus)

    def get_client(self, role):
        """Return the test client, with the initial cookies of `role`: a key of `users`, or "anonymous".

        The client is shared, because a new one for each request would take most of the tests' time.
        """
        self._client.cookies = deepcopy(self.cookies[role])
        return self._client

    def start_session(self, role):
        """Sign the user `role` in, and store the cookies of the new session."""
        self.users[role].refresh_from_db()
        client = self.get_client("anonymous")
        client.force_login(self.users[role])
        self.cookies[role] = client.cookies

    def sign_in_browser(self, page, role, site_url):
        """Replace the cookies of the Playwright `page` with those of `role`."""
        page.context.clear_cookies()
        cookies = self.cookies[role].values()
        page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": site_url} for cookie in cookies])

    def _create_users(self):
        self.users = {
            name: User.objects.create(username=self.transform_text(name), is_superuser=name == "admin")
            for name in (*MEMBER_ROLES, "colleague", "outsider", "admin")
        }
        self.members = {self.users[role]: role for role in MEMBER_ROLES} | {self.users["colleague"]: "annotator"}
        self._client = Client()
        self.cookies = {"anonymous": SimpleCookie()}
        for role in self.users:
            self.start_session(role)

    def _install_lexicons(self):
        transform = self.transform_text
        lexicons.install_wordnet(
            [
                Synset(synset_id, ("bank", transform("lemma")), transform("definition"), (transform("example"),))
                for synset_id in (RIVER_SYNSET, MONEY_SYNSET)
            ]
        )
        entries = [LexiconEntry(transform("banque"), RIVER_SYNSET)]
        self.lexicon = lexicons.install_lexicon("omw", transform("lexicon"), "fr", entries)

    def _make_source_tokens(self):
        return [Token(1, "the", upos="DET"), Token(2, self.transform_text("bank"), "bank", "NOUN", sense=RIVER_SYNSET)]

    def _make_sentence(self, index):
        transform = self.transform_text
        sense = MONEY_SYNSET if index % 2 else RIVER_SYNSET
        features = f"Note={transform('feat')}"
        tokens = [
            Token(1, "la", "le", "DET", links=(1,)),
            Token(2, transform("banque"), transform("banque"), "NOUN", transform("xpos"), sense=sense, links=(2,)),
            Token(3, transform(f"mot{index}"), upos=transform("TAG"), feats=features, gloss=transform("gloss")),
        ]
        comments = [f"# {key} = {transform(key)}" for key in ("sent_id", "text_de", "warning")]
        return Sentence(tokens, comments, source=self._make_source_tokens())

    def _create_corpus(self, name, **settings):
        transform = self.transform_text
        text_fields = {field: transform(field) for field in ("licence", "credit", "guidelines")}
        corpus = make_corpus(
            [self._make_sentence(index) for index in range(SENTENCES_PER_CORPUS)],
            members=self.members,
            name=transform(name),
            language="fr",
            layers=["tag", "sense"],
            tagset=[Tag(transform("TAG"), "X", transform("description"))],
            **text_fields | settings,
        )
        metadata = {key: transform("value") for key in ("dialect", "genre", transform("key"))}
        corpus.documents.update(name=transform("document"), file_name=transform("file"), metadata=metadata)
        return corpus

    def add_judgements(self):
        """Have two annotators disagree, agree, comment and flag, and a curator edit a form. Return `self`."""
        transform = self.transform_text
        for name in ("annotator", "colleague"):
            user = self.users[name]
            submit_answers(self.corpus, user, {1: transform(name)}, validate=True)
            submit_answers(self.corpus, user, {3: f"new:{transform(name)}"}, layer="sense")
            submit_answers(self.corpus, user, {2: transform("comment")}, layer="comment")
            submit_answers(self.corpus, user, {2: transform("flag")}, layer="flag", index=1)
            submit_answers(self.corpus, user, {3: f"new:{transform('agreed')}"}, layer="sense", index=2, validate=True)
        submit_edit(self.corpus, self.users["curator"], "respell", 3, transform("respelled"), index=3)
        teams.assign_documents(self.corpus.documents.all(), [self.users["annotator"], self.users["colleague"]])
        return self

    def _train_models(self):
        """Train a tagger and a sense classifier, and return the tagger's version."""
        word_lists.update_word_list("fr", False, {self.transform_text("form"): self.transform_text("close")})
        for kind in ("pos", "senses"):
            job = training.start_training(user=self.users["admin"], language="fr", kind=kind, recipe="light")
            assert job.state == "done", job.result
        training.measure_tagger(ignore_progress, self.gold_corpus.pk)
        return versions.get_active_version("pos", "fr")

    def create_related_objects(self):
        """Create the other objects that URLs refer to, and set `url_arguments` to their ids. Return `self`."""
        transform = self.transform_text
        manager = self.users["manager"]
        call = bind_task(raise_user_error, message=transform("cause"))
        failed_job = jobs.start_job(user=manager, title=transform("job"), corpus=self.corpus, call=call)
        ApiToken.objects.create_secret(user=manager, name=transform("token"))
        invitation_path = teams.create_invitation(
            author=manager, corpus=self.corpus, role="reader", note=transform("note")
        )
        file_name = transform("a").replace("/", "") + ".conllu"
        upload = SimpleUploadedFile(file_name, conllu.serialize_sentence(self._make_sentence(0)).encode())
        default_storage.save("backups/old.zip", ContentFile(b""))
        sign_in_arguments = resolve(accounts.build_sign_in_path(self.users["colleague"])).kwargs
        self.url_arguments = {
            "version": self._train_models().pk,
            "corpus": self.corpus.pk,
            "gold": self.gold_corpus.pk,
            "deleted": self.deleted_corpus.pk,
            "document": self.corpus.documents.earliest("pk").pk,
            "spare-document": self.corpus.documents.create(name=transform("spare"), is_published=True).pk,
            "removed-document": self.corpus.documents.create(name=transform("removed"), removed_at=timezone.now()).pk,
            "sentence": get_rows(self.corpus)[0].pk,
            "word": 2,
            "language": "fr",
            "lexicon": self.lexicon.pk,
            "job": failed_job.pk,
            "token": ApiToken.objects.get().pk,
            "user": self.users["colleague"].pk,
            "invitation": Invitation.objects.get().pk,
            "secret": resolve(invitation_path).kwargs["secret"],
            "upload": save_upload(manager, [upload]),
            "backup": "old.zip",
            "invalid-token": "invalid",
            "link-uidb64": sign_in_arguments["uidb64"],
            "link-token": sign_in_arguments["token"],
        }
        return self
