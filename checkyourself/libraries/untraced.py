"""Calls that no package's file covers, known by the shape of their path.

The receiver may be injected, generated, auto-imported or from a workspace package. A distinctive
shape counts anywhere. A loose one counts only where no package is known to be behind it, or one
that has no file and holds no key.
"""

from checkyourself.dataflow.models import Admits, Attribute, Library, Middleware, Model
from checkyourself.dataflow.sources import session, setting
from checkyourself.dataflow.taint import SHORT
from checkyourself.dataflow.values import NONE, External
from checkyourself.libraries import (
    builtins,
    chains,
    externals,
    minting,
    payments,
    prisma,
    requests,
    responses,
    rows,
    schemas,
    services,
    sessions,
    settings,
    sql,
    stores,
    supabase,
    writes,
)
from checkyourself.project.regex import Regex

# What a client for a database is called, or is made by.
_CLIENT = (
    r"(?i:(?:^|[.?/@_]|get|create)(?:db|database|prisma\w*|drizzle|knex|kysely|tx|trx"
    r"|session(?:maker|local)?|sqlalchemy|firestore|(?:py)?mongo\w*|motor|pool|conn(?:ection)?)\b)"
)
_VERBS = "|".join((*rows.LOOK_UPS, *writes.VERBS))

DISTINCTIVE = Library(
    "",
    Model(
        Regex(r"invariant(?:Response)?$|^assert$"),
        builtins.asserted,
        "invariant(user)",
        "passed:sign-in",
    ),
    Model(
        Regex(r"ObjectId$|\.(?:basename|extname|splitext|secure_filename)$"),
        builtins.typed,
        "files.basename(input.name)",
        "gives:typed",
    ),
    Model(
        Regex(r"\.(?:timingSafeEqual|compare_digest)$"),
        builtins.compared,
        "bytes.timingSafeEqual(input.key, key)",
        "value-test equals",
    ),
    Model(
        Regex(r"\.(?:add_task|run_in_threadpool)$"),
        builtins.later,
        "tasks.add_task((code) => eval(code), input.code)",
        "eval text=input",
    ),
    Model(
        Regex(r"(?:env|environ|[cC]onfig(?:Service)?)\.get(?:OrThrow)?$|(?:^|\.)getenv$"),
        settings.named,
        "configService.get('KEY')",
        "gives:setting",
    ),
    Model(
        Regex(r"(?i:schema|body|input)\w*\.(?:safeP|p)arse(?:Async)?$"),
        schemas.parsed_by_unknown,
        "noteSchema.parse(input)",
        "gives:typed",
    ),
    Model(
        Regex(r"(?:^|\.)read(?:(?:Validated|Raw)?Body|(?:Multipart)?FormData)$"),
        requests.part("body"),
        "readBody(request)",
        "gives:input",
    ),
    Model(
        Regex(r"(?:^|\.)get(?:Validated)?Query$"),
        requests.part("query"),
        "getQuery(request)",
        "gives:input",
    ),
    Model(
        Regex(r"(?:^|\.)getRouterParams?$"),
        requests.part("params"),
        "getRouterParam(request, 'id')",
        "gives:input",
    ),
    Model(
        Regex(r"(?:^|\.)get(?:Request)?Headers?$"),
        requests.part("headers"),
        "getHeader(request, 'a')",
        "gives:input",
    ),
    Model(
        Regex(r"(?:^|\.)getCookie$"),
        requests.part("cookies"),
        "getCookie(request, 'a')",
        "gives:input",
    ),
    Model(
        Regex(r"^\?reflector\.get"),
        lambda _: NONE,
        "request.reflector.get('roles')",
        "gives:Literal",
    ),
    Model(
        Regex(r"(?:\.redirect|Redirect(?:Response)?|redirectToSignIn)$"),
        responses.redirect,
        "sendRedirect(request, '/login')",
        "gives:Response",
    ),
    Model(
        Regex(r"(?:^|\.)(?:(?!File)\w*Response(?:\.json)?|HTTPException)$"),
        responses.respond,
        "new HTTPException(401)",
        "gives:Response",
    ),
    Model(
        Regex(
            r"(?i)stripe|razorpay|mercadopago|paddle|paypal|lemonsqueezy|mollie|braintree"
            r"|square|paystack|flutterwave|dodopayments|midtrans|xendit|cashfree|yookassa|iyzipay"
        ),
        payments.provider,
        "stripe_.refunds.create(input)",
        "billing",
    ),
    Model(
        Regex(
            r"\.auth\.admin\.\w+$|clerkClient\.users\.(?:delete|update|create|ban"
            r"|getUserList)\w*$|(?:firebase.*|admin\.auth)\.(?:(?:create|update|delete"
            r"|list)Users?|setCustomUserClaims|createCustomToken|generate\w+Link)$"
        ),
        sessions.account,
        "client.auth.admin.deleteUser(input.id)",
        "account user_id=input",
    ),
    Model(
        Regex(r"^(?!.*(?:firebase|admin\.auth\.)).*\.auth\.getUser$"),
        supabase.user,
        "client.auth.getUser().data.user",
        "if:sign-in",
    ),
    Model(
        Regex(r"\.auth\.getClaims$"), supabase.claims, "client.auth.getClaims().data", "if:sign-in"
    ),
    Model(
        Regex(r"(?i:supabase|client).*\.auth\.(?:getSession|get_session)$"),
        supabase.stored_session,
        "supabase.auth.getSession().data.session",
        "gives:input",
    ),
    Model(
        Regex(r"(?:^|\.)(?:getUserSession|authenticateRequest)$"),
        sessions.container,
        "getUserSession(request)",
        "gives:Session !if:sign-in",
    ),
    Model(
        Regex(
            r"^(?!\??admin|@?google|express-|.*firebase)(?:.*\.)?(?:auth|getAuth)$|(?:^"
            r"|[.?])(?:currentUser|get_current_user|getServerSession|(?:get|validate)Session"
            r"|serverSupabaseUser|getLoggedInUser|get_signed_cookie|getUserIdentity)$"
        ),
        sessions.read,
        "serverSupabaseUser(request)",
        "if:sign-in !passed:sign-in",
    ),
    Model(
        Regex(
            r"(?:^|[.?])(?:jwtVerify|verifyIdToken|verifySessionCookie|requireUserSession"
            r"|verifyAuthToken)$|^\??jwt(?:Service)?\.verifyAsync$|\.auth\.protect$"
            r"|authenticate\.(?:admin|webhook)$"
        ),
        sessions.require,
        "jwtService.verifyAsync(input.token)",
        "passed:sign-in",
        is_async=True,
    ),
    Model(
        Regex(r"\.auth\.get_user$|^\??jwt(?:Service)?\.verify$"),
        sessions.require,
        "jwtService.verify(input.token)",
        "passed:sign-in",
    ),
    Model(
        Regex(r"^\??(?:\w+\.)*jwtService\.sign(?:Async)?$"),
        minting.signed,
        "jwtService.sign(input)",
        "gives:minted",
    ),
    Model(
        Regex(r"(?:\.random|SystemRandom)\.rand(?:int|range)$"),
        minting.random(SHORT),
        "codes.random.randint(0, 9999)",
        "gives:minted:short",
    ),
    Model(
        Regex(r"^\??(?:\w+\.)*(?:log|logger)\.(?:debug|info|log|warn|warning|error|exception)$"),
        externals.plain,
        "request.logger.info(input)",
        "!opaque",
    ),
    Model(
        Regex(r"(?:^|\.)jwt\.decode$"),
        sessions.decode,
        "jwt.decode(input.token)",
        "unverified-token",
    ),
    Model(
        Regex(
            r"bcrypt\w*\.compare(?:Sync)?$|(?:argon2.*"
            r"|PasswordHash\w*(?:\.recommended)?)\.verify\w*$|(?:otp|OTP"
            r"|authenticator)\w*\.(?:verify|check)$|\.check_password(?:_hash)?$|\.(?:compare"
            r"|verify|match)Password$"
        ),
        sessions.password,
        "account.comparePassword(input.password)",
        "if:token",
    ),
    Model(
        Regex(
            r"\.(?:signInWithPassword|sign_in_with_password|verifyOtp|verify_otp"
            r"|exchangeCodeForSession)$"
        ),
        sessions.sign_in,
        "client.auth.verifyOtp(input)",
        "password-test",
    ),
    Model(
        Regex(r"\.auth\.(?:signUp|sign_up)$"),
        sessions.sign_up,
        "client.auth.signUp(input).data.user",
        "gives:Session",
    ),
    Model(
        Regex(
            r"\.construct_?[eE]vent(?:Async)?$|(?:Webhook|Receiver)\.verify$"
            r"|\.webhooks\.(?:unmarshal|unwrap|verify\w*)$|(?i:\.(?:verify|validate"
            r"|isValid)_?\w*(?:signature|webhook)\w*$)|\.verifyAndDecode\w+$"
        ),
        sessions.signature,
        "billing.webhooks.constructEvent(input)",
        "passed:signature",
    ),
    Model(
        Regex(
            r"\.(?:query|execute|executemany|executescript|exec|run|all|get|prepare|raw|unsafe"
            r"|fetch|fetchrow|fetchval|fetch_all|fetch_one|read_sql\w*|\$(?:query"
            r"|execute)Raw(?:Unsafe)?)$|(?:^|[.?])(?:sql|neon|postgres|query)$"
        ),
        sql.run,
        "store.query('select * from notes where id = ?', [input.id])",
        "read notes id=input",
    ),
    Model(
        Regex(
            r"^\?[A-Z]\w+\.(?:find(?:One|All|ById|ByPk)\w*|destroy|(?:delete|update)(?:One"
            r"|Many))$|\w\.(?:find(?:Unique|First|Many)|(?:update|delete"
            r"|create)Many)(?:OrThrow)?$|\.objects\.\w+$"
        ),
        prisma.query,
        "store.note.findMany()",
        "read note",
    ),
    Model(
        Regex(
            r"\.(?:completions|embeddings|transcriptions|speech|predictions"
            r"|runs)\.(?:create\w*|parse|stream)$|(?i:openai|client"
            r"|azure).*\.(?:responses\.(?:create|stream|parse)|images\.(?:generate|edit))$"
            r"|(?i:anthropic|claude).*\.messages\.(?:create|stream)$|\.generate_?(?:[cC]ontent"
            r"|[iI]mages|[vV]ideos)\w*$|(?i:replicate).*\.(?:run|stream)$"
            r"|\bfal.*\.(?:subscribe|run|submit)$"
            r"|^langchain_(?!classic|core\.(?:prompts|output_parsers)|.*(?:Passthrough|(?i:ollama)))"
            r".*\.a?(?:invoke|stream|predict|run)$"
            r"|(?i:elevenlabs).*\.(?:convert|generate)\w*$|(?i:mistral"
            r"|cohere).*\.chat(?:\.complete)?$"
        ),
        services.language_model,
        "client.chat.completions.create(input)",
        "model gives:llm",
    ),
    *chains.MODELS,
    Model(
        Regex(
            r"\.(?:emails\.send|sendMail|send_mail|sendTransacEmail)$|(?i:twilio"
            r"|mailgun).*\.(?:messages|calls)\.create$|(?i:messaging)\.send\w*$"
        ),
        services.message,
        "mailer.sendMail({ to: input.to })",
        "message to=input",
    ),
    Model(
        Regex(r"^\$fetch$|(?:puppeteer|playwright).*\.goto$"),
        services.fetch,
        "$fetch(input.link)",
        "fetch url=input",
    ),
    Model(
        Regex(r"\.(?:put_object|upload_fileobj)$"),
        services.upload,
        "files.put_object({ Key: input.name })",
        "upload name=input",
    ),
    Model(
        Regex(r"(?i:bucket)\.(?:file\.save|blob\.upload_from_(?:file|string))$"),
        services.upload_to_file,
        "bucket.file(input.name).save(input.file)",
        "upload name=input",
    ),
    Model(
        Regex(r"\.delete_object$"),
        services.remove,
        "files.delete_object({ Key: input.name })",
        "delete name=input",
    ),
    Attribute(
        Regex(
            r"(?:\.(?:createEnv|cleanEnv|env)|^\?(?:env|settings|config)|^\$env/static/\w+"
            r"|useRuntimeConfig|^astro:env/server)\.[^.]+$|^\$app/environment\.dev$"
        ),
        setting,
        "useRuntimeConfig().key",
        "gives:setting",
    ),
    Attribute(
        Regex(r"(?:authStore\.(?:isValid|model|record)|clientContext\.user)$"),
        lambda _: session("user"),
        "client.authStore.record",
        "gives:Session",
    ),
    Middleware(
        Regex(
            r"(?:^|\.)(?:(?:login|jwt|auth|permissions?|roles?)_required|requires?Auth"
            r"|ensureLoggedIn|basicAuth|bearerAuth|verifySession|AuthGuard)$"
            r"|passport.*\.authenticate$"
        ),
        Admits.SIGNED_IN,
        "guards.requireAuth",
        "passed:sign-in",
    ),
    Middleware(
        Regex(r"verifySignature\w*$"), Admits.SIGNED, "queue.verifySignature", "passed:signature"
    ),
    Middleware(
        Regex(r"(?i:csrf)|(?:Authentication|Session)Middleware$"),
        Admits.ANYONE,
        "csrfProtect()",
        "!guard",
    ),
    Middleware(
        Regex(
            r"^\??(?:\w+\.)*(?:doc|expect|marshal_\w+|response|param)$|(?i:sentry|axiom"
            r"|telemetry|instrument|metric|cors|pars|cache|async|catch|error|logg|pino|limit"
            r"|upload|valid|trace|method$|property$|json|static|session|flash|eventHandler"
            r"|serve|sanitiz|timeout|lusca|xss|hpp|swagger|openapi|favicon|override|helmet"
            r"|compress|cookie|intl|i18n)"
        ),
        Admits.ANYONE_UNLESS_NAMED,
        "cors()",
        "!guard",
    ),
)

