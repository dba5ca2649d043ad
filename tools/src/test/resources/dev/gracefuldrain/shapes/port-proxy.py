"""Passes port 80 on to another, as Docker's proxy does for a container. Usage: port-proxy.py PORT"""
import asyncio
import sys


async def copy(reader, writer):
    while data := await reader.read(65536):
        writer.write(data)
    writer.close()


async def pass_on(reader, writer):
    inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", int(sys.argv[1]))
    await asyncio.gather(copy(reader, inner_writer), copy(inner_reader, writer))


async def main():
    await (await asyncio.start_server(pass_on, "127.0.0.1", 80)).serve_forever()


asyncio.run(main())
