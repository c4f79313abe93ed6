"""What the backtests share in showing their scores: tables, charts, pages and files."""
