"""Users' code, whether it is a game, a heuristic or an agent.

    source, pickling, files     where it is, and which files belong to it
    importing, compatibility    the one import hook, and what old code expects
    loading                     running it in this process, as a game or a heuristic
    script, outline, stand_ins  leaving out the game that such a file may play
    watching, variables         which files and variables it reads
    care                        trying its code without a wait or a trace on the disk
    functions, definitions      how it is called, where it failed, and its text
    compiling                   making it fast with Numba

An agent runs in a process of its own (`arena_agents.outside`), which uses the same import hook.
"""
