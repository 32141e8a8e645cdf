"""The codes and tokens that let someone into an account."""

from collections.abc import Iterator

from checkyourself.access.harms.codes import guessable_codes, predictable_tokens, revealed_codes
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers.report import Subject, handler_check
from checkyourself.rules.handlers.takeover import open_to_anyone

CODE_IN_RESPONSE = Rule(
    id="reset-code-in-response",
    title="A reset or sign-in code goes to whoever asks for it",
    severity=Severity.P0,
    surface="S05",
    risk="The code proves that someone can read the account's mail or messages. Here anyone who "
    "knows the address gets it, and with it the account.",
    fix="Send the code only to the account's own address, and answer with a fixed message. If it "
    "cannot be sent, fail: do not show it instead.",
    verify="Ask for a code for another account, and read the response, its cookies and any "
    "redirect. The code should be in none of them.",
    fires_on="A random code or token that is stored for an account which a stranger names, and "
    "that is also in the response, a page, a redirect or Flask's readable session cookie. A "
    "provider's recovery link that is returned. A code that only confirms a new account is P2, "
    "as is one behind a setting that is off by default.",
    quiet_on="A code that is shown only in development, a hash of it, a token after a password "
    "test, and a second value that only refers to the code.",
    concept="proving control of an address",
)
GUESSABLE_CODE = Rule(
    id="short-code-unlimited-guesses",
    title="A short code can be guessed without limit",
    severity=Severity.P1,
    surface="S05",
    risk="Six digits are a million guesses, which a script makes before the code expires. The "
    "right one opens the account.",
    fix="Count the wrong guesses beside the code, and delete the code after five. Limit how often "
    "a new one can be asked for, too.",
    verify="Send ten wrong codes and then the right one. It should be refused.",
    fires_on="A handler that tests a short code of the app's own making, and then sets a password "
    "or gives a session, with no limit on the way. It is P2 if the app has a rate limiter that is "
    "not seen to cover it, or the code only confirms a new account.",
    quiet_on="Long tokens, a count of attempts, a limiter or a captcha, and a provider's codes.",
    concept="limiting guesses",
)
PREDICTABLE_TOKEN = Rule(
    id="token-predictable",
    title="Session or reset tokens can be predicted",
    severity=Severity.P1,
    surface="S05",
    risk="`Math.random` and Python's `random` are not made for secrets. From some tokens of their "
    "own, a user can work out those that others get.",
    fix="Make it with `crypto.randomBytes(32)` or `secrets.token_urlsafe(32)`, and end the tokens "
    "that exist.",
    verify="Follow the token back to where it is made. Only the system's generator should feed it.",
    fires_on="A token that is stored for an account, or given after a password test, and that "
    "comes only from `Math.random` or `random`.",
    quiet_on="Ids, file names and share codes, and tokens with a part from a secure generator.",
    concept="secure random numbers",
)


@handler_check(CODE_IN_RESPONSE)
def revealed(subject: Subject) -> Iterator[Finding]:
    note = "the caller is given it here, with no proof of who they are"
    return open_to_anyone(subject, CODE_IN_RESPONSE, revealed_codes(*subject), note)


@handler_check(GUESSABLE_CODE)
def guessable(subject: Subject) -> Iterator[Finding]:
    note = "tests the code, and nothing counts the wrong guesses"
    return open_to_anyone(subject, GUESSABLE_CODE, guessable_codes(*subject), note)


@handler_check(PREDICTABLE_TOKEN)
def predictable(subject: Subject) -> Iterator[Finding]:
    note = "the token comes from a generator that is not made for secrets"
    return open_to_anyone(subject, PREDICTABLE_TOKEN, predictable_tokens(*subject), note)
