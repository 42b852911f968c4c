from django.contrib import admin
from django.urls import path

from shop import views

admin.site.site_header = admin.site.site_title = "Marketplace admin"

urlpatterns = [
    path("", views.products, name="products"),
    path("checkout/<int:product_id>/", views.begin_checkout, name="begin_checkout"),
    path("checkout/<int:product_id>/<uuid:order_id>/", views.checkout, name="checkout"),
    path("orders/<uuid:order_id>/", views.order, name="order"),
    path("wallet/", views.wallet, name="wallet"),
    path("wallet/top-up/", views.top_up, name="top_up"),
    path("admin/", admin.site.urls),
]
