"""The estimate, the ledger, a cap and budget mode, each against the stand-in host's own bill."""

import argparse
import asyncio
import tempfile
from pathlib import Path

from bench.standin import StandIn
from tests.support import Writer


async def written(arguments, **settings):
    """Plan, estimate and write a book in which every second chapter has a flaw."""
    with StandIn(flawed=range(2, arguments.units + 1, 2)) as host, tempfile.TemporaryDirectory() as folder:
        writer = Writer(host.environment(Path(folder)))
        writer.set(autonomous=True, **settings)
        await writer.write(arguments.units, arguments.words, command="new")
        planned, ahead = sum(asked.usd for asked in host.asked), await writer.do("estimate")
        status = await writer.do("run")
        bill = sum(asked.usd for asked in host.asked)
        return bill, ahead.usd / (bill - planned), status.usd / bill


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=12)
    parser.add_argument("--words", type=int, default=2000, help="in each unit")
    arguments = parser.parse_args()
    bill, estimated, recorded = await written(arguments)
    lean, lean_estimated, _ = await written(arguments, cost_mode="budget")
    capped, _, _ = await written(arguments, max_usd=bill / 2)
    print(f"estimate / bill            {estimated:.3f}")
    print(f"estimate / bill, budget    {lean_estimated:.3f}")
    print(f"ledger / bill              {recorded:.3f}")
    print(f"standard / budget          {bill / lean:.3f}")
    print(f"bill / cap, capped at half {capped / (bill / 2):.3f}")


if __name__ == "__main__":
    asyncio.run(main())
