"""Agents that judge moves by playing random games to the end."""
