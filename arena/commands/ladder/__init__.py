"""`arena ladder`: every version of an agent, kept and rated."""
