"""Keys that their providers make for browsers and phones, and that look like secrets."""

from checkyourself.credentials.format import (
    UUID,
    Format,
    Harm,
    Provider,
    Table,
    alnum,
    base36,
    hexa,
    named,
    prefixed,
    upper,
    urlsafe,
)

_NO_NEED = "only if it is abused, since it is meant to be public"
_MERCHANT = f"production_{base36(8)}_{base36(16)}|sandbox_{base36(8)}_{base36(16)}"


def _prefixed(id: str, prefixes: str, body: str) -> Format:
    return prefixed(f"{id}-public", "public key", prefixes, body, Harm.PUBLIC)


def _named(id: str, nearby: str, pattern: str, roles: str = "") -> Format:
    return named(f"{id}-public", "public key", nearby, pattern, Harm.PUBLIC, roles=roles)


_KEYS = {
    "Adyen": [_named("adyen", "adyen", f"(?:live|test)_{upper(32)}")],
    "Braintree": [_named("braintree", "braintree tokenization", _MERCHANT)],
    "Bugsnag": [_named("bugsnag", "bugsnag", hexa(32))],
    "Datadog": [_named("datadog", "datadog dd_", f"pub{hexa(32)}")],
    "Flutterwave": [_prefixed("flutterwave", "FLWPUBK- FLWPUBK_TEST-", f"{hexa(32)}-X")],
    "Ghost": [_named("ghost", "ghost", hexa(26))],
    "Liveblocks": [_prefixed("liveblocks", "pk_prod_ pk_dev_", urlsafe(64))],
    "Mercado Pago": [_prefixed("mercadopago", "APP_USR-", UUID)],
    "Paddle": [_named("paddle", "paddle", f"(?:live|test)_{alnum(27)}")],
    "Pusher": [_named("pusher", "pusher", hexa(20), roles="key")],
    "RevenueCat": [
        _prefixed("revenuecat", "appl_ goog_ amzn_ galx_ rcb_ strp_", f"(?:sb_)?{alnum(20, 40)}"),
        _named("revenuecat-web", "revenuecat revenue_cat", f"(?:test|pdl|mac)_{alnum(20, 40)}"),
    ],
    # A private storefront token is an access token, with that prefix.
    "Shopify": [_named("shopify", "storefront", hexa(32))],
    "Statsig": [_named("statsig", "statsig", f"client-{alnum(30, 50)}")],
    "Stytch": [_prefixed("stytch", "public-token-live- public-token-test-", UUID)],
    "Web3Forms": [_named("web3forms", "web3forms", UUID)],
}
TABLE: Table = {Provider(name, _NO_NEED): formats for name, formats in _KEYS.items()}
