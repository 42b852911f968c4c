// Stands before librdkafka's mock cluster, and adds what a broker of today has and the mock lacks:
// TLS, SASL, and the newer versions of some requests. Everything else passes through.

import { createHash, createHmac, pbkdf2Sync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { createServer as createTlsServer, type TlsOptions } from "node:tls";
import {
  compact,
  framed,
  int16,
  int32,
  join,
  onFrames,
  readCompact,
  type Struct,
  transcode,
} from "./protocol.js";

const [METADATA, OFFSET_FETCH, FIND_COORDINATOR, SASL_HANDSHAKE] = [3, 9, 10, 17];
const [JOIN_GROUP, HEARTBEAT, LEAVE_GROUP, SYNC_GROUP] = [11, 12, 13, 14];
const [API_VERSIONS, SASL_AUTHENTICATE] = [18, 36];
const [BROKER_ID, AUTHENTICATION_FAILED] = [1, 58];
const HOST = "127.0.0.1";
const NEWEST = new Map([
  [OFFSET_FETCH, 8],
  [FIND_COORDINATOR, 4],
  [JOIN_GROUP, 6],
  [HEARTBEAT, 4],
  [LEAVE_GROUP, 4],
  [SYNC_GROUP, 4],
  [SASL_HANDSHAKE, 1],
  [SASL_AUTHENTICATE, 2],
]);
/** The request and the response of those that differ from the version before only in encoding. */
const FIRST_FLEXIBLE = new Map<number, [Struct, Struct]>([
  [
    JOIN_GROUP,
    [
      ["string", 8, "string", "string", "string", ["string", "bytes"]],
      [10, "string", "string", "string", ["string", "string", "bytes"]],
    ],
  ],
  [HEARTBEAT, [["string", 4, "string", "string"], [6]]],
  [
    SYNC_GROUP,
    [
      ["string", 4, "string", "string", ["string", "bytes"]],
      [6, "bytes"],
    ],
  ],
]);

export interface Security {
  tls?: TlsOptions;
  login?: { username: string; password: string };
}

/** The server's side of PLAIN or SCRAM (RFC 5802). It returns its last message, or null to refuse. */
function* exchange(
  mechanism: string,
  { username, password }: NonNullable<Security["login"]>,
  first: string,
): Generator<string, string | null, string> {
  if (mechanism === "PLAIN") return first.endsWith(`\0${username}\0${password}`) ? "" : null;
  const hash = `sha${mechanism.slice(-3)}`;
  const [, bare = "", user, nonce] = /^n,,(n=([^,]*),r=([^,]*))/.exec(first) ?? [];
  const salt = randomBytes(16);
  const challenge = `r=${nonce}${salt.toString("hex")},s=${salt.toString("base64")},i=4096`;
  const [final, proof = ""] = (yield challenge).split(",p=");
  const hmac = (key: Buffer, text: string) => createHmac(hash, key).update(text).digest();
  const salted = pbkdf2Sync(password, salt, 4096, createHash(hash).digest().length, hash);
  const [key, signed] = [hmac(salted, "Client Key"), `${bare},${challenge},${final}`];
  const signature = hmac(createHash(hash).update(key).digest(), signed);
  const expected = key.map((byte, at) => byte ^ (signature[at] ?? 0));
  if (user !== username || !Buffer.from(proof, "base64").equals(expected)) return null;
  return `v=${hmac(hmac(salted, "Server Key"), signed).toString("base64")}`;
}

function versions(old: Buffer): Buffer {
  const apis = new Map<number, Buffer>();
  for (let at = 10; at + 6 <= 10 + 6 * old.readInt32BE(6); at += 6) {
    apis.set(old.readInt16BE(at), old.subarray(at, at + 6));
  }
  for (const [key, version] of NEWEST) apis.set(key, join(...[key, version, version].map(int16)));
  const listed = [...apis.values()].flatMap((api) => [api, 0]);
  return join(old.subarray(0, 6), apis.size + 1, ...listed, int32(0), 0);
}

function serve(client: Socket, mock: Socket, [ours, its]: [number, number], { login }: Security) {
  const conversions = new Map<number, (response: Buffer) => Buffer>();
  let [admitted, mechanism] = [!login, ""];
  let talk: ReturnType<typeof exchange> | undefined;

  onFrames(mock, (response) => {
    const convert = conversions.get(response.readInt32BE());
    conversions.delete(response.readInt32BE());
    client.write(framed(convert?.(response) ?? response));
  });
  onFrames(client, (request) => {
    const [key, id] = [request.readInt16BE(), request.subarray(4, 8)];
    const headerEnd = 10 + Math.max(request.readInt16BE(8), 0);
    // A flexible request's header ends with its count of tags.
    const body = request.subarray(headerEnd + 1);
    const answer = (...parts: (Buffer | number)[]) => client.write(framed(join(id, ...parts)));
    function pass(message: Buffer, convert?: (response: Buffer) => Buffer) {
      if (convert) conversions.set(id.readInt32BE(), convert);
      mock.write(framed(message));
    }
    const asVersion = (version: number) =>
      join(int16(key), int16(version), request.subarray(4, headerEnd));
    const structs = FIRST_FLEXIBLE.get(key);

    if (key === API_VERSIONS) {
      pass(asVersion(0), versions);
    } else if (key === SASL_HANDSHAKE) {
      mechanism = request.toString("utf8", headerEnd + 2);
      answer(int16(0), int32(1), request.subarray(headerEnd));
    } else if (key === SASL_AUTHENTICATE && login) {
      talk ??= exchange(mechanism, login, readCompact(body));
      const { done, value } = talk.next(readCompact(body));
      admitted = done === true && value !== null;
      const status = value === null ? [int16(AUTHENTICATION_FAILED), 0] : [int16(0), 0];
      answer(0, ...status, compact(value ?? ""), Buffer.alloc(8), 0);
    } else if (!admitted) {
      client.destroy();
    } else if (key === FIND_COORDINATOR) {
      const where = [int32(BROKER_ID), compact(HOST), int32(ours)];
      answer(0, int32(0), 2, compact(readCompact(body.subarray(2))), ...where, int16(0), 0, 0, 0);
    } else if (key === OFFSET_FETCH) {
      // Version 8 is a list of groups, each with what version 6 has for its one group.
      const group = compact(readCompact(body.subarray(1)));
      pass(join(asVersion(6), 0, body.subarray(1, -2)), (response) =>
        join(response.subarray(0, 9), 2, group, response.subarray(9), 0),
      );
    } else if (structs) {
      const older = asVersion(request.readInt16BE(2) - 1);
      pass(join(older, transcode(body, structs[0], "classic")), (response) =>
        join(id, 0, transcode(response.subarray(4), structs[1], "flexible")),
      );
    } else if (key === LEAVE_GROUP) {
      // Version 1 names one member, where version 4 has a list.
      const group = compact(readCompact(body));
      const names = join(group, body.subarray(group.length + 1));
      pass(join(asVersion(1), transcode(names, ["string", "string"], "classic")), (response) =>
        join(id, 0, response.subarray(4, 10), 1, 0),
      );
    } else if (key === METADATA) {
      pass(request, (response) => {
        const at = response.indexOf(join(Buffer.from(HOST), int32(its)));
        if (at >= 0) response.writeInt32BE(ours, at + HOST.length);
        return response;
      });
    } else {
      pass(request);
    }
  });
}

export async function startKafkaGateway(mockAddress: string, security: Security = {}) {
  const mockPort = Number(mockAddress.split(":")[1]);
  const sockets = new Set<Socket>();
  let port = 0;
  function accept(client: Socket) {
    const mock = connect({ host: HOST, port: mockPort, noDelay: true });
    for (const socket of [client.setNoDelay(), mock]) {
      sockets.add(socket);
      socket.on("error", () => {});
      socket.on("close", () => {
        sockets.delete(socket);
        for (const side of [client, mock]) side.destroy();
      });
    }
    serve(client, mock, [port, mockPort], security);
  }
  const server = security.tls ? createTlsServer(security.tls, accept) : createServer(accept);
  const up = () => once(server.listen(port, HOST), "listening");
  await up();
  ({ port } = server.address() as AddressInfo);
  return {
    address: `${HOST}:${port}`,
    up,
    /** Closes every connection and the listening socket. */
    down() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
