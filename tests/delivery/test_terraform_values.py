import pytest

from checkyourself.delivery.terraform.resources import plans
from checkyourself.delivery.terraform.values import Reference, Unknown
from tests.support.projects import project_of

MODULE = """
variable "unset" {}
variable "rules" {
  default = { ssh = { port = 22, on = true }, web = { port = 443, on = false } }
}
locals {
  stage = "prod"
}
resource "thing" "it" {
  value = EXPRESSION
}
"""


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('"${local.stage}-${var.rules.ssh.port}"', "prod-22"),
        ('"${var.rules["web"].port}"', 443),
        (r'"say \"é\""', 'say "é"'),
        ("[-1, /* two */ 2][0]", -1),
        ('!(local.stage == "dev") && var.rules.ssh.on', True),
        ("var.unset && var.rules.web.on", False),
        ('var.unset ? "a" : "a"', "a"),
        ('var.unset ? "a" : "b"', Unknown("var.unset")),
        ("[for name, rule in var.rules : name if rule.on]", ["ssh"]),
        ("{ for rule in values(var.rules) : rule.port => rule.on }", {"22": True, "443": False}),
        ('lookup(var.rules.ssh, "from", "10.0.0.0/8")', "10.0.0.0/8"),
        ("try(var.rules.db.port, 5432)", 5432),
        ("merge([{ a = 1 }, { (local.stage) = 2 }]...)", {"a": 1, "prod": 2}),
        ('concat(["a"], var.unset)', ["a", Unknown("var.unset")]),
        ('format("%s/32", var.unset)', "${var.unset}/32"),
        ('length(split(",", "a,b")) > 1', True),
        ("aws_vpc.main[0].cidr_block", Reference("aws_vpc.main", "cidr_block")),
        ("timestamp()", Unknown("timestamp()")),
    ],
)
def test_the_value_of_an_expression(expression, expected):
    project = project_of({"main.tf": MODULE.replace("EXPRESSION", expression)})

    [plan] = plans(project, "", {"thing"})

    assert plan.of_type("thing")[0].block.get("value") == expected
