from django.contrib import admin
from django.http import HttpResponse
from django.urls import path

from django_site.bank import order


def pay(request, key):
    order(key)
    if "fail" in request.POST:
        raise RuntimeError("after the payment")
    return HttpResponse()


urlpatterns = [path("admin/", admin.site.urls), path("pay/<key>/", pay)]
