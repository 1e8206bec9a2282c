"""Word lists. Each row has a form and its tag (a tag lexicon), or a form and its equivalent in another language."""

from collections.abc import Iterator

from corpora.core.languages import get_primary_subtag
from corpora.formats import morphology
from corpora.formats.input_file import InputFile
from corpora.formats.markup import find_markup
from corpora.formats.scores import UNLIKELY
from corpora.formats.tabular import column_inference, delimited, headers
from corpora.formats.tabular.delimited import NumberedRow
from corpora.formats.tabular.sample import SPACE, TableSample, is_comment, sample_table, split_cells
from corpora.formats.translation_sides import choose_languages
from corpora.formats.wordnet import LexiconEntry
from corpora.i18n import gettext as _

# In a list of word pairs, a smaller share of the rows have a sentence.
_MAX_SENTENCE_RATIO = 0.2


def score_tag_file(input_file: InputFile) -> float:
    """Score the file as a tag lexicon. Unlike a table of tokens, it has no sentences and no repeated rows."""
    sample = sample_table(input_file)
    # Chosen roles say that the file is a table of tokens.
    if input_file.columns:
        return 0
    if morphology.is_inflection_table(sample):
        return sample.fit
    return sample.fit if sample.has_tags and sample.may_be_word_list else 0


def score_word_pair_file(input_file: InputFile) -> float:
    sample = sample_table(input_file)
    if sample.separator in ("", SPACE) or sample.has_tags or "text" in sample.roles or not sample.may_be_word_list:
        return 0
    has_other_header = sample.layout.header and not (sample.layout.languages or "gloss" in sample.roles)
    if has_other_header or input_file.columns or morphology.is_inflection_table(sample):
        return 0
    sentence_count = sum(any(map(column_inference.is_sentence, row[:2])) for row in sample.rows)
    if sentence_count > len(sample.rows) / 2:
        return 0
    score = sample.fit * find_markup(input_file).table_factor
    has_extra_columns = sum(any(row[2:]) for row in sample.rows) > len(sample.rows) / 2
    is_unlikely = has_extra_columns or sentence_count > _MAX_SENTENCE_RATIO * len(sample.rows)
    return score * UNLIKELY if is_unlikely and not sample.layout.languages else score


def _read_rows(input_file: InputFile, sample: TableSample, required_indices: list[int]) -> Iterator[NumberedRow]:
    """Yield the data rows. Raise `UserError` for one that is too short to have `required_indices`."""
    if sample.has_titles or sample.layout.header:
        input_file.add_warning(_("skipped what is above the table"))
    if sample.separator in (",", ";"):
        rows = delimited.read_rows(input_file, sample.separator)
    else:
        rows = enumerate((split_cells(line, sample.separator or "\t") for line in input_file.read_lines()), 1)
    for line_number, raw_cells in rows:
        cells = [cell.strip() for cell in raw_cells]
        if line_number <= sample.layout.data_start or not any(cells) or is_comment(cells[0]):
            continue
        if len(cells) > max(required_indices) and not all(cells[index] for index in required_indices):
            input_file.add_warning(_("skipped an entry that has an empty cell"), line_number)
            continue
        if len(cells) <= max(required_indices):
            message = _("this line does not have two columns. Separate them with a tab.")
            raise input_file.build_error(line_number, message)
        yield line_number, cells


def read_tag_entries(input_file: InputFile) -> Iterator[LexiconEntry]:
    """Yield an entry for each analysis. Its value is the file's tag, or a UPOS for Lefff and UniMorph."""
    sample = sample_table(input_file)
    if not input_file.columns and morphology.is_unimorph_table(sample):
        for _line_number, cells in _read_rows(input_file, sample, [0, 1, 2]):
            upos, features = morphology.convert_unimorph_tags(cells[2])
            yield LexiconEntry(cells[1], upos, cells[0], features=features)
        return
    lefff_roles = [] if input_file.columns else morphology.find_lefff_roles(sample)
    roles = lefff_roles or (sample.layout.get_roles(input_file) if sample.has_tags else ["form", "tag", "lemma"])
    tag_role = next(role for role in headers.TAG_ROLES if role in roles)
    if "form" not in roles:
        raise input_file.build_error(0, _("no column holds the words. Head one of them “form”, or choose the columns."))
    for _line_number, cells in _read_rows(input_file, sample, [roles.index("form"), roles.index(tag_role)]):
        values = dict(zip(roles, cells, strict=False))
        lemma, features = [value if (value := values.get(role, "")) != "_" else "" for role in ("lemma", "feats")]
        if lefff_roles:
            yield from morphology.convert_lefff_entry(values["form"], values["tag"], lemma, features)
        else:
            yield LexiconEntry(values["form"], values[tag_role], lemma, features=features)


def read_word_pairs(input_file: InputFile) -> Iterator[tuple[str, str]]:
    """Yield (form, equivalent) for each entry. The form comes first, unless a header says otherwise.

    If a header names the languages, set `input_file.lang` to that of the forms.
    """
    sample = sample_table(input_file)
    indices = [0, 1]
    if "form" in sample.roles and "gloss" in sample.roles:
        indices = [sample.roles.index("form"), sample.roles.index("gloss")]
    elif languages := sample.layout.languages:
        source, target = choose_languages(input_file, list(languages.values()))
        index_by_language = {language: index for index, language in languages.items()}
        indices = [index_by_language[target], index_by_language[source]]
        if get_primary_subtag(input_file.lang) != get_primary_subtag(target):
            input_file.lang = target
    return ((cells[indices[0]], cells[indices[1]]) for _line_number, cells in _read_rows(input_file, sample, indices))
