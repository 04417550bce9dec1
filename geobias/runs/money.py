"""Amounts of money, as messages show them."""


def dollars(amount: float | None) -> str:
    """ "$12.34", "$0.0042", "$0" or "unknown"."""
    if amount is None:
        return "unknown"
    if amount == 0:
        return "$0"
    if amount < 0.0001:
        return "under $0.0001"
    return f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.4f}"
