"""The form that assigns documents to the members of a corpus."""

from typing import cast

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from corpora.models import Corpus, DocumentRow, Role


class AssignmentForm(forms.Form):
    """Which documents to assign, to whom, and to how many users each.

    The submit button's name chooses the method: "distribute" gives each document to a quorum of the assignees,
    "share" gives it to all of them, and "clear" to nobody. `cleaned_data` has the lists "documents" and "assignees",
    and "assignee_count", the number of assignees of each document.
    """

    documents = forms.ModelMultipleChoiceField(DocumentRow.objects.none(), required=False)
    assignees = forms.ModelMultipleChoiceField(
        User.objects.none(), label=_("Give to"), required=False, widget=forms.CheckboxSelectMultiple
    )
    scope = forms.ChoiceField(
        label=_("Documents"),
        choices=[
            ("selected", _("Those ticked below")),
            ("unassigned", _("All that nobody has yet")),
            ("all", _("All")),
        ],
    )

    def __init__(self, corpus: Corpus, data: QueryDict | None) -> None:
        super().__init__(data)
        self.quorum = corpus.quorum
        self.all_documents = corpus.documents.filter(is_published=True).order_by("pk")
        annotator_ids = corpus.memberships.exclude(role=Role.READER).values("user")
        annotators = User.objects.filter(pk__in=annotator_ids, is_active=True).order_by("username")
        cast(forms.ModelMultipleChoiceField, self.fields["documents"]).queryset = self.all_documents
        cast(forms.ModelMultipleChoiceField, self.fields["assignees"]).queryset = annotators

    def clean(self) -> None:
        documents = self._get_documents_in_scope()
        if not documents:
            raise forms.ValidationError(_("No document was chosen."))
        if "clear" in self.data:
            assignees = []
        else:
            assignees = list(self.cleaned_data.get("assignees", []))
            if not assignees:
                raise forms.ValidationError(_("Tick the people who are to have these documents."))
        assignee_count = self.quorum if "distribute" in self.data else len(assignees)
        self.cleaned_data.update(documents=documents, assignees=assignees, assignee_count=assignee_count)

    def _get_documents_in_scope(self) -> list[DocumentRow]:
        match self.cleaned_data.get("scope"):
            case "all":
                return list(self.all_documents)
            case "unassigned":
                return list(self.all_documents.filter(assignees=None))
            case _:
                return list(self.cleaned_data.get("documents", []))
