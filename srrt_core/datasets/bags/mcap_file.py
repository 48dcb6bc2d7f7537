"""Reads an MCAP file from its start, since one that was cut short has no index."""

from __future__ import annotations

import io
import struct
import zlib
from collections.abc import Callable, Iterator
from typing import IO

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Message, Schema

from srrt_core.datasets.bags.record import DamageError, Record, Topic

_MAGIC = b"\x89MCAP0\r\n"
_RECORD_HEAD = struct.Struct("<BQ")  # opcode, length
_LARGEST_RECORD = 2**31

_UNPACKERS: dict[str, Callable[[bytes], bytes]] = {
    "": bytes,
    # Unlike the one-call forms, these give what they can of a chunk that is cut short.
    "zstd": lambda data: zstandard.ZstdDecompressor().decompressobj().decompress(data),
    "lz4": lambda data: lz4.frame.LZ4FrameDecompressor().decompress(data),
}


def read_mcap(stream: IO[bytes], wanted: Callable[[Topic], bool]) -> Iterator[Record]:
    schemas: dict[int, Schema] = {}
    topics: dict[int, Topic] = {}
    try:
        if stream.read(len(_MAGIC)) != _MAGIC:
            raise DamageError("it does not start as an MCAP file does")
        for opcode, body in _walk(stream):
            fields = _fields(body)
            if opcode == Opcode.DATA_END:
                return
            if opcode == Opcode.SCHEMA:
                schema = Schema.read(fields)
                schemas[schema.id] = schema
            elif opcode == Opcode.CHANNEL:
                channel = Channel.read(fields)
                if channel.message_encoding == "cdr" and channel.schema_id in schemas:
                    topics[channel.id] = _topic(channel, schemas[channel.schema_id])
            elif opcode == Opcode.MESSAGE:
                message = Message.read(fields, len(body))
                if (topic := topics.get(message.channel_id)) and wanted(topic):
                    yield Record(topic, message.log_time, message.data)
    except (McapError, struct.error, UnicodeError, zstandard.ZstdError, RuntimeError) as error:
        raise DamageError(f"it is damaged: {error!r}") from None
    raise DamageError("it is cut short")


def _walk(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """The opcode and body of each whole record, those inside chunks too."""
    head = stream.read(_RECORD_HEAD.size)
    while len(head) == _RECORD_HEAD.size:
        opcode, length = _RECORD_HEAD.unpack(head)
        if opcode == 0 or length > _LARGEST_RECORD:
            raise DamageError("it is damaged")
        body = stream.read(length)
        head = stream.read(_RECORD_HEAD.size)
        # A power loss can leave zeros for the unwritten end, from somewhere within this record.
        blank_end = head if head.startswith(b"\0") else b""
        is_whole = len(body) == length and not blank_end
        if opcode == Opcode.CHUNK:
            yield from _walk(io.BytesIO(_unpack(body, is_whole) + blank_end))
        elif is_whole:
            yield opcode, body
        if not is_whole:
            raise DamageError("it is cut short")


def _unpack(body: bytes, is_whole: bool) -> bytes:
    chunk = Chunk.read(_fields(body))
    if chunk.compression not in _UNPACKERS:
        raise DamageError(f"its compression, {chunk.compression!r}, is unknown")
    data = _UNPACKERS[chunk.compression](chunk.data)
    if is_whole and chunk.uncompressed_crc and chunk.uncompressed_crc != zlib.crc32(data):
        raise DamageError("a chunk fails its checksum")
    return data


def _fields(body: bytes) -> ReadDataStream:
    return ReadDataStream(io.BytesIO(body))


def _topic(channel: Channel, schema: Schema) -> Topic:
    definition = schema.data.decode() if schema.encoding == "ros2msg" else ""
    return Topic(channel.topic, schema.name, definition)
