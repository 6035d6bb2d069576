"""What tokens cost. An unknown price is None, never zero."""

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from genai_prices import Usage, calc_price
from genai_prices.types import AbstractUsage, ModelPrice

from buildoff.client import Totals
from buildoff.harness.spec import Price, SystemSpec


@dataclass(frozen=True)
class Tariff:
    rates: ModelPrice

    def cost(self, usage: AbstractUsage) -> float:
        return float(self.rates.calc_price(usage)["total_price"])

    def cost_of(self, totals: Totals) -> float:
        return self.cost(
            Usage(
                input_tokens=totals.get("input_tokens", 0),
                cache_read_tokens=totals.get("cached_tokens", 0),
                output_tokens=totals.get("output_tokens", 0),
            )
        )

    def worst(self, input_tokens: int, output_tokens: int) -> float:
        """Writing to a cache can cost more than plain input, and thinking more than output."""
        return max(
            self.cost(
                Usage(
                    input_tokens=input_tokens,
                    cache_write_tokens=written,
                    output_tokens=output_tokens,
                    output_reasoning_tokens=thought,
                )
            )
            for written in (0, input_tokens)
            for thought in (0, output_tokens)
        )


def tariff_for(spec: SystemSpec) -> Tariff | None:
    """The spec's own price; else genai-prices' for the URL's owner or the vendor."""
    if spec.price:
        return Tariff(_rates(spec.price))
    endpoint = spec.endpoint
    places: list[dict[str, Any]] = [
        {"provider_api_url": endpoint.url},
        {"provider_id": endpoint.vendor},
    ]
    for place in (place for place in places if all(place.values())):
        with suppress(LookupError):
            rates = calc_price(Usage(), endpoint.model, **place).model_price
            # The list also has models without token prices, which would come out as free.
            if rates.input_mtok is not None and rates.output_mtok is not None:
                return Tariff(rates)
    return None


def _rates(price: Price) -> ModelPrice:
    rates = {
        "input_mtok": price.input,
        "output_mtok": price.output,
        "cache_read_mtok": price.cached,
        "cache_write_mtok": price.cache_write,
    }
    return ModelPrice(**{key: Decimal(str(v)) for key, v in rates.items() if v is not None})
