"""Rules with their documentation, as JSON."""

from collections.abc import Iterable

from checkyourself.model.rule import Rule
from checkyourself.render.envelope import Json, envelope


def rules_json(rules: Iterable[Rule]) -> Json:
    return {**envelope("rules"), "rules": list(map(_rule, rules))}


def _rule(rule: Rule) -> Json:
    documented = {key: value for key, value in rule._asdict().items() if key != "meets_secrets"}
    return documented | {"severity": rule.severity.value, "category": rule.category}
