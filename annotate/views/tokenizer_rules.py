"""A language's tokenizer rules. They can be read and changed by the same people as its word list."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _

from annotate.forms.tokenizer_rules import TokenizerRulesForm
from annotate.language_scope import get_model_scope
from annotate.permissions import can_edit_word_list, get_request_user, require_word_list_editor
from corpora.core.normalization import normalize_text
from corpora.exceptions import UserError
from corpora.services.tokenizers import load_tokenizer
from models.services.tokenization.rules import get_edited_rules, update_rules

# The text to try is in the query string, which servers limit.
MAX_TRIAL_LENGTH = 500


def edit_tokenizer_rules(request: HttpRequest, language: str) -> HttpResponse:
    """Display the rules, and the words that the language's tokenizer finds in the parameter `text`. A POST saves."""
    scope = get_model_scope(request, language)
    user = get_request_user(request)
    corpora = scope.get_visible_corpora(user)
    rules = get_edited_rules(scope.language, scope.sample)
    can_edit = can_edit_word_list(user, corpora)
    form = TokenizerRulesForm(request.POST if request.method == "POST" else None, rules, can_edit=can_edit)
    if request.method == "POST":
        require_word_list_editor(user, corpora)
    if form.is_valid():
        try:
            update_rules(language=scope.language, sample=scope.sample, changes=form.get_changes())
        except UserError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("Saved. The rules apply to the text that is imported from now on."))
            return redirect(reverse("tokenizer-rules", args=[scope.language], query=request.GET))

    text = normalize_text(request.GET.get("text", ""))[:MAX_TRIAL_LENGTH]
    context = {
        "scope": scope,
        "form": form,
        "can_edit": can_edit,
        "text": text,
        "max_text_length": MAX_TRIAL_LENGTH,
        "sentences": load_tokenizer(scope.language, scope.sample).split_sentences(text) if text else [],
    }
    return render(request, "models/tokenizer_rules.html", context)


urlpatterns = [path("models/languages/<slug:language>/tokenizer/", edit_tokenizer_rules, name="tokenizer-rules")]
