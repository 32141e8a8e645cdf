"""A harm as a verdict, and in words."""

from checkyourself.access.harms.harm import Harm, Outcome
from checkyourself.model.finding import Severity

P0, P1, P2, P3 = Severity
# By gravity.
SEVERITIES = P0, P1, P2, P3

# Each follows "lets anyone".
_PHRASES = {
    Outcome.ADD: "add rows to `{target}`",
    Outcome.ADD_IN_ANY_NAME: "add rows to `{target}` in any user's name",
    Outcome.CHANGE: "change rows of `{target}`",
    Outcome.DELETE: "delete from `{target}`",
    Outcome.SET_PASSWORD: "set anyone's password in `{target}`",
    Outcome.READ: "read `{target}`",
    Outcome.READ_PERSONAL: "read personal data from `{target}`",
    Outcome.READ_PRIVATE: "read rows of `{target}` that belong to your users",
    Outcome.READ_RELATED: "read the `{column}` of the users behind `{target}`",
    Outcome.READ_WHOLE: "read whole rows of `{target}`",
    Outcome.READ_FILES: "read any file in `{target}`",
    Outcome.SEE_FIGURES: "see figures from `{target}`",
    Outcome.RUN_FUNCTION: "run the database function `{target}`",
    Outcome.SET_ACCOUNT_PASSWORD: "set anyone's password",
    Outcome.READ_ACCOUNTS: "read users' accounts",
    Outcome.CREATE_ACCOUNT: "create user accounts",
    Outcome.CREATE_CONFIRMED_ACCOUNT: "create confirmed accounts",
    Outcome.CREATE_ADMIN: "create an admin account",
    Outcome.CREATE_FIRST_ACCOUNT: "create the first account, until the app is set up",
    Outcome.CHANGE_ACCOUNT: "change user accounts",
    Outcome.DELETE_ACCOUNT: "delete user accounts",
    Outcome.CALL_BILLING: "call `{target}` on your payment account",
    Outcome.OPEN_PORTAL: "open a customer's billing pages",
    Outcome.SEND: "send messages from your account",
    Outcome.SEND_TO_ANYONE: "send messages from your account to anyone",
    Outcome.USE_KEY: "use your key for another service, on whatever they name",
    Outcome.SPEND: "call another service on your key, as often as they like",
    Outcome.READ_SETTINGS: "read your secret settings",
    Outcome.MANAGE_THEIR_BILLING: "manage another user's billing",
    Outcome.SEE_THEIR_BILLING: "see another user's billing",
    Outcome.READ_THEIRS: "read another user's `{target}`",
    Outcome.READ_THEIR_PRIVATE: "read another user's private rows of `{target}`",
    Outcome.ADD_AS_THEM: "add to `{target}` as another user",
    Outcome.CHANGE_THEIRS: "change another user's `{target}`",
    Outcome.CHANGE_THEIR_ACCOUNT: "change another user's account",
    Outcome.PICK_BY_ID: "{verb} any row of `{target}` by its id",
    Outcome.PICK_BY_PARENT: "{verb} any row of `{target}` by the id of its `{column}`",
    Outcome.PICK_BY_KEY: "{verb} any row of `{target}` by its `{column}`",
    Outcome.ADD_TO_THEIRS: "add rows of `{target}` to another user's `{column}`",
    Outcome.LIST_EVERYONES: "list every user's rows of `{target}`",
    Outcome.CHANGE_EVERYONES: "{verb} every user's rows of `{target}` at once",
    Outcome.PICK_ROUND_CHECK: "{verb} any row of `{target}`, since the check of its owner does not "
    "stop them",
    Outcome.SHOW_THEIRS: "see another user's `{column}`, by naming it in a row of `{target}`",
    Outcome.MIX_EVERYONES: "see data from every user's rows of `{target}`",
    Outcome.LOSE_FILTER: "list every user's rows of `{target}`, since the query drops its filter",
    Outcome.PICK_PAST_CHECK: "{verb} any row of `{target}`, since it checks who owns another row",
    Outcome.DO_AS_ADMINS: "{verb} any row of `{target}`, which other handlers keep to admins",
    Outcome.CHANGE_SHARED: "{verb} any row of `{target}`, which all users share",
    Outcome.HAND_OVER: "move a row of `{target}` to another's account by sending `{column}`",
    Outcome.SET_COLUMN: "set `{column}` in `{target}`",
    Outcome.SET_PRICE: "choose the `{column}` that they pay",
    Outcome.CREDIT_AGAIN: "add to `{column}` again",
    Outcome.SKIP_PAYING: "get `{column}` with a checkout that they never paid",
    Outcome.PAY_FOR_ANOTHER: "get `{column}` with a payment for something else",
    Outcome.SHARE_PAYMENT: "get `{column}` with someone else's payment, or a used one",
    Outcome.PAY_ANY_AMOUNT: "get `{column}` with a payment of any size",
    Outcome.OVERDRAW: "spend the same `{column}` many times, with requests side by side",
    Outcome.CREDIT_TWICE: "have one payment credited many times, with requests side by side",
    Outcome.WITHDRAW_TWICE: "withdraw one balance many times, with requests side by side",
    Outcome.READ_PAID: "read the `{column}` of what `{target}` sells",
    Outcome.READ_CODE: "read the `{column}` that is meant for an account's owner",
    Outcome.GUESS_CODE: "try every `{column}` until one works",
    Outcome.PREDICT_TOKEN: "predict another user's `{column}`",
    Outcome.SIGN_IN_AS_ANYONE: "get a session for an account just by naming it",
    Outcome.MATCH_ANY_SECRET: "match any `{column}` in `{target}` without knowing it",
    Outcome.MATCH_ANY_ACCOUNT: "pick accounts by a pattern in place of `{column}`",
    Outcome.MATCH_FOR_RESET: "send a list or a pattern as the `{column}` that a reset goes to",
    Outcome.BORROW_TOKEN: "sign in with a token that a provider issued to another app",
    Outcome.RUN_IN_QUERY: "run their own JavaScript over every row of `{target}`",
    Outcome.CLAIM_BY_ADDRESS: "get into an account by claiming its address",
    Outcome.PREPARE_ACCOUNT: "keep a password to another's account, by signing up as them first",
    Outcome.RANK_BY_ADDRESS: "get a higher `{column}` by signing up with the right address",
}


def severity_of(harm: Harm) -> Severity:
    return SEVERITIES[harm.gravity]


def outcome_of(harm: Harm) -> str:
    """What a caller can do, as a verb phrase: "delete from `orders`"."""
    verb = harm.effect.action.replace("update", "change")
    return _PHRASES[harm.outcome].format(target=harm.effect.target, column=harm.column, verb=verb)


def worst_of(harms: list[Harm]) -> Harm:
    return min(harms, key=lambda harm: harm.gravity)
