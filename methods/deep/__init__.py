"""Networks: an instance encoder, an aggregator that pools each bag, and one trainer for all."""
