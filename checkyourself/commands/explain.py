"""`checkyourself explain`."""

from checkyourself.interface.arguments import formats, text
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool
from checkyourself.model.errors import UserError, suggestion


def run(call: Call) -> Outcome:
    from checkyourself.render.compact import compact_rules
    from checkyourself.render.rule_json import rules_json
    from checkyourself.render.terminal.page import Page
    from checkyourself.render.terminal.rules import rule_list_text, rule_text
    from checkyourself.rules.catalogue import all_rules, families

    page, rules = Page(call.width, call.color), all_rules()
    name = (call.text("rule") or "").lower()
    if not name:
        listing = {family.title: family.rules for family in families()}
        data = rules_json(rules.values())
        return Outcome(
            data, lambda: rule_list_text(listing, page), compact=lambda: compact_rules(data)
        )
    # A finding's id starts with its rule's.
    rule = rules.get(name) or rules.get(name.rpartition("-")[0])
    if rule is None:
        advice = suggestion(name, rules) or " `checkyourself explain` lists the rules."
        raise UserError(f"There is no rule '{name}'.{advice}", "unknown-rule")
    return Outcome(rules_json([rule]), lambda: rule_text(rule, page))


COMMAND = Command(
    name="explain",
    summary="Explain one rule, or list them all.",
    group="Reference",
    order=10,
    effect="read",
    paragraphs=(
        "Says what a rule fires on and stays quiet on, what can go wrong, how to fix it and how "
        "to check the fix.",
    ),
    examples=(
        Example("checkyourself explain", "List the rules"),
        Example("checkyourself explain secret-exposed", "Read about one"),
    ),
    arguments=(text("rule", "A rule's id, or the id of one of its findings."), formats()),
    schema="rules",
    tools=(Tool("explain", pages=Pages(("rules",), size=200, filtered=True)),),
    run=run,
)
