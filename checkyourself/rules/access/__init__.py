"""Changes to access.

The base shows what the authors meant. These rules compare who could do what before a change with
who can after it, so they need not understand a guard in order to miss it.
"""
