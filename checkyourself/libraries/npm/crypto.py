"""Node's cryptography, and the global of the same name."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.dataflow.taint import SHORT
from checkyourself.libraries import builtins, minting, sessions

LIBRARY = Library(
    "import crypto from 'node:crypto'",
    Model(
        "timingSafeEqual",
        builtins.compared,
        "crypto.timingSafeEqual(input.key, process.env.KEY)",
        "value-test equals",
    ),
    Model(
        "createHmac.**.digest {,webcrypto.}subtle.sign",
        builtins.hmac,
        "crypto.createHmac('sha256', key).update(input.text).digest()",
        "gives:Data",
    ),
    Model(
        "createHash.**.digest",
        builtins.digest,
        "crypto.createHash('sha256').update(input.text).digest()",
        "gives:Data",
    ),
    Model(
        "{,webcrypto.}subtle.verify verify createVerify.**.verify",
        sessions.signature_verdict,
        "crypto.verify('sha256', input.text, key, input.signature)",
        "if:signature !passed:signature",
    ),
    Model(
        "createDecipheriv.**.final",
        sessions.unsealed,
        "crypto.createDecipheriv('aes-256-gcm', key, iv).final(input.text)",
        "passed:token",
    ),
    Model("randomBytes", minting.random_bytes, "crypto.randomBytes(3)", "gives:minted:short"),
    Model("randomInt", minting.random(SHORT), "crypto.randomInt(1000000)", "gives:minted:short"),
    Model(
        "{,webcrypto.}{randomUUID,getRandomValues}",
        minting.random(),
        "crypto.randomUUID()",
        "gives:minted",
    ),
)
