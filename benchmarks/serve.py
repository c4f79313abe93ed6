"""`python benchmarks/serve.py` times a click on the demo sea through the server, beside the plain Python call."""

import time
from concurrent.futures import ThreadPoolExecutor

import httpx

import seadrift as sd
from seadrift.web.server import serving
from seadrift.web.warming import warm

PARTICLES, HOURS, AT, AT_ONCE = 10_000, 72, "2024-06-08", 20


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    answer = work()
    return time.perf_counter() - wall, time.process_time() - cpu, answer


def main():
    with serving() as server, httpx.Client(base_url=server.url, timeout=120) as client:
        warm(server.site)
        sea = server.site.datasets.forcing(["forcing"])

        def click(seed):
            order = {"forcing": ["forcing"], "lon": -9.5, "lat": 39.45, "particles": PARTICLES, "hours": HOURS}
            return client.post("/api/simulate?wait=60", json=order | {"at": AT, "seed": seed}).json()["result"]["text"]

        def call(seed):
            return sd.simulate(sea, sd.Release(-9.5, 39.45, PARTICLES), at=AT, hours=HOURS, seed=seed).table()

        first = timed(lambda: click(0))
        served, plain = (min(timed(lambda work=work: work(0)) for _ in range(3)) for work in (click, call))
        with ThreadPoolExecutor(AT_ONCE) as threads:
            crowd = timed(lambda: list(threads.map(click, range(AT_ONCE))))
        right = sum(text == call(seed) for seed, text in enumerate(crowd[2]))
    rows = {"first click": first, "warm click": served, "Python, no map": plain, f"{AT_ONCE} at once": crowd}
    for name, (wall, cpu, _) in rows.items():
        print(f"{name:16}{wall:6.2f} s{cpu:7.2f} CPU s{cpu / plain[1]:7.1f} × the Python call")
    print(f"{right} of {AT_ONCE} answers are those of the Python call.")


if __name__ == "__main__":
    main()
