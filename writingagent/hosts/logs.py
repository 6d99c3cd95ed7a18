"""Keeping secrets out of the addresses that the HTTP client logs."""

import logging

from ..domain.addresses import masked


def mask_logged_addresses() -> None:
    logging.getLogger("httpx2").addFilter(_mask)


def _mask(record: logging.LogRecord) -> bool:
    record.msg, record.args = masked(record.getMessage()), ()
    return True
