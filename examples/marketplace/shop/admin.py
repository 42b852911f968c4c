from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from holdbook.django import book
from shop.models import Order, Product


@admin.register(Product)
class ProductAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ("name", "seller", "price", "stock")


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Read-only, so that every order keeps its payment."""

    list_display = ("__str__", "placed_at", "product", "price", "deliver_to", "wallet")
    readonly_fields = ("payment",)

    def payment(self, order: Order) -> str:
        id = book.id_for(order.payment_key)
        url = reverse("admin:holdbook_transaction_change", args=[id])
        return format_html('<a href="{}">{}</a>', url, id)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Order | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Order | None = None) -> bool:
        return False
