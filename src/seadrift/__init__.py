"""seadrift: where will it drift, and how sure are we?

Names load on first use, so importing the package costs almost nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seadrift._version import __version__ as __version__

if TYPE_CHECKING:
    from seadrift.api.backtest import backtest as backtest
    from seadrift.api.compare import compare as compare
    from seadrift.api.convert import convert as convert
    from seadrift.api.correlations import correlations as correlations
    from seadrift.api.current_backtest import backtest_currents as backtest_currents
    from seadrift.api.currents import forecast_currents as forecast_currents
    from seadrift.api.demo import demo as demo
    from seadrift.api.extension import extend_currents as extend_currents
    from seadrift.api.fetch import clear_cache as clear_cache
    from seadrift.api.fetch import fetch as fetch
    from seadrift.api.fetch import list_sources as list_sources
    from seadrift.api.fetch_forcing import fetch_forcing as fetch_forcing
    from seadrift.api.fill import fill_gaps as fill_gaps
    from seadrift.api.forecast import forecast as forecast
    from seadrift.api.info import info as info
    from seadrift.api.losses import loss_curves as loss_curves
    from seadrift.api.objects import load_object as load_object
    from seadrift.api.pack import pack as pack
    from seadrift.api.pack import to_packets as to_packets
    from seadrift.api.plan import plan as plan
    from seadrift.api.rates import anomaly_rates as anomaly_rates
    from seadrift.api.screen import screen as screen
    from seadrift.api.simulate import simulate as simulate
    from seadrift.api.sizes import compare_sizes as compare_sizes
    from seadrift.api.track_record import track_record as track_record
    from seadrift.api.train import train as train
    from seadrift.api.unpack import Unpacked as Unpacked
    from seadrift.api.unpack import from_packets as from_packets
    from seadrift.api.unpack import mend as mend
    from seadrift.api.unpack import unpack as unpack
    from seadrift.engine.behaviours import behaviour as behaviour
    from seadrift.engine.release import Release as Release
    from seadrift.errors import SeadriftError as SeadriftError
    from seadrift.evaluate.currents.result import CurrentBacktest as CurrentBacktest
    from seadrift.evaluate.result import Backtest as Backtest
    from seadrift.fields import Field as Field
    from seadrift.fields import Forcing as Forcing
    from seadrift.io.coastline import read_coastline as read_coastline
    from seadrift.io.forcing import read_forcing as read_forcing
    from seadrift.io.tracks import read_tracks as read_tracks
    from seadrift.live.loop import watch as watch
    from seadrift.live.status import WatchStatus as WatchStatus
    from seadrift.live.status import watch_status as watch_status
    from seadrift.objects import DriftObject as DriftObject
    from seadrift.registry import Model as Model
    from seadrift.registry import load_model as load_model
    from seadrift.registry import models as models
    from seadrift.results.current_forecast import CurrentForecast as CurrentForecast
    from seadrift.results.deployment import Deployment as Deployment
    from seadrift.results.forecast import Forecast as Forecast
    from seadrift.results.screening import Screening as Screening
    from seadrift.results.simulation import Simulation as Simulation
    from seadrift.tracks import Tracks as Tracks
    from seadrift.web.server import serve as serve

_HOMES = {
    "Backtest": "evaluate.result",
    "CurrentBacktest": "evaluate.currents.result",
    "CurrentForecast": "results.current_forecast",
    "Deployment": "results.deployment",
    "DriftObject": "objects",
    "Field": "fields",
    "Forcing": "fields",
    "Forecast": "results.forecast",
    "Model": "registry",
    "Release": "engine.release",
    "Screening": "results.screening",
    "SeadriftError": "errors",
    "Simulation": "results.simulation",
    "Tracks": "tracks",
    "Unpacked": "api.unpack",
    "WatchStatus": "live.status",
    "anomaly_rates": "api.rates",
    "backtest": "api.backtest",
    "behaviour": "engine.behaviours",
    "backtest_currents": "api.current_backtest",
    "clear_cache": "api.fetch",
    "compare": "api.compare",
    "compare_sizes": "api.sizes",
    "convert": "api.convert",
    "correlations": "api.correlations",
    "demo": "api.demo",
    "fetch": "api.fetch",
    "fetch_forcing": "api.fetch_forcing",
    "fill_gaps": "api.fill",
    "extend_currents": "api.extension",
    "forecast": "api.forecast",
    "forecast_currents": "api.currents",
    "from_packets": "api.unpack",
    "info": "api.info",
    "list_sources": "api.fetch",
    "load_model": "registry",
    "load_object": "api.objects",
    "loss_curves": "api.losses",
    "mend": "api.unpack",
    "models": "registry",
    "pack": "api.pack",
    "plan": "api.plan",
    "read_coastline": "io.coastline",
    "read_forcing": "io.forcing",
    "read_tracks": "io.tracks",
    "screen": "api.screen",
    "serve": "web.server",
    "simulate": "api.simulate",
    "to_packets": "api.pack",
    "track_record": "api.track_record",
    "train": "api.train",
    "unpack": "api.unpack",
    "watch": "live.loop",
    "watch_status": "live.status",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'seadrift' has no attribute {name!r}")
    return getattr(import_module(f"seadrift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
