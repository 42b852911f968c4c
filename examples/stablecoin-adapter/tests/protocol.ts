// As much of Kafka's encoding as the gateway needs. Flexible versions have compact lengths and end
// each struct with its tags, and classic ones have lengths of a fixed size.

import type { Socket } from "node:net";

/** A field is a number of bytes, a string, bytes with their length, or a list of structs. */
export type Struct = (number | "string" | "bytes" | Struct)[];

function integer(value: number, size: number): Buffer {
  const bytes = Buffer.alloc(size);
  bytes.writeIntBE(value, 0, size);
  return bytes;
}

export const int16 = (value: number) => integer(value, 2);
export const int32 = (value: number) => integer(value, 4);
export const join = (...parts: (Buffer | number)[]) =>
  Buffer.concat(parts.map((part) => (typeof part === "number" ? Buffer.of(part) : part)));
export const framed = (message: Buffer) => join(int32(message.length), message);

/** A compact length, of under 16 KiB. Null has the length -1. */
const varint = (length: number) =>
  length < 127 ? join(length + 1) : join(((length + 1) % 128) + 128, (length + 1) >> 7);

/** A compact length, and how many bytes it takes. */
function readVarint([first = 0, second = 0]: Buffer): [number, number] {
  return first < 128 ? [first - 1, 1] : [first - 129 + 128 * second, 2];
}

export const compact = (text: string) => join(varint(Buffer.byteLength(text)), Buffer.from(text));

export function readCompact(bytes: Buffer): string {
  const [length, start] = readVarint(bytes);
  return bytes.toString("utf8", start, start + length);
}

/** The same struct in the other encoding. */
export function transcode(bytes: Buffer, struct: Struct, to: "classic" | "flexible"): Buffer {
  let rest = bytes;
  function take(count: number): Buffer {
    const taken = rest.subarray(0, count);
    rest = rest.subarray(count);
    return taken;
  }
  function convert(field: Struct[number]): Buffer {
    if (typeof field === "number") return take(field);
    const size = field === "string" ? 2 : 4;
    const [length, start] = to === "classic" ? readVarint(rest) : [rest.readIntBE(0, size), size];
    take(start);
    const content = Array.isArray(field)
      ? Array.from({ length }, () => convertStruct(field))
      : [take(Math.max(length, 0))];
    return join(to === "classic" ? integer(length, size) : varint(length), ...content);
  }
  function convertStruct(fields: Struct): Buffer {
    const converted = fields.map(convert);
    if (to === "flexible") return join(...converted, 0);
    take(1);
    return join(...converted);
  }
  return convertStruct(struct);
}

export function onFrames(socket: Socket, handle: (message: Buffer) => void): void {
  let pending = Buffer.of();
  socket.on("data", (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= 4 && pending.length >= 4 + pending.readInt32BE()) {
      const end = 4 + pending.readInt32BE();
      handle(pending.subarray(4, end));
      pending = pending.subarray(end);
    }
  });
}
