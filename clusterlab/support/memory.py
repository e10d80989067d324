"""Refuse work that cannot fit, before it starts."""

_ALWAYS_FITS = 2**27


def require_memory(size: float, purpose: str, advice: str) -> None:
    """Raise ``MemoryError`` unless ``size`` more bytes are available."""
    if size <= _ALWAYS_FITS:
        return
    import psutil

    available = psutil.virtual_memory().available
    if size > available:
        raise MemoryError(
            f"{purpose} would need {size / 1e9:,.1f} GB, and {available / 1e9:,.1f} GB is "
            f"available. {advice}"
        )
