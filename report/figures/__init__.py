"""The report's figures. They draw the statistics of an `Analysis`; `gallery` says which ones a run gets."""
