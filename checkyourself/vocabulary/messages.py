"""What an interface tells its users, and who writes the text that it shows."""

from checkyourself.project.regex import Regex
from checkyourself.vocabulary.words import Words

_SECOND_FACTOR = r"(?:2fa|mfa|two.factor)[a-z ]{0,25} enabled"
SUCCESS = (
    r"success|suces|succès|xito|erfolg|berhasil|спешн|成功|thank|gracias|obrigad|merci|grazie"
    r"|\bsent\b|sent\(|submitted|subscribed|received|confirmed|placed|complete|saved|updated"
    r"|paid\(|uploaded|enviad|envoy|inviat|gesendet|terkirim"
    r"|salv[oa]s?\b|guardad|enregistr|gespeichert|" + _SECOND_FACTOR
)
NOTICE = r"toast|alert|swal|snackbar|notif|message\.|navigate|router"
_DELIVERED = (
    r"\bsent\b|sent\(|submitted|subscri|received|confirmed|placed|booked|thank|gracias|obrigad"
    r"|merci|grazie|enviad|envoy|inviat|gesendet|terkirim|account created|registered|get back"
)

says_success = Regex(f"(?i){SUCCESS}").search
is_notice = Regex(rf"(?i){NOTICE}|^set(?!Timeout)|^show").search
says_otherwise = Regex(
    r"(?i)destructive|error|fail|coming soon|not implemented|\bdemo\b|simulat|copied"
    r"|please (?:fill|enter|select|complete)"
).search
says_delivered = Regex(f"(?i){_DELIVERED}").search
says_sent = Regex(r"(?i)\bsent\b|^set(?:Is)?Sent\(").search
says_saved = Regex(r"(?i)\bsave|guardad|salv[oa]|enregistr|gespeichert").search
says_edited = Regex(
    r"(?i)\b(?:save|update|change|reset|connect|add|invite|guard|salv|actuali)"
).search
says_account_changed = Regex(
    r"(?i)(?:password|subscription) (?:has been |was )?(?:updated|changed|reset|cancel|activated)"
    rf"|upgraded to|{_SECOND_FACTOR}"
).search
says_uploaded = Regex(r"(?i)uploaded").search
# What a button is called that hands something in.
is_submitting = Words(
    r"submit pay checkout order purchase donate subscribe send save book confirm register withdraw "
    r"upgrade upload enviar guardar salvar pagar"
)
is_reaching_out = Words(
    "contact contacto contato newsletter feedback inquiry enquiry booking waitlist rsvp forgot"
)
# Nobody waits for an answer to these.
is_aside = Words("feedback newsletter")
is_admin_screen = Words("admin backoffice")
is_reply_field = Regex(r"email(?:-address)?|tel|phone").fullmatch
is_form_state = Words("form errors? status message success")
# Functions that are taken to stay in the page, where they cannot be read and are not awaited.
is_local_work = Regex(
    r"(?!.*Password)(?:clear|reset|validate|format|calculate|close|scroll)\w*"
).fullmatch

# Functions and values whose text is cleaned, made by a library, or a number or a date.
is_safe_name = Regex(
    r"(?i)saniti[sz]|purify|escape|bleach|xss|insane|encode|^esc$|clean_?html|safe_?html"
    r"|highlight|katex|codeToHtml|renderToSt|renderSVG|stringify|to_?json|json_?ld|^\$?t$|i18n"
    r"|translat|toFixed|toLocale|^Number$|parse(?:Int|Float)|^Math$|(?:\b|format)Date\b"
).search
# Packages that take the markup out of every request.
cleans_requests = Words("xss_clean xss_sanitizer express_sanitizer? express_validator")
sets_script_policy = Words("helmet talisman csp")
is_translation = Regex(r"\$?(?:strings|translations|i18n|locale)\.|\$(?:getString|tc?)$").match
is_no_prose = Words(
    r"svg (?:id|count|total|price|amount|quantity|rating|date|at|time|year|status|index|size|color"
    r"|icon|length|progress|percent|percentage|logo|pages?)\d*$"
)
is_free_text = Words(
    r"(?:content|text|body|html|title|name|description|bio|comment|review|reply|feedback|message"
    r"|notes|address|article)\d*$"
)
# What a server says about a request, in its own words.
is_status_message = Regex(r"(?:err|error|res|response|result|message)\??\.message").fullmatch
is_markup_name = Words("html")
# A server's `error.message` is not written by a user, and a chat's `message.text` is.
is_written_by_users = Words(
    "comments? reviews? bio reply replies feedback sender author customer guest conversation forum "
    r"thread testimonial message(?=_)(?!_message$) messages msg"
)
# These say who wrote the text, even where its source cannot be traced.
is_only_written_by_users = Words("comment review bio reply feedback")
is_table_of_posts = Regex(r"(?:^|[/.])(?:comments?|reviews?|replies|feedback)\b").search
# What a form library or the site's owner writes.
is_written_by_owner = Words("field form help settings config error")
CHATBOT = Regex(rb"(?i)assistant|chatbot|\bbot\b", linear=True)
# An element whose HTML is never shown: a style sheet, or a text area that decodes entities.
is_scratch_element = Words("style script textarea txt")
