"""What an email address says about whether it is a real person's."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words

is_private_mailbox = Regex(
    r"(?:gmail|googlemail|hotmail|outlook|live|msn|yahoo|ymail|icloud|me|aol|proton(?:mail)?|gmx"
    r"|web|mail|yandex|qq|163|naver|rediffmail|orange|libero|uol|bol|seznam|wp)\.[a-z.]{2,6}"
    r"|.*\.(?:edu|ac)(?:\.[a-z]{2})?"
).fullmatch
_RESERVED = Regex(
    r"(?:^|\.)(?:example|test|demo|sample|fake|email|domain|company|acme|mailinator|dummyjson)\."
    r"|\.(?:test|example|invalid|local|localhost|png|jpg|svg|webp)$"
)
_stands_for_anyone = Words(
    r"(?:test|demo|sample|fake|dummy|user|admin|customer|client|student|abc|asd|foo|no_?reply)\w*",
    r"(?:john|jane)_?(?:doe|smith)?\d*$ ^(?:alice|bob|charlie|info|contact|support|sales)\d*$",
)
# Generators start each part of a name with a capital, as in `Ada.King42`.
_GENERATED = Regex(r"[A-Z][a-z]+(?:[._][A-Z][A-Za-z-]+\d{0,2}|\d{1,2})")


def is_made_up_address(mailbox: str, domain: str) -> bool:
    is_generated = _GENERATED.fullmatch(mailbox) is not None
    return is_generated or _RESERVED.search(domain) is not None or _stands_for_anyone(mailbox)
