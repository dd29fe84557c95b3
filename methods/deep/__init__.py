"""Networks that pool instances, and their one trainer."""
