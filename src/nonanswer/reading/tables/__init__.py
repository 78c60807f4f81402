"""CSV, Excel, JSON and Parquet files as rows."""
