"""CSV and XLSX corpora: cell input and output, detection of the table and its columns, readers and writers."""
