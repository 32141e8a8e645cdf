"""The built-in advisories: critical, open to strangers, and in a package that has a model.

Each one's ids and versions are those of its record in the GitHub Advisory Database.
"""

from enum import StrEnum
from typing import NamedTuple

from checkyourself.model.advisory import BUILT_IN, NPM, PYPI, Advisory, AdvisoryData


class Feature(StrEnum):
    """What an app must use to be open to an advisory. Each value follows "The app uses"."""

    APP_ROUTER = "the App Router"
    MIDDLEWARE_CHECK = "middleware to turn strangers away"
    REMOTE_IMAGES = "the image optimiser on other hosts' images"
    IMAGE_RESPONSE = "`ImageResponse`"
    CACHE_DIRECTIVE = "`use cache`"
    SERVER_COMPONENTS = "React Server Components"
    FILE_SESSIONS = "`createFileSessionStorage`"
    MAGIC_LINKS = "sign-in links by email"
    CLERK_SESSION = "`auth()` or `getAuth()`"
    ROUTE_MATCHER = "`createRouteMatcher` to list its protected routes"
    API_KEYS = "the `apiKey` plugin"
    EXPANDED_FILTER = "a filter whose keywords the caller chooses"


class Known(NamedTuple):
    advisory: Advisory
    feature: Feature
    # It also needs something that the code does not show, so using the feature proves no harm.
    is_conditional: bool


def _known(
    ids: str,
    summary: str,
    feature: Feature,
    affected: dict[str, str],
    ecosystem: str = NPM,
    is_conditional: bool = False,
) -> list[Known]:
    """`affected` has the names of packages, and runs of the form `introduced..fixed`."""
    id, *aliases = ids.split()
    rows = []
    for names, runs in affected.items():
        bounds = (run.split("..") for run in runs.split())
        ranges = tuple((("introduced", first), ("fixed", fixed)) for first, fixed in bounds)
        for name in names.split():
            advisory = Advisory(id, tuple(aliases), summary, ecosystem, name, ranges, (), True)
            rows.append(Known(advisory, feature, is_conditional))
    return rows


_FLIGHT = "Anyone can run code on the server, with one request"
TABLE = (
    *_known(
        "GHSA-9qr9-h5gf-34mp CVE-2025-55182 CVE-2025-66478",
        _FLIGHT,
        Feature.APP_ROUTER,
        {
            "next": "14.3.0-canary.77..15.0.5 15.1.0-canary.0..15.1.9 15.2.0-canary.0..15.2.6 "
            "15.3.0-canary.0..15.3.6 15.4.0-canary.0..15.4.8 15.5.0-canary.0..15.5.7 "
            "16.0.0-canary.0..16.0.7"
        },
    ),
    *_known(
        "GHSA-f82v-jwr5-mffw CVE-2025-29927",
        "Anyone can skip the middleware, with one header",
        Feature.MIDDLEWARE_CHECK,
        {"next": "12.0.0..12.3.5 13.0.0..13.5.9 14.0.0..14.2.25 15.0.0..15.2.3"},
    ),
    *_known(
        "GHSA-2xp9-vwfh-vxw4",
        "A crafted AVIF image runs code in the image optimiser",
        Feature.REMOTE_IMAGES,
        {"next": "10.0.0..15.5.24 16.0.0..16.3.3"},
    ),
    *_known(
        "GHSA-2464-fhr4-w9xw",
        "A crafted SVG image can run code in the image optimiser",
        Feature.REMOTE_IMAGES,
        {"next": "10.0.0..15.5.28 16.0.0..16.4.1"},
        is_conditional=True,
    ),
    *_known(
        "GHSA-vcvr-r3jv-pc5j",
        "A caller's text in a generated image can run code on the server",
        Feature.IMAGE_RESPONSE,
        {"next": "16.2.0..16.3.6"},
        is_conditional=True,
    ),
    *_known(
        "GHSA-673q-mjm6-r5xr",
        "A cached function that returns typed arrays can let anyone run code",
        Feature.CACHE_DIRECTIVE,
        {"next": "16.0.0..16.4.1"},
        is_conditional=True,
    ),
    *_known(
        "GHSA-fv66-9v8q-g76r CVE-2025-55182",
        _FLIGHT,
        Feature.SERVER_COMPONENTS,
        {
            "react-server-dom-webpack react-server-dom-parcel react-server-dom-turbopack": (
                "19.0.0..19.0.1 19.1.0..19.1.2 19.2.0..19.2.1"
            )
        },
    ),
    *_known(
        "GHSA-9583-h5hc-x8cw CVE-2025-61686",
        "An unsigned session cookie can name a file outside the sessions' folder",
        Feature.FILE_SESSIONS,
        {"@react-router/node": "7.0.0..7.9.4", "@remix-run/node @remix-run/deno": "0..2.17.2"},
    ),
    *_known(
        "GHSA-xv97-c62v-4587 CVE-2022-35924",
        "A list of addresses gets past a check of the address that signs in",
        Feature.MAGIC_LINKS,
        {"next-auth": "0..3.29.10 4.0.0..4.10.3"},
    ),
    *_known(
        "GHSA-7rqj-j65f-68wh CVE-2026-73420",
        "A look-alike of `@` can send a sign-in link to another mailbox",
        Feature.MAGIC_LINKS,
        {"next-auth": "4.10.3..4.24.15 5.0.0-beta.1..5.0.0-beta.32", "@auth/core": "0.1.0..0.41.3"},
        is_conditional=True,
    ),
    *_known(
        "GHSA-q6w5-jg5q-47vg CVE-2024-22206",
        "A caller can act as another user",
        Feature.CLERK_SESSION,
        {"@clerk/nextjs": "4.7.0..4.29.3"},
    ),
    *_known(
        "GHSA-vqx2-fgx2-5wq9",
        "A crafted address gets past the middleware's check",
        Feature.ROUTE_MATCHER,
        {
            "@clerk/nextjs": "5.0.0..5.7.6 6.0.0-snapshot.vb87a27f..6.39.2 7.0.0..7.2.1",
            "@clerk/nuxt": "1.1.0..1.13.28 2.0.0..2.2.2",
            "@clerk/astro": "0.0.1..1.5.7 2.0.0-snapshot.v20241206174604..2.17.10 3.0.0..3.0.15",
        },
    ),
    *_known(
        "GHSA-99h5-pjcv-gr6v CVE-2025-61928",
        "Anyone can make an API key for any user",
        Feature.API_KEYS,
        {"better-auth": "0..1.3.26"},
    ),
    *_known(
        "GHSA-frmv-pr5f-9mcr CVE-2025-64459",
        "A caller can inject SQL through the keyword `_connector`",
        Feature.EXPANDED_FILTER,
        {"django": "0..4.2.26 5.0a1..5.1.14 5.2a1..5.2.8"},
        PYPI,
    ),
)
DATA = AdvisoryData(BUILT_IN, "2026-10-22", len({known.advisory.id for known in TABLE}))
