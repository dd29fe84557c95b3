"""The report's figures. Each module draws from a `Study` and computes no statistic of its own."""
