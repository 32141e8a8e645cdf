"""The providers' credential formats. Where two match one value, the earlier one names it."""

from checkyourself.credentials.formats import (
    ai,
    apps,
    cloud,
    code,
    data,
    messaging,
    payments,
    public,
)

FORMATS = tuple(
    format._replace(provider=provider)
    for module in (apps, payments, ai, cloud, code, data, messaging, public)
    for provider, formats in module.TABLE.items()
    for format in formats
)
