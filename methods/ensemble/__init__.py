"""Methods that combine bag representations."""
