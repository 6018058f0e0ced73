"""A person against an agent, and stored games watched again. No game is known here by name."""
