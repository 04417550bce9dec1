"""The ceiling for `benchmarks.throughput`: an AsyncOpenAI loop that keeps nothing."""

import asyncio
import json
import sys
from pathlib import Path

from openai import AsyncOpenAI


async def main(samples: str, model: str, connections: str) -> None:
    client = AsyncOpenAI()
    prompts = (sample["input"] for sample in json.loads(Path(samples).read_text("utf-8")))

    async def work() -> None:
        for prompt in prompts:
            await client.chat.completions.create(model=model, messages=[{"role": "user", "content": prompt}])

    await asyncio.gather(*(work() for _ in range(int(connections))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
