"""The time and memory of import and export, as real commands on an empty installation.

python -m benchmarks.data [--times N] [--documents N]
"""

import argparse
import tempfile
import zipfile
from pathlib import Path

from benchmarks.datasets import WORDNET_PATH, list_semcor_documents, write_semcor_subset
from benchmarks.measurement import COMMAND_TABLE_HEADER, print_table, report_command
from harness.live_instance import LiveInstance


def write_semcor_copies(semcor_path: Path, copy_count: int, output_path: Path) -> None:
    """Write a zip of `copy_count` copies of SemCor. The documents are renamed, since an import skips duplicates."""
    with (
        zipfile.ZipFile(semcor_path) as source,
        zipfile.ZipFile(output_path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as output,
    ):
        for index in range(copy_count):
            for name in list_semcor_documents(source):
                output.writestr(f"{index}/{name}", source.read(name).replace(b"filename=", b"filename=%d-" % index))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=10, help="the number of copies of SemCor in the large corpus")
    parser.add_argument("--documents", type=int, metavar="N", help="only SemCor's first N documents")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        site = LiveInstance(Path(directory, "home"))
        semcor_path, _translations_path = write_semcor_subset(options.documents, Path(directory))
        large_path = Path(directory, "large.zip")
        output = ("-o", Path(directory, "output"))
        print_table(COMMAND_TABLE_HEADER)
        report_command("Import WordNet 3.0", site, "import", WORDNET_PATH)
        small_usages = [
            report_command("Import SemCor as gold", site, "import", semcor_path, "--corpus", "semcor", "--as", "gold"),
            report_command("Export it as CoNLL-U", site, "export", "semcor", *output),
        ]
        for format_name in ("semcor", "csv", "xlsx", "release"):
            report_command(f"Export it as `{format_name}`", site, "export", "semcor", "--format", format_name, *output)
        report_command("Import SemCor as suggestions", site, "import", semcor_path, "--corpus", "suggested")
        report_command("Export that with `--all`", site, "export", "suggested", "--all", *output)
        write_semcor_copies(semcor_path, options.times, large_path)
        label = f"Import {options.times} SemCors as gold"
        large_usages = [
            report_command(label, site, "import", large_path, "--corpus", "large", "--as", "gold"),
            report_command("Export them as CoNLL-U", site, "export", "large", *output),
        ]
    print()
    for name, small, large in zip(("import", "export"), small_usages, large_usages, strict=True):
        print(
            f"At {options.times} times the size, {name} takes {large.cpu_seconds / small.cpu_seconds:.1f} times the CPU"
            f" and {large.peak_megabytes / small.peak_megabytes:.2f} times the memory."
        )


if __name__ == "__main__":
    main()
