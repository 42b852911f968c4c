from typing import Any
from uuid import UUID, uuid4

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

import holdbook
from holdbook.django import book
from shop.checkout import NotOnOffer, place_order
from shop.models import Order, Product
from shop.payments import BANK

TOP_UPS = ["20", "50", "100"]
FROZEN = "The shop has frozen or closed an account that this needs. No money has moved."


class CheckoutForm(forms.Form):
    price = forms.DecimalField(max_digits=8, decimal_places=2)
    deliver_to = forms.CharField(max_length=100)


class TopUpForm(forms.Form):
    key = forms.UUIDField()
    amount = forms.ChoiceField(choices=[(amount, amount) for amount in TOP_UPS])


def wallet_of(request: HttpRequest) -> str:
    """Each browser is a customer."""
    if "wallet" not in request.session:
        id = f"wallets:{uuid4().hex[:12]}"
        book.ledger.open_account(id, currency="USD", owner=id, type="liability")
        request.session["wallet"] = id
    return str(request.session["wallet"])


def page(request: HttpRequest, name: str, status: int = 200, **context: Any) -> HttpResponse:
    wallet = book.ledger.account(wallet_of(request))
    context |= {"wallet": wallet, "top_ups": TOP_UPS, "top_up_key": uuid4()}
    return render(request, f"shop/{name}.html", context, status=status)


@never_cache
def products(request: HttpRequest) -> HttpResponse:
    return page(request, "products", products=Product.objects.order_by("id"))


@never_cache
def begin_checkout(request: HttpRequest, product_id: int) -> HttpResponse:
    """The order's id is in the address, so a reload or a second click names the same order."""
    return redirect("checkout", product_id, uuid4())


@never_cache
def checkout(request: HttpRequest, product_id: int, order_id: UUID) -> HttpResponse:
    product, form = get_object_or_404(Product, id=product_id), CheckoutForm(request.POST)
    if Order.objects.filter(id=order_id).exists():
        return redirect("order", order_id)
    if request.method != "POST":
        return page(request, "checkout", product=product)
    if not form.is_valid():
        problem = "Say where to deliver it, in up to 100 characters."
        return page(request, "checkout", 400, product=product, problem=problem)

    request.session["deliver_to"] = form.cleaned_data["deliver_to"]
    try:
        place_order(order_id, wallet_of(request), product, **form.cleaned_data)
    except holdbook.InsufficientFunds as refusal:
        problem = f"You have only ${refusal.available}, so nothing was ordered. Top up, then pay."
        messages.error(request, problem)
    except NotOnOffer:
        messages.error(request, "It has sold out or its price has changed, so nothing was ordered.")
    except (holdbook.AccountFrozen, holdbook.AccountClosed):
        messages.error(request, FROZEN)
    else:
        return redirect("order", order_id)
    return redirect(request.path)


@never_cache
def order(request: HttpRequest, order_id: UUID) -> HttpResponse:
    found = get_object_or_404(Order, id=order_id, wallet=wallet_of(request))
    return page(request, "order", order=found)


@never_cache
def wallet(request: HttpRequest) -> HttpResponse:
    id = wallet_of(request)
    statement = book.ledger.statement(id, newest_first=True, limit=20)
    orders = Order.objects.filter(wallet=id).select_related("product")[:20]
    return page(request, "wallet", statement=statement, orders=orders)


@require_POST
def top_up(request: HttpRequest) -> HttpResponse:
    form, id = TopUpForm(request.POST), wallet_of(request)
    if not form.is_valid():
        raise BadRequest
    amount = form.cleaned_data["amount"]
    try:
        added = book.ledger.transfer(
            key=f"top-up-{id}-{form.cleaned_data['key']}-{amount}",
            source=BANK,
            destination=id,
            amount=amount,
            kind="top-up",
            reason="Top-up",
        )
        messages.success(request, f"Your top-up of ${added.amount} has arrived.")
    except (holdbook.AccountFrozen, holdbook.AccountClosed):
        messages.error(request, FROZEN)
    back = request.POST.get("back", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return redirect(back if is_ours else "wallet")
