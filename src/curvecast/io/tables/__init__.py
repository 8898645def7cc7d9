"""Any file of cells (text, a workbook, Parquet) to a `Table`, less its titles and footnotes."""
