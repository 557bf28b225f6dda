"""Whether `capacity`, on a real worker with a fixed service time, agrees with the M/D/1 queue within 10%."""

import math
import sys
from typing import Any

from programs import TEST_WORKER, measure, print_table

SERVICE_MS = 5
LOADS = (0.5, 0.7)
REQUESTS = 6000
TOLERANCE = 0.1


def share_waiting_at_most(load: float, time: float) -> float:
    """Erlang's formula, with the time in service times."""
    terms = ((load * (k - time)) ** k / math.factorial(k) * math.exp(load * (time - k)) for k in range(int(time) + 1))
    return (1 - load) * sum(terms)


def wait_at(load: float, share: float) -> float:
    return next((step / 1000 for step in range(20_000) if share_waiting_at_most(load, step / 1000) >= share), math.inf)


def against_theory(trial: dict[str, Any]) -> list[tuple[str, float, float]]:
    """The queue's service time is the one that was measured, since it includes the round trip."""
    service = trial["service_ns"]
    load = trial["rate"] * service / 1e9
    if load >= 1:
        sys.exit(f"A call took {service / 1e6:.2f} ms, too long for {trial['rate']:g}/s. Use an idle machine.")
    mean_wait = service * load / (2 * (1 - load))
    return [
        ("service time", service, SERVICE_MS * 1e6),
        ("mean wait", trial["queueing_ns"], mean_wait),
        ("mean latency", trial["queueing_ns"] + service, mean_wait + service),
        ("median latency", trial["median_ns"], service * (1 + wait_at(load, 0.5))),
        ("p95 latency", trial["p95_ns"], service * (1 + wait_at(load, 0.95))),
    ]


def main() -> int:
    worker = f"'{TEST_WORKER}' spin=inference:{SERVICE_MS}"
    rates = ",".join(f"{1000 * load / SERVICE_MS:g}" for load in LOADS)
    flags = ["--worker", worker, "--threads", 1, "--slo", "p95=1s", "--rate", rates, "--min-requests", REQUESTS]
    summary = measure("capacity", *flags)["capacity"]["summary"]
    figures = [(trial["rate"], *figure) for trial in summary["trials"] for figure in against_theory(trial)]
    print_table(
        ["requests/s", "figure", "measured", "M/D/1", "difference"],
        (
            [f"{rate:g}", name, f"{ours / 1e6:.2f} ms", f"{theory / 1e6:.2f} ms", f"{ours / theory - 1:+.1%}"]
            for rate, name, ours, theory in figures
        ),
    )
    for trial in summary["trials"]:
        late, round_trip = trial["lateness_ns"] / 1e3, trial["round_trip_ns"] / 1e3
        print(f"At {trial['rate']:g}/s: late {late:.0f} µs, round trip {round_trip:.0f} µs")
    for warning in summary["warnings"]:
        print("warning:", warning)
    return 0 if all(abs(ours / theory - 1) <= TOLERANCE for _, _, ours, theory in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