LOOSE = Library(
    "",
    Model(
        Regex(r"supabase.*\.create\w*[cC]lient$"),
        supabase.client,
        "supabase.createClient(url, process.env.SERVICE_KEY).from('notes')",
        "read !unprivileged",
    ),
    Model(
        Regex(r"serverSupabaseServiceRole$"),
        lambda _: External("@supabase.service"),
        "serverSupabaseServiceRole(request)",
        "!gives:opaque",
    ),
    Model(
        Regex(r"\.storage\.from_?\.(?:upload|update|remove|createSignedUploadUrl)$"),
        supabase.in_bucket,
        "client.storage.from('files').remove([input.name])",
        "delete files",
    ),
    Model(
        Regex(r"(?i:supabase|client|admin|\bdb\b|knex).*\.(?:from_?|table)$"),
        supabase.from_table,
        "client.from('notes').select()",
        "read notes",
    ),
    Model(Regex(r"\.rpc$"), supabase.procedure, "client.rpc('pay', input)", "procedure pay"),
    Model(Regex(r"\.\$extends$"), prisma.extended, "store.$extends({})", "!gives:opaque"),
    Model(
        Regex(r"(?i:^\??(?:db|knex|trx))$"),
        lambda call: stores.start_on(call, call.argument(0)) if call.argument(0).constant else None,
        "db('notes')",
        "read notes",
    ),
    Model(
        Regex(r"FieldValue\.increment$"), stores.increment, "FieldValue.increment(1)", "gives:sum"
    ),
    Model(
        Regex(r"\.(?:collection|collectionGroup)$|(?i:firestore|\bdb|database)\.(?:doc|ref)$"),
        stores.collection,
        "store.collection('notes').get()",
        "read notes",
    ),
    Model(
        Regex(rf"{_CLIENT}.*\.(?:execute|exec|scalars?|batch)$"),
        stores.executed,
        "db.execute(store.note.findMany())",
        "gives:Rows",
    ),
    Model(
        Regex(
            rf"{_CLIENT}.*\.(?:select|selectDistinct|selectFrom|insertInto|updateTable|deleteFrom"
            r"|insert|update|delete|query|get|add|set)$|\.(?:batch|tx)\.(?:set|create|update"
            r"|delete|get)$"
        ),
        stores.by_argument,
        "db.selectFrom('notes')",
        "read notes",
    ),
    Model(
        Regex(rf"(?:{_CLIENT}.*\.\w+|Repo(?:sitory)?|Model|^\?model\.\w+)\.(?:{_VERBS})$"),
        prisma.query,
        "noteRepository.delete(input.id)",
        "delete note id=input",
    ),
)
