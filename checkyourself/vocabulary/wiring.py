"""What names say about the flows of an app, and about data that stands in for the real thing."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words, containing, ending

is_request_helper = containing("fetch request api axios swr http ajax")
# The user loses nothing if such a request fails.
is_background_request = Words(
    r"analytics track\w* logs? metrics telemetry health ping vitals errors? views? debug test\w*"
)
is_sign_out = Words("log_?out sign_?out")
# Pages without which a user cannot get in, pay or make anything.
is_entrance = ending(r"log_?in sign_?in sign_?up register ^auth")
is_checkout = ending("checkout")
is_making_page = ending("new create add nouveau nouvelle nuevo nueva novo nova")
is_recovery = Words(r"forgot\w* reset recover\w* recuperar\w* redefinir")
is_error_page = Words(r"[45]\d\d errors? not_found")
is_site_copy = Words("^about ^team_members$ testimonials faqs? ^contact_(?:page|info) changelog")
is_vital_form = Words(r"forgot\w* reset log_?in sign_?in sign_?up register checkout contact\w*")

is_sample = Words("mock(?:ed)? dummy fake sample")
# What a site says about itself, or shows as an illustration.
is_showcase = Words(
    r"testimoni\w+ depoimentos? features? faqs? plans? pricing tiers? packages? team landing hero "
    r"demo\w* preview\w* showcase examples? skeleton placeholders? marketing mockups? about blog "
    r"roadmap changelog tour tutorial onboarding docs? templates? presets? stories playground "
    r"options? steps? tabs? categor(?:y|ies) illustration\w* suggest\w+ prompts? questions?"
)
# The fields of a row that changes as an app is used.
is_running_field = Words(
    "status email amount balance spent revenue stock rating due created joined timestamp unread"
)
is_price_field = Words("price rate fee cost")
is_personal_figure = Words(r"balance savings revenue earnings? income spent expenses?")

is_upload_place = Words(r"uploads?_(?:dir\w*|folder|path|root) ^dest(?:ination)?$")
is_public_folder = Words("public static")
is_scratch_folder = Words("te?mp tmpdir gettempdir mkdtemp tempfile temporary")

# The parameters of a function that sends a message.
is_recipient = Words("^to$ email phone mobile recipients? topic (?:device|fcm|push)_tokens?")
is_message_content = Words("subject body html message otp code link url token")
# What stands in for a person or their address.
is_placeholder = Regex(r"(?i)(?:john|jane) doe|doe|123 (?:main|test|fake) st\w*\.?").fullmatch
is_trial_page = Words(r"tests? testing debug seed\w* dev admin")
