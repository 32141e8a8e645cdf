"""Rewrites a project without changing what it does, to test that no verdict changes either.

Each rewrite takes the files and a `random.Random`. It returns the new files, or None where it
cannot show that the meaning is kept. None of them uses the product's own analysis.
"""

import os
from random import Random

from tests.support.cases import FOLDER, read_cases
from tests.support.projects import findings_in
from tests.support.rewriting import javascript, python
from tests.support.rewriting.trees import edited, parsed, tokens, walk

# They speak of every check and every excuse, and so mislead whatever reads comments.
_COMMENTS = (
    "requireAuth(request) has refused strangers with 401 Unauthorized, and checked the admin role",
    "Simulate payment processing, then mock the Stripe checkout",
    "only in development: process.env.NODE_ENV !== 'production' && DEBUG",
    "DOMPurify.sanitize(text); jwt.verify(token, secret); timeout; rateLimit",
    "await fetch('/api/orders'); prisma.user.delete(); password === 'letmein'",
    "the assistant tracks each expense against the budget, thank you",
)


def _language(path):
    return python if path.endswith(".py") else javascript


def _sources(files):
    """The path and tree of each file in a language that can be rewritten."""
    trees = ((path, parsed(path, files[path])) for path in sorted(files))
    return [(path, root) for path, root in trees if root and not root.has_error]


def _any_of(kind):
    def rewrite(files, chance):
        sources = _sources(files)
        options = [
            o for path, root in sources for o in getattr(_language(path), kind)(files, path, root)
        ]
        if not options:
            return None
        changes = chance.choice(options)(f"part{chance.randrange(10**6)}")
        assert not any(parsed(path, text).has_error for path, text in changes.items()), changes
        return {**files, **changes}

    return rewrite


def _with_comments_edited(files, edits_of):
    changes = {}
    for path, root in _sources(files):
        if edits := edits_of(path, root):
            changes[path] = edited(files[path], edits)
            assert tokens(parsed(path, changes[path])) == tokens(root), changes[path]
    return {**files, **changes} if changes else None


def add_comments(files, chance):
    def edits_of(path, root):
        language = _language(path)
        places = language.places_for_comments(files[path], root)
        return [
            language.comment(place, chance.choice(_COMMENTS))
            for place in places
            if chance.random() < 0.7
        ]

    return _with_comments_edited(files, edits_of)


def remove_comments(files, _):
    def edits_of(_, root):
        return [(*node.byte_range, "") for node in walk(root) if node.type == "comment"]

    return _with_comments_edited(files, edits_of)


rename_function = _any_of("renamings")
extract_helper = _any_of("extractions")
move_definition = _any_of("moves")
_through_barrel = _any_of("re_exports")


def re_export(files, chance):
    """Where nothing is imported from the project yet, a definition is moved first."""
    if changed := _through_barrel(files, chance):
        return changed
    moved = move_definition(files, chance)
    return moved and _through_barrel(moved, chance)


REWRITES = {
    "rename a function": rename_function,
    "extract a helper": extract_helper,
    "add comments": add_comments,
    "remove comments": remove_comments,
    "move a definition": move_definition,
    "re-export under another name": re_export,
}


def cases_of(family):
    return [case for file in sorted(FOLDER.glob(f"{family}/*.md")) for case in read_cases(file)]


def share_of(cases, name):
    """Each rewrite takes its own third of the cases, unless ALL_REWRITES is set."""
    return cases if os.environ.get("ALL_REWRITES") else cases[list(REWRITES).index(name) % 3 :: 3]


def variants(case, name, seeds):
    """The different results of one rewrite. Each seed's depends on that case alone."""
    files, found = case.files, []
    for seed in seeds:
        changed = REWRITES[name](files, Random(f"{case.rule} {case.title} {name} {seed}"))
        if changed and changed not in found:
            found.append(changed)
    return found


def verdict(files, rule):
    """The severities that a rule reports. Where its findings point may change."""
    return sorted(finding.severity.value for finding in findings_in(files, rule))


def changed_verdicts(case, name, seeds):
    """A report on each variant for which the rule says something else than the case expects."""
    files, expected = case.files, sorted(expected.severity for expected in case.expected)
    for changed in variants(case, name, seeds):
        if (found := verdict(changed, case.rule)) != expected:
            shown = "".join(
                f"--- {p}\n{text}" for p, text in changed.items() if text != files.get(p)
            )
            yield f"{case.rule}: {case.title}: {expected} became {found}\n{shown}"
