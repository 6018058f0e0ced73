"""Tables for people to read, in which users' text stays text wherever they are written."""
