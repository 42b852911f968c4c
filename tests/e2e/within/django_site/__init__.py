"""A Django project for `test_django.py`, which has Django's own runner run each `cases_*.py`."""
