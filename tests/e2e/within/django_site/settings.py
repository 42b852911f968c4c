import importlib.util
import json
import os

from sqlalchemy import make_url

if importlib.util.find_spec("MySQLdb") is None:
    import pymysql

    pymysql.install_as_MySQLdb()

url = make_url(os.environ["SITE_DATABASE"])
DATABASES = {
    "default": {
        "ENGINE": f"django.db.backends.{url.drivername.replace('sqlite', 'sqlite3')}",
        "NAME": url.database,
        "USER": url.username or "",
        "HOST": url.host or "",
        "PORT": url.port or "",
        "ATOMIC_REQUESTS": True,
        "OPTIONS": {"transaction_mode": "IMMEDIATE"} if url.drivername == "sqlite" else {},
    }
    | json.loads(os.environ.get("SITE_DATABASE_SETTINGS", "{}"))
}
globals().update(json.loads(os.environ.get("SITE_SETTINGS", "{}")))
if "HOLDBOOK" in globals() and globals()["HOLDBOOK"].get("DATABASE") == "money":
    DATABASES = {"default": {}, "money": DATABASES["default"]}

SECRET_KEY = "only for tests"
ROOT_URLCONF = "django_site.urls"
STATIC_URL = "static/"
TIME_ZONE = "Asia/Seoul"
INSTALLED_APPS = [
    "holdbook.django",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": PROCESSORS},
    }
]
