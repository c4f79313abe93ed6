"""The kinds of job. Each checks a request, and calls the function that the command of that name calls."""

from seadrift.web.orders.currents import CurrentsOrder
from seadrift.web.orders.forecast import ForecastOrder
from seadrift.web.orders.order import Order
from seadrift.web.orders.plan import PlanOrder
from seadrift.web.orders.screen import FleetOrder, ScreenOrder
from seadrift.web.orders.simulate import SimulateOrder

ORDERS: dict[str, type[Order]] = {
    "forecast": ForecastOrder,
    "simulate": SimulateOrder,
    "screen": ScreenOrder,
    "fleet": FleetOrder,
    "currents": CurrentsOrder,
    "plan": PlanOrder,
}
