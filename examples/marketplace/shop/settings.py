import os
import secrets
from pathlib import Path

FOLDER = Path(os.environ.get("MARKETPLACE_FOLDER") or Path(__file__).parents[1] / "data")
FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)


def local_secret(name: str) -> str:
    """Made on first use and kept beside the database, so that the source holds none."""
    file = FOLDER / name
    if not file.exists():
        file.write_text(secrets.token_urlsafe(24))
    return file.read_text()


SECRET_KEY = local_secret("secret-key")
ADMIN_PASSWORD = local_secret("admin-password")
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]

INSTALLED_APPS = [
    "shop",
    "holdbook.django",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": FOLDER / "marketplace.db",
        # A transaction that has already read cannot wait for another writer.
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 20},
    }
}
HOLDBOOK = {"NAME": "marketplace"}

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

# Without DEBUG, Django would only mail its errors.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "root": {"handlers": ["console"]},
}

ROOT_URLCONF = "shop.urls"
STATIC_URL = "static/"
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
