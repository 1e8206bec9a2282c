"""The experts' edits to a language's tokenizer rules."""

from django.db import transaction

from corpora.core.tokenizer_rules import RuleChanges, TokenizerRules, compare_rules, load_builtin_rules
from corpora.core.tokenizer_rules.validation import validate_rules
from models.models import TokenizerEdits


def get_rule_edits(language: str, sample: bool) -> RuleChanges:
    row = TokenizerEdits.objects.filter(language=language, sample=sample).first()
    return row.changes if row else RuleChanges()


def get_edited_rules(language: str, sample: bool) -> TokenizerRules:
    """Return the built-in rules with the experts' edits. What a model has learned is not in them."""
    return get_rule_edits(language, sample).apply_to(load_builtin_rules(language))


@transaction.atomic
def update_rules(*, language: str, sample: bool, changes: RuleChanges) -> None:
    """Apply `changes` to the current rules, so that a colleague's other changes stay. Raise `UserError` if invalid."""
    rows = TokenizerEdits.objects.select_for_update()
    row, _is_new = rows.get_or_create(language=language, sample=sample, defaults={"changes": RuleChanges()})
    builtin_rules = load_builtin_rules(language)
    rules = changes.apply_to(row.changes.apply_to(builtin_rules))
    validate_rules(rules)
    row.changes = compare_rules(builtin_rules, rules)
    row.save(update_fields=["changes"])
