"""A harm: what someone can do through one effect, and how much that matters."""

from enum import Enum, IntEnum, auto
from typing import NamedTuple

from checkyourself.dataflow.effects import Action, Effect


class Gravity(IntEnum):
    """Sorts worst first."""

    GRAVE = 0
    SERIOUS = 1
    # Small, or not certain.
    SLIGHT = 2
    # Its shape suggests that it is meant so.
    MINOR = 3
    # Not reported. Waivers rest on ids, so it is still a part of the id of a finding beside it.
    HARMLESS = 4


GRAVE, SERIOUS, SLIGHT, MINOR, HARMLESS = Gravity


class Outcome(Enum):
    # Through a query.
    ADD = auto()
    ADD_IN_ANY_NAME = auto()
    CHANGE = auto()
    DELETE = auto()
    SET_PASSWORD = auto()
    READ = auto()
    READ_PERSONAL = auto()
    READ_PRIVATE = auto()
    READ_RELATED = auto()
    READ_WHOLE = auto()
    READ_FILES = auto()
    SEE_FIGURES = auto()
    RUN_FUNCTION = auto()
    # Through a provider.
    SET_ACCOUNT_PASSWORD = auto()
    READ_ACCOUNTS = auto()
    CREATE_ACCOUNT = auto()
    CREATE_CONFIRMED_ACCOUNT = auto()
    CREATE_ADMIN = auto()
    CREATE_FIRST_ACCOUNT = auto()
    CHANGE_ACCOUNT = auto()
    DELETE_ACCOUNT = auto()
    CALL_BILLING = auto()
    OPEN_PORTAL = auto()
    SEND = auto()
    SEND_TO_ANYONE = auto()
    USE_KEY = auto()
    SPEND = auto()
    READ_SETTINGS = auto()
    # By naming another user.
    MANAGE_THEIR_BILLING = auto()
    SEE_THEIR_BILLING = auto()
    READ_THEIRS = auto()
    READ_THEIR_PRIVATE = auto()
    ADD_AS_THEM = auto()
    CHANGE_THEIRS = auto()
    CHANGE_THEIR_ACCOUNT = auto()
    # By naming another user's row.
    PICK_BY_ID = auto()
    PICK_BY_PARENT = auto()
    ADD_TO_THEIRS = auto()
    PICK_BY_KEY = auto()
    LIST_EVERYONES = auto()
    CHANGE_EVERYONES = auto()
    PICK_ROUND_CHECK = auto()
    SHOW_THEIRS = auto()
    MIX_EVERYONES = auto()
    LOSE_FILTER = auto()
    PICK_PAST_CHECK = auto()
    DO_AS_ADMINS = auto()
    CHANGE_SHARED = auto()
    HAND_OVER = auto()
    # To what only the server should decide.
    SET_COLUMN = auto()
    SET_PRICE = auto()
    CREDIT_AGAIN = auto()
    # With a payment that was only started, is for something else, or has been used before.
    SKIP_PAYING = auto()
    PAY_FOR_ANOTHER = auto()
    SHARE_PAYMENT = auto()
    PAY_ANY_AMOUNT = auto()
    OVERDRAW = auto()
    CREDIT_TWICE = auto()
    WITHDRAW_TWICE = auto()
    READ_PAID = auto()
    # To get into an account.
    READ_CODE = auto()
    GUESS_CODE = auto()
    PREDICT_TOKEN = auto()
    SIGN_IN_AS_ANYONE = auto()
    MATCH_ANY_SECRET = auto()
    MATCH_ANY_ACCOUNT = auto()
    MATCH_FOR_RESET = auto()
    BORROW_TOKEN = auto()
    RUN_IN_QUERY = auto()
    CLAIM_BY_ADDRESS = auto()
    PREPARE_ACCOUNT = auto()
    RANK_BY_ADDRESS = auto()


OF_A_WRITE = {
    Action.INSERT: Outcome.ADD,
    Action.UPDATE: Outcome.CHANGE,
    Action.DELETE: Outcome.DELETE,
}


class Harm(NamedTuple):
    gravity: Gravity
    effect: Effect
    outcome: Outcome
    # The column or the parent table that it turns on, and the request value that decides it.
    column: str = ""
    sent: str = ""
    # Only structure shows it. Waivers rest on ids, so it is no part of one while others are.
    is_aside: bool = False
