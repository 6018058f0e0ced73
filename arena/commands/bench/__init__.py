"""`arena bench`: how fast this machine plays, and what each search technique buys."""
