"""Django. What its models do is in `rows`."""

from checkyourself.dataflow.models import Admits, Attribute, Library, Middleware, Model
from checkyourself.dataflow.sources import setting
from checkyourself.libraries import (
    builtins,
    filters,
    minting,
    requests,
    responses,
    routers,
    services,
    sessions,
    sql,
    stores,
)

LIBRARY = Library(
    "from django import conf, http, shortcuts, utils, views\nfrom django.contrib import "
    "auth\nfrom django.core import files, mail, signing\nfrom django.db import "
    "connection, models\nclass Note(models.Model): pass\nfrom django import urls",
    Model(
        "{,conf.}urls.{,*.}{path,re_path,url,include}",
        routers.kept,
        "urls.path('a', view)",
        "gives:External !gives:opaque",
    ),
    Model(
        "utils.decorators.method_decorator",
        routers.method_decorator,
        "utils.decorators.method_decorator(check)",
        "gives:Native",
    ),
    Model("**.dispatch", requests.dispatch, "views.View().dispatch(request)", "next"),
    Model(
        "**.{redirect,redirect_to_login} **.HttpResponse{,Permanent}Redirect",
        responses.redirect,
        "shortcuts.redirect('login')",
        "gives:Response",
    ),
    Model(
        "**.HttpResponse{,BadRequest,Forbidden,NotFound,ServerError} "
        "**.{Json,Template,StreamingHttp}Response",
        responses.respond,
        "http.HttpResponseForbidden()",
        "gives:Response",
    ),
    Model(
        "shortcuts.render",
        responses.render,
        "shortcuts.render(request, 'page.html')",
        "gives:Response",
    ),
    Model(
        "**.get_{object,list}_or_404 **.aget_object_or_404",
        stores.by_argument,
        "shortcuts.get_object_or_404(Note, pk=input.id)",
        "read Note pk=input",
    ),
    Model(
        "**.objects.*",
        stores.by_model,
        "auth.models.User.objects.get(pk=input.id)",
        "read User pk=input",
    ),
    Model(
        "**.Q",
        filters.joined(),
        "Note.objects.filter(models.Q(owner=user))",
        "owner=session",
    ),
    Model(
        "db.**.{execute,executemany}",
        sql.run,
        "connection.cursor().execute('select * from notes where id = %s', [input.id])",
        "read notes id=input",
    ),
    Model(
        "contrib.auth.get_user",
        sessions.read,
        "auth.get_user(request)",
        "if:sign-in !passed:sign-in",
    ),
    Model(
        "contrib.auth.authenticate",
        sessions.sign_in,
        "auth.authenticate(password=input.password)",
        "password-test",
    ),
    Model(
        "**.{check_password,check_token}",
        sessions.password,
        "auth.hashers.check_password(input.password, stored)",
        "if:token",
    ),
    Model(
        "core.signing.**.{loads,unsign}",
        sessions.unsealed,
        "signing.loads(input.token)",
        "passed:token",
    ),
    Model(
        "**.constant_time_compare",
        builtins.compared,
        "utils.crypto.constant_time_compare(input.key, key)",
        "value-test equals",
    ),
    Model(
        "**.send_{mail,mass_mail}",
        services.message,
        "mail.send_mail('Hi', recipient_list=[input.to])",
        "message recipient_list=input",
    ),
    Model(
        "**.{default_storage,FileSystemStorage}.save",
        services.upload,
        "files.storage.default_storage.save(input.name, input.file)",
        "upload name=input",
    ),
    Attribute("conf.settings.*", setting, "conf.settings.KEY", "gives:setting"),
    Middleware(
        "**.{login_required,permission_required,staff_member_required,user_passes_test,admin_view}",
        Admits.SIGNED_IN,
        "auth.decorators.login_required",
        "passed:sign-in",
    ),
    Middleware(
        "**.{Authentication,Session}Middleware",
        Admits.ANYONE,
        "auth.middleware.AuthenticationMiddleware",
        "!guard",
    ),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "views.decorators.http.require_POST", "!guard"),
    Model("contrib.auth.{,a}login", minting.signs_in(1), "auth.login(request, user)", "sign-in"),
    Model(
        "contrib.auth.tokens.**.make_token",
        minting.signed,
        "auth.tokens.default_token_generator.make_token(user)",
        "gives:minted",
    ),
    Model(
        "utils.crypto.get_random_string",
        minting.random_text(),
        "utils.crypto.get_random_string(6)",
        "gives:minted:short",
    ),
    Model(
        "contrib.messages.{success,info,warning,error}",
        minting.shown,
        "import uuid, django.contrib.messages\ndjango.contrib.messages.info(request, uuid.uuid4())",
        "hand-over",
    ),
)
