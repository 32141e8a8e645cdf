"""Access.

The base shows what the authors meant. Some of these rules compare who could do what before a
change with who can after it, so they need not understand a guard in order to miss it. The others
check what the team has written under `require` in the config.
"""
