"""Estimates the cost of a model call."""

from citepack.assistant.providers.selection import Provider

_PRICE_LISTS = {"claude": "anthropic", "openai": "openai"}
_NOT_BILLED_BY_TOKEN = ("ollama", "chatgpt")


def estimate_cost(provider: Provider, input_tokens: int, output_tokens: int) -> float | None:
    """Estimate US dollars at list price, ignoring caching. None when no price is known."""
    prices = (provider.settings.input_price, provider.settings.output_price)
    if prices != (None, None):
        return (input_tokens * (prices[0] or 0) + output_tokens * (prices[1] or 0)) / 1_000_000
    if provider.name in _NOT_BILLED_BY_TOKEN:
        return 0.0
    from genai_prices import Usage, calc_price  # in the `ai` extra

    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        if price_list := _PRICE_LISTS.get(provider.name):
            return float(calc_price(usage, provider.model, provider_id=price_list).total_price)
        return float(calc_price(usage, provider.model, provider_api_url=provider.url).total_price)
    except LookupError:
        return None
